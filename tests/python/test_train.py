import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import brood

SHORT = {"evaluations": 200}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 2)).round(3), columns=["a", "b, c"])
    table["colour"] = rng.choice(["red", 'a "green", one', "blå"], 120)
    table["kind"] = np.where(table["a"] > 0, "up", "down")
    table["flag"] = rng.random(120) < 0.5
    table.loc[::7, "b, c"] = np.nan
    table.loc[::11, "colour"] = None
    return table


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"problem": "pendulum", "seed": 3}, "--problem pendulum --seed 3"),
        (
            {
                "problem": "sine",
                "trainer": {"name": "adam", "batch": np.int64(8)},
                "hidden": (4, 3),
            },
            "--problem sine --trainer adam:batch=8 --hidden 4,3",
        ),
        (
            {
                "problem": "xor:bits=3",
                "preset": "classic",
                "population": 40,
                "mutation": "gaussian",
            },
            "--problem xor:bits=3 --preset classic --population 40 --mutation gaussian",
        ),
    ],
)
def test_a_run_has_the_command_lines_record(native, options, line):
    record, expected = brood.train(**options, **SHORT).record, native(line + " --evaluations 200")
    for key in ("fingerprint", "config", "train", "test", "evaluations"):
        assert record[key] == expected[key]
    assert brood.train(**options | {"seed": 9}, **SHORT).record["train"] != expected["train"]
    assert brood.train(config=record).record["fingerprint"] == expected["fingerprint"]


def test_a_frame_trains_and_predicts_as_its_file_does(frame, native, shell):
    frame.to_csv("t.csv", index=False)
    expected = native("--data t.csv --target kind --evaluations 200 --out m.json")
    run = brood.train(data=frame, target="kind", **SHORT)
    assert run.record["fingerprint"] == expected["fingerprint"]
    assert run.record["config"]["problem"]["data"] == "<data>"
    assert brood.train(data=Path("t.csv"), target="kind", **SHORT).best.loss == run.best.loss

    printed = pd.read_csv(io.StringIO(shell("brood predict m.json --data t.csv").stdout))
    for rows in (frame, frame[frame.columns[::-1]], "t.csv", frame.drop(columns="kind").to_numpy()):
        assert list(run.model.predict(rows)) == list(printed["prediction"])
        assert np.allclose(run.model.predict_proba(rows), printed[["p_down", "p_up"]], rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arrays_train_as_their_file_does(native, dtype):
    X = np.random.default_rng(1).normal(size=(90, 3)).round(4)
    y = 100_000 * (X[:, 0] > 0)
    np.savetxt("t.csv", np.c_[X, y], delimiter=",", fmt="%.10g")
    run = brood.train(data=(np.asfortranarray(X, dtype), y), evaluations=3000)
    assert run.record["fingerprint"] == native("--data t.csv --evaluations 3000")["fingerprint"]
    run.model.save("m.json")
    for model in (brood.load_model("m.json"), pickle.loads(pickle.dumps(run)).model):
        assert np.mean(model.predict(X) == y) > 0.85
        assert np.array_equal(model.predict_proba(X), model.predict_proba("t.csv"))


def test_several_targets_a_constant_column_and_a_row_of_missing_values():
    X = np.random.default_rng(2).normal(size=(200, 3))
    X[:, 1] = 7
    Y = np.c_[X[:, 0] + 10, -2 * X[:, 2]]
    model = brood.train(data=(X, Y), trainer="adam").model
    assert np.abs(model.predict(X) - Y).mean() < 0.1
    assert model.predict(np.full((2, 3), np.nan)).shape == (2, 2)


def test_a_saved_policy_balances_a_pole_in_a_simulator_of_its_own():
    def steps_of(policy):
        state = np.array([0.02, 0, -0.03, 0])
        for step in range(500):
            _, speed, angle, spin = state
            push = ((10 if policy(state) == 1 else -10) + 0.05 * spin**2 * np.sin(angle)) / 1.1
            turn = (9.8 * np.sin(angle) - np.cos(angle) * push) / (2 / 3 - np.cos(angle) ** 2 / 22)
            state += 0.02 * np.array([speed, push - turn * np.cos(angle) / 22, spin, turn])
            if abs(state[0]) > 2.4 or abs(state[2]) > 0.2095:
                return step
        return 500

    brood.train(problem="cartpole", evaluations=5000, out="pole.json")
    policy = brood.load_model("pole.json")
    policy.reset()
    assert steps_of(policy.act) == 500
    assert steps_of(lambda state: 1 - policy.act(state)) < 50
    assert brood.train(problem="pendulum", **SHORT).model.act([1, 0, 0]).shape == (1,)


def test_a_callback_sees_every_generation_and_may_end_the_run():
    seen = []
    whole = brood.train("sphere", population=6, generations=20, callback=seen.append)
    assert [now.generation for now in seen] == list(range(21))
    assert {now.population.shape for now in seen} == {(6, 10)}
    assert seen[0].losses[0] > seen[-1].losses[0] == whole.best.loss
    assert np.array_equal(seen[-1].population[0], whole.model.genes)

    short = brood.train("sphere", population=6, callback=lambda now: now.generation == 20)
    assert short.record["fingerprint"] == whole.record["fingerprint"]


def test_a_run_that_a_callback_breaks_continues_from_its_checkpoint():
    def fail(now):
        if now.generation == 7:
            raise KeyError("mine")

    options = {"problem": "sine", "generations": 20}
    with pytest.raises(KeyError, match="mine"):
        brood.train(**options, checkpoint="state", callback=fail)
    seen = []
    resumed = brood.train(**options, checkpoint="state", callback=seen.append)
    assert seen[0].generation == 8
    assert resumed.record["fingerprint"] == brood.train(**options).record["fingerprint"]


def test_a_run_starts_from_a_model(native):
    first = brood.train("sine", out="m.json", **SHORT)
    expected = native("--problem sine --from m.json --evaluations 200")["fingerprint"]
    for start in ({"start": first.model}, {"from_": "m.json"}):
        assert brood.train("sine", **start, **SHORT).record["fingerprint"] == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "say what to train on"),
        ({"problem": "sine", "evalutions": 5}, 'did you mean "evaluations"'),
        ({"problem": "sine", "population": 1}, "population must be"),
        ({"problem": "sine", "population": object()}, "cannot be a setting"),
        ({"problem": "sine", "threads": 0}, "threads must be"),
        ({"problem": "sine", "seed": 2**70}, "seed must be"),
        ({"data": (np.ones((5, 2)), np.ones(4))}, "y has 4 rows, where the inputs have 5"),
        ({"data": (np.eye(5), np.full(5, np.nan))}, '"column6", has no values'),
        ({"data": (np.ones((5, 2, 2)), np.ones(5))}, r"shape \(5, 2, 2\)"),
        ({"data": ([[1], [np.inf], [3]], [0, 1, 0])}, "<data>:2: "),
        ({"data": pd.DataFrame({"a": [1, 2]}), "target": "b"}, "<data>: unknown column"),
    ],
)
def test_a_wrong_call_names_its_cause(options, cause):
    with pytest.raises(brood.InputError, match=cause):
        brood.train(**options)


def test_a_model_replaces_no_other_kind_of_file_and_refuses_wrong_rows(write):
    model = brood.train("xor", **SHORT).model
    with pytest.raises(brood.InputError, match="notes.txt"):
        model.save(write("notes.txt", "mine"))
    assert Path("notes.txt").read_text() == "mine"
    with pytest.raises(brood.InputError, match="has 5 where 3 are expected"):
        model.predict(np.ones((4, 5)))
    with pytest.raises(brood.InputError, match="infinity"):
        model.predict([[1, np.inf]])


def test_a_run_that_diverges_raises():
    with pytest.raises(brood.Failure, match="diverged"):
        X = np.random.default_rng(0).normal(size=(100, 4))
        brood.train(data=(X, X[:, 0]), trainer="sgd:learning_rate=10")


def test_progress_shows_only_when_asked_or_watched(capsys):
    brood.train("sine", seconds=0.5)
    assert capsys.readouterr().err == ""
    brood.train("sine", seconds=0.5, progress=True)
    assert "best loss" in capsys.readouterr().err
