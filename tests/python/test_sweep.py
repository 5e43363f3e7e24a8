import io
import json
import threading

import numpy as np
import pandas as pd
import pytest

import brood

STUDY = {
    "seeds": 3,
    "budget": {"evaluations": 200},
    "problem": [{"name": "sine"}],
    "trainer": [{"population": [8, 16]}, {"name": "adam"}],
}
SCRIPT = """
    import brood, helper, pandas

    SCALE = 0.01
    TABLE = pandas.DataFrame({"gain": [1.0], "name": ["a"]})

    class Noise:
        def draw(self, rng, shape):
            return rng.standard_normal(shape)

    @brood.mutation
    def mine(children, rng, *, gain=1.0):
        if TABLE["name"][0] in {"a", "b", "c"}:
            children += SCALE * gain * helper.factor() * Noise().draw(rng, children.shape)

    study = {"seeds": 2, "budget": {"evaluations": 100}, "problem": "xor",
             "trainer": {"mutation": [mine.using(gain=[1, 2]), "gaussian"]}}
    done = brood.sweep(study, out="out")
    if done.leader:
        print(done.ran, done.reused, done.failed)
"""


def test_a_dict_is_the_experiment_of_its_file(write, shell):
    write(
        "study.toml",
        """
        seeds = 3
        budget = { evaluations = 200 }
        [[problem]]
        name = "sine"
        [[trainer]]
        population = [8, 16]
        [[trainer]]
        name = "adam"
        """,
    )
    assert brood.sweep(STUDY, "out", dry_run=True).estimates["trials"] == 9
    shell("brood sweep study.toml --out out")
    printed = [json.loads(line) for line in shell("brood results out").stdout.splitlines()]
    results = brood.sweep(STUDY, out="out")
    assert (results.ran, results.reused) == (0, 9)
    assert results.records == printed

    frame = results.to_frame()
    table = pd.read_csv(io.StringIO(shell("brood results out --format csv").stdout))
    assert list(frame.columns) == list(table.columns)
    assert np.allclose(frame["train.loss"], table["train.loss"], rtol=1e-12)
    report = results.report("report", focus="adam")
    assert report.page.is_file() and "adam" in repr(report)


def test_a_function_of_a_script_reruns_when_what_it_reaches_changes(write, shell):
    def counts(script, launcher=""):
        return shell(f"{launcher} python -B {write('script.py', script)}").stdout.strip()

    write("helper.py", "def factor(): return 1\n")
    assert counts(SCRIPT) == "6 0 0"
    assert counts("\n    # Elsewhere." + SCRIPT) == "0 6 0"
    assert counts(SCRIPT.replace("0.01", "0.02")) == "4 2 0"
    assert counts(SCRIPT.replace("standard_normal", "standard_cauchy")) == "4 2 0"
    write("helper.py", "def factor(): return 2\n")
    assert counts(SCRIPT, "mpirun --allow-run-as-root --oversubscribe -n 2") == "4 2 0"


def test_a_cached_function_of_a_script_serves_a_sweep(write, shell):
    script = SCRIPT.replace("import brood, helper,", "import brood, functools,")
    script = script.replace("helper.factor()", "one()").replace(
        "class Noise", "@functools.cache\n    def one(): return 1\n    class Noise"
    )
    line = f"python {write('script.py', script)}"
    assert [shell(line).stdout, shell(line).stdout] == ["6 0 0\n", "0 6 0\n"]


def test_closures_of_one_function_are_different_problems():
    def study(centre):
        made = brood.problem(bounds=(-5, 5), dimensions=2)(lambda x: abs(x - centre).sum(axis=1))
        return made, {"seeds": 1, "budget": {"evaluations": 300}, "problem": made}

    for centre, ran in [(np.ones(2), 1), (np.zeros(2), 1), (np.ones(2), 0)]:
        made, experiment = study(centre)
        done = brood.sweep(experiment, out="out")
        alone = brood.train(made, evaluations=300).record
        assert done.ran == ran and done.records[0]["fingerprint"] == alone["fingerprint"]


def test_a_function_that_cannot_be_pickled_runs_here_and_is_never_reused():
    lock, calls = threading.Lock(), []

    def locked(children):
        with lock:
            calls.append(1)

    study = {"seeds": 2, "budget": {"generations": 3}, "problem": "xor"}
    for _ in range(2):
        calls.clear()
        with pytest.warns(RuntimeWarning, match="never reused"):
            assert brood.sweep(study | {"trainer": {"mutation": locked}}, out="out").ran == 2
        assert len(calls) == 6


def test_arrays_are_a_problem():
    X = np.random.default_rng(0).normal(size=(60, 2))
    data = X, X[:, 0] > 0
    study = {"seeds": 1, "budget": {"evaluations": 100}, "problem": {"data": data}}
    (record,) = brood.sweep(study, out="out").records
    assert record["fingerprint"] == brood.train(data=data, evaluations=100).record["fingerprint"]
    assert brood.sweep(study, out="out").reused == 1


def test_failed_trials_are_a_warning_with_the_traceback():
    def broken(children):
        raise KeyError("mine")

    with pytest.warns(RuntimeWarning, match="(?s)3 failed: .*KeyError.*in broken"):
        results = brood.sweep(STUDY | {"trainer": {"mutation": [broken, "gaussian"]}}, out="out")
    assert list(results.to_frame()["status"]) == ["failed"] * 3 + ["ok"] * 3


def test_a_wrong_dict_names_its_place():
    with pytest.raises(brood.InputError, match='at `.*unifrom.*did you mean "uniform"'):
        brood.sweep(STUDY | {"trainer": {"crossover": "unifrom"}}, out="out")
    with pytest.raises(brood.InputError, match="absent"):
        brood.load_results("absent")
