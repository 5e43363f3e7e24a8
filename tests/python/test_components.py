import functools
import pickle
import threading
import traceback
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

import brood

SHORT = {"problem": "multiplication", "generations": 12}


@brood.mutation
def heavy_tail(children, rng, *, scale: float = 0.02):
    children += scale * rng.standard_cauchy(children.shape)


def fingerprint(**options):
    return brood.train(**SHORT | options).record["fingerprint"]


def test_operators_give_the_bits_of_the_built_in_ones_that_they_copy():
    noisy = {"population": 9, "mutation": "gaussian"}
    first = brood.crossover(parents=1)(lambda parents: parents[:, 0])
    assert fingerprint(**noisy, crossover=first) == fingerprint(**noisy, crossover="none")
    assert fingerprint(mutation=lambda children: None) == fingerprint(mutation="none")
    assert fingerprint(mutation=lambda children: children * 0.9) != fingerprint(mutation="none")
    best = fingerprint(**noisy, selection=lambda losses, count: np.zeros(count, int))
    assert best == fingerprint(**noisy, selection="truncation:parents=1")
    children = fingerprint(**noisy, elitism=lambda old, new: len(old) + np.arange(len(new)))
    assert children == fingerprint(**noisy, elitism="none") != fingerprint(**noisy, elitism="plus")


def test_the_generator_follows_the_seed_and_the_generation_and_not_the_threads():
    def draws(**options):
        seen = []
        brood.train(**SHORT, mutation=lambda x, rng: seen.append(rng.random()), **options)
        return seen

    assert draws(threads=1) == draws(threads=4)
    assert len({*draws(seed=1), *draws(seed=2)}) == 24


def test_python_is_called_once_a_generation_on_the_calling_thread():
    calls = []

    @brood.problem(dimensions=3000, bounds=(-1, 1), noisy=True)
    def wide(x):
        calls.append(("problem", threading.get_ident()))
        return x.sum(axis=1)

    def note(children):
        calls.append((children.shape, threading.get_ident()))

    brood.train(wide, mutation=note, elitism="retest", population=64, generations=5, threads=4)
    assert {thread for _, thread in calls} == {threading.get_ident()}
    assert [what for what, _ in calls if what != "problem"] == [(64, 3000)] * 5


def test_settings_come_from_the_signature(write):
    got = {}

    @brood.mutation
    def varied(
        children,
        random,
        plain=3,
        *,
        rate: Annotated[float, brood.Range(0.01, 1, log=True), "how often"] = 1,
        shape: "Literal['round', 'flat']" = "flat",
        twice=False,
        widths=(1, 2.5),
        table=Path(write("table.txt", "1")),  # noqa: B008
    ):
        """The summary.

        More."""
        got.update(locals())

    entry = next(each for each in brood.components(plugins=varied) if each["name"] == "varied")
    types = ["integer", "real", "choice", "flag", "numbers", "file"]
    assert [each["type"] for each in entry["parameters"]] == types
    assert entry["summary"] == "The summary."
    assert entry["parameters"][1].items() >= {"min": 0.01, "log": True, "help": "how often"}.items()

    brood.train(**SHORT, plugins=varied, mutation="varied:rate=0.5,twice=true,widths=4,5")
    expected = {
        "plain": 3,
        "rate": 0.5,
        "twice": True,
        "widths": (4, 5),
        "table": Path("table.txt"),
    }
    assert {key: got[key] for key in expected} == expected
    with pytest.raises(brood.InputError, match="rate must be a number from 0.01 to 1"):
        brood.train(**SHORT, mutation=varied.using(rate=2))


def test_every_way_to_give_a_setting_is_the_same_run():
    ways = [
        {"mutation": heavy_tail.using(scale=0.1)},
        {"mutation": functools.partial(heavy_tail, scale=0.1)},
        {"trainer": {"mutation": {"name": heavy_tail, "scale": 0.1}}},
        {"mutation": "heavy_tail:scale=0.1", "plugins": heavy_tail},
    ]
    assert len({fingerprint(**way) for way in ways}) == 1
    assert fingerprint(**ways[0]) != fingerprint(mutation=heavy_tail)


@pytest.mark.parametrize("trainer", ["islands", "cosyne"])
def test_operators_serve_the_other_genetic_trainers(trainer):
    twin = pickle.loads(pickle.dumps(heavy_tail))
    assert fingerprint(trainer=trainer, mutation=twin, threads=1) == fingerprint(
        trainer=trainer, mutation=heavy_tail, threads=3
    )


def test_a_function_may_have_a_built_in_name():
    def gaussian(children):
        pass

    assert fingerprint(mutation=gaussian) == fingerprint(mutation="none")


def test_state_adapts_and_survives_a_checkpoint():
    def fifth(state, child_losses, parent_losses):
        state[0] += np.mean(child_losses < parent_losses) - 0.2

    @brood.mutation(state=1, after=fifth)
    def adaptive(children, rng, generation):
        children += np.exp(generation.state[0]) * rng.standard_normal(children.shape)

    options = {
        "problem": "sphere",
        "generations": 300,
        "crossover": "none",
        "trainer": "ga:momentum=0",
    }
    assert brood.train(**options, mutation=adaptive).best.loss < 1e-6
    assert (
        brood.train(**options, mutation=brood.mutation(state=1)(adaptive.function)).best.loss > 0.1
    )
    assert brood.check(adaptive)


def test_a_generation_shows_the_parents_and_the_layers():
    @brood.crossover(parents=3)
    def look(parents, generation):
        assert np.array_equal(parents, generation.population[generation.parents])
        assert np.all(np.diff(generation.losses) >= 0)
        shapes = [layer.shape[1:] for layer in generation.layers(parents[:, 0])]
        assert shapes == [(16, 3), (16, 17), (1, 17)]
        return parents.mean(axis=1)

    assert brood.train(**SHORT, crossover=look).record["iterations"] == 12


def test_an_exception_keeps_its_traceback():
    def broken(children):
        raise LookupError("mine")

    with pytest.raises(LookupError, match="mine") as caught:
        brood.train(**SHORT, mutation=broken)
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "broken"


@pytest.mark.parametrize(
    ("kind", "function", "cause"),
    [
        ("mutation", lambda x: x[0], r"shape \(337,\)"),
        ("mutation", lambda x: x * np.nan, "NaN"),
        ("mutation", lambda x: x.resize(2, refcheck=False), "size of an array"),
        ("mutation", lambda: None, "too few arguments"),
        ("mutation", lambda x, rng, scale: None, "scale needs a default"),
        ("mutation", lambda x, scale=None: None, "cannot have the default None"),
        ("crossover", lambda parents: None, "returned None"),
        ("crossover", heavy_tail, "was given as the crossover"),
        ("selection", lambda losses, count: np.full(count, -1), "integers from 0 to"),
        ("selection", lambda losses, count: np.zeros(count), "float64"),
        ("elitism", lambda old, new: np.zeros(len(old), int), "not distinct"),
    ],
)
def test_a_wrong_operator_names_its_cause(kind, function, cause):
    with pytest.raises((brood.InputError, brood.Failure), match=cause):
        brood.train(**SHORT, **{kind: function})


def test_a_mutation_that_drops_its_result_is_refused():
    with pytest.raises(brood.InputError, match="drops it"):

        @brood.mutation
        def lost(children, rng):
            children = children + rng.random()


def test_check_finds_an_operator_that_ignores_its_generator():
    report = brood.check(brood.mutation(lambda x: x + np.random.standard_normal(x.shape)))
    assert not report and "one seed gave two results" in repr(report)
    assert brood.check(heavy_tail)


def test_a_noisy_problem_of_one_vector_shares_its_numbers_and_reports_metrics():
    draws = []

    @brood.problem(bounds=(-2, 2), batched=False, episodes=2, goal=0.5, metrics={"size": "lower"})
    def noisy(x, rng, dimensions=3):
        draws.append(rng.normal())
        return {"loss": x @ x + 0.1 * draws[-1], "size": len(x)}

    record = brood.train(noisy.using(dimensions=4), population=8, evaluations=2000).record
    assert len(set(draws[:8])) == len(set(draws[8:16])) == 1 and draws[0] != draws[8]
    assert record["test"]["size"] == pytest.approx(4) and record["solved_at"] is not None


def test_a_problem_of_networks_runs_the_model_that_is_saved():
    inputs = np.linspace(-1, 1, 20)[:, None]

    @brood.problem(inputs=1, outputs=1)
    def square(networks):
        return ((networks(inputs[None]) - inputs**2) ** 2).mean(axis=(1, 2))

    run = brood.train(square, hidden=[6], evaluations=4000)
    error = np.mean((run.model.predict(inputs) - inputs[:, 0] ** 2) ** 2)
    assert error == pytest.approx(run.best.loss) and error < 0.003
