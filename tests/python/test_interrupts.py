"""Ctrl-C, sent to a whole process group as a terminal sends it."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import brood

PLUGIN = """
    import os, pathlib, time
    import brood

    @brood.mutation
    def slow(children, rng, generation):
        children += 0.01 * rng.standard_normal(children.shape)
        if generation.number >= 5 and "SLOW" in os.environ:
            pathlib.Path("started").touch()
            time.sleep(0.05)
"""
STUDY = """
    plugins = ["slow.py"]
    seeds = 2
    budget = { generations = 2000 }
    [[problem]]
    name = "xor"
    [[trainer]]
    mutation = "slow"
"""


def interrupt(*command):
    process = subprocess.Popen(
        command,
        env=os.environ | {"SLOW": "1"},
        start_new_session=True,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while not Path("started").exists() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        error = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    return process.returncode, error


@pytest.mark.parametrize(
    "call",
    [
        "threading.Timer(0.3, start).start(); brood.train('spirals', seconds=1e6)",
        "brood.minimize(lambda x: (start(), time.sleep(1e6)), dimensions=2)",
        "brood.minimize(lambda x: (start(), time.sleep(1e6)), dimensions=2, workers=2)",
    ],
)
def test_ctrl_c_raises_keyboard_interrupt(call):
    setup = "import brood, threading, time; brood.train; start = lambda: open('started', 'w')"
    status, error = interrupt("python", "-c", f"{setup}; {call}")
    assert status == -signal.SIGINT and error.endswith("KeyboardInterrupt\n")


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["brood", "sweep", "study.toml", "--out", "out"], 130),
        (["python", "-c", "import brood; brood.sweep('study.toml', 'out')"], -signal.SIGINT),
    ],
)
def test_an_interrupted_sweep_continues_bit_for_bit(write, command, status):
    write("slow.py", PLUGIN)
    write("study.toml", STUDY)
    assert interrupt(*command)[0] == status
    assert list(Path("out").rglob("*.checkpoint"))
    resumed, whole = (brood.sweep("study.toml", out).to_frame() for out in ("out", "whole"))
    assert resumed["fingerprint"].equals(whole["fingerprint"]) and set(whole["status"]) == {"ok"}


def test_an_interrupted_command_continues_bit_for_bit(write, shell):
    line = f"brood train --problem xor --plugin {write('slow.py', PLUGIN)} --mutation slow"
    line += " --generations 2000 --json"
    assert interrupt(*line.split())[0] == 130
    resumed, whole = shell(line), shell(line)
    assert "continuing from" in resumed.stderr
    assert json.loads(resumed.stdout)["fingerprint"] == json.loads(whole.stdout)["fingerprint"]
