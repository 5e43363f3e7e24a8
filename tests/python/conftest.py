"""These tests run on the installed package: see scripts/test-python."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import brood


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent / "cache"))


@pytest.fixture
def shell():
    def run(line, status=0):
        done = subprocess.run(line, shell=True, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def native(shell):
    """The record from the C++ program, which has no Python in it."""
    program = Path(brood._core.__file__).parent / "bin" / "brood"
    return lambda options: json.loads(shell(f"{program} train {options} --json").stdout)


@pytest.fixture
def write():
    def save(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))
        return name

    return save
