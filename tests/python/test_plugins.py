"""Plugin files, through the `brood` command that pip installs."""

import json
import os
from pathlib import Path

import pytest

import brood

PLUGIN = """
    import brood

    print("loaded")

    @brood.mutation
    def mine(children, rng, *, scale=0.02):
        from parts.noise import noise
        children += scale * noise(rng, children.shape)
"""
NOISE = "def noise(rng, shape):\n    return rng.standard_normal(shape) * 1\n"
STUDY = """
    plugins = ["mine.py"]
    seeds = 4
    budget = { evaluations = 300 }
    [[problem]]
    name = "xor"
    [[trainer]]
    mutation = ["mine", "gaussian"]
"""


@pytest.fixture
def study(write):
    write("study/mine.py", PLUGIN)
    write("study/parts/noise.py", NOISE)
    return write("study/study.toml", STUDY)


def fingerprints(*folders):
    return [record["fingerprint"] for record in brood.load_results(*folders).records]


@pytest.mark.parametrize(
    "kind", ["selection", "crossover", "mutation", "elitism", "vector", "problem"]
)
def test_a_scaffold_passes_its_check_and_its_experiment(shell, kind):
    shell(f"brood new {kind} idea --python")
    assert "FAIL" not in shell("brood check idea/idea.py").stdout
    assert "idea/idea.py" in shell("brood list --plugin idea/idea.py").stdout
    shell("sed -i 's/seeds = 10/seeds = 1/; s/8_000/500/' idea/experiment.toml")
    assert json.loads(shell("brood sweep idea/experiment.toml --json").stdout)["ran"] >= 2


def test_a_cpp_plugin_compiles_against_the_packages_headers(shell):
    source, experiment = brood.new("crossover", "blend", language="c++")
    run = brood.train("bbob", plugin=source, crossover="blend", evaluations=200)
    line = (
        f"brood train --problem bbob --plugin {source} --crossover blend --evaluations 200 --json"
    )
    assert json.loads(shell(line).stdout)["fingerprint"] == run.record["fingerprint"]


def test_a_trial_is_the_same_alone_in_shards_and_under_mpi(study, shell):
    shell(f"brood sweep {study} --out whole")
    for shard in (0, 1):
        shell(f"brood sweep {study} --out part{shard} --shard {shard}/2")
    shell(f"mpirun --allow-run-as-root --oversubscribe -n 2 brood sweep {study} --out ranks")
    assert fingerprints("whole") == fingerprints("part0", "part1") == fingerprints("ranks")
    alone = "--problem xor --plugin study/mine.py --mutation mine --evaluations 300 --seed 2"
    assert json.loads(shell(f"brood train {alone} --json").stdout)["fingerprint"] in fingerprints(
        "whole"
    )
    assert len(set(fingerprints("whole"))) == 8


def test_editing_the_file_or_its_module_reruns_its_trials_alone(study, write):
    def counts():
        done = brood.sweep(study, out="out")
        return done.ran, done.reused

    def train():
        return brood.train("xor", plugins="study/mine.py", mutation="mine", evaluations=300, seed=1)

    assert [counts(), counts()] == [(8, 0), (0, 8)]
    before = train().record["fingerprint"]
    write("study/mine.py", PLUGIN + "    # a remark\n")
    assert counts() == (4, 4)
    # The same size and the same time, by which Python's own cache would miss the edit.
    times = os.stat("study/parts/noise.py")
    os.utime(write("study/parts/noise.py", NOISE.replace("1", "2")), (times.st_mtime,) * 2)
    assert counts() == (4, 4)
    assert before != train().record["fingerprint"] == fingerprints("out")[0]


def test_an_edit_during_a_sweep_does_not_reach_its_workers(study, write):
    brood.sweep(study, out="before")
    edit = "    import pathlib; pathlib.Path('study/parts/noise.py').write_text('1 / 0')\n"
    write("study/mine.py", PLUGIN + edit)
    assert brood.sweep(study, out="after").failed == 0
    assert fingerprints("after") == fingerprints("before")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise KeyError('mine')", 'noise.py", line 3, in noise'),
        ("raise SystemExit(0)", "SystemExit"),
        ("ctypes.string_at(0)", "crashed"),
    ],
)
def test_a_broken_plugin_fails_its_own_trials_with_the_cause(study, write, shell, body, cause):
    write("study/parts/noise.py", f"import ctypes\ndef noise(rng, shape):\n    {body}\n")
    done = shell(f"brood sweep {study} --out out --json", status=1)
    assert json.loads(done.stdout)["failed"] == 4 and cause in done.stderr
    alone = shell("brood train --problem xor --plugin study/mine.py --mutation mine", status=1)
    assert cause in alone.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"def f(:\n", "line 1"),
        (b"import absent_module\n", "No module named 'absent_module'"),
        (b"x = 1\n", "it adds nothing"),
        ("x = 1\n".encode("utf-16"), "save it as UTF-8"),
        (b"import brood\n@brood.mutation\ndef gaussian(x): pass\n", "already a mutation"),
        (b"import brood\nbrood.components(plugins='bad.py')\n", "it loads itself"),
    ],
)
def test_a_file_that_is_no_plugin_names_its_cause(shell, content, cause):
    Path("bad.py").write_bytes(content)
    error = shell("brood list --plugin bad.py", status=2).stderr
    assert error.startswith("brood: bad.py: ") and cause in error


def test_a_file_saved_on_windows_loads(shell):
    text = "\ufeffimport brood\r\n@brood.mutation\r\ndef mine(x):\r\n    'Größe'\r\n"
    Path("my plugin.PY").write_bytes(text.encode())
    assert "Größe" in shell("brood list mutation mine --plugin 'my plugin.PY'").stdout


def test_the_program_without_python_says_what_to_use(study, shell):
    program = Path(brood._core.__file__).parent / "bin" / "brood"
    for call in (f"sweep {study}", "train --problem bbob:function=3"):
        assert "pip install" in shell(f"{program} {call}", status=2).stderr
