import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brood

TRAINERS = [each["name"] for each in brood.components("trainer") if each["family"] != "gradient"]


def bowl(x):
    return ((x - 1) ** 2).sum(axis=-1)


def advance(search, tells):
    for _ in range(tells):
        search.tell(bowl(search.ask()))
    return search


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_trainer_stays_in_bounds_and_gives_the_bits_of_a_whole_run(trainer):
    options = {"bounds": ([-2, 0, 0.5], [3, 0.25, 9]), "trainer": trainer, "evaluations": 3000}
    search, told = brood.Search(**options), []
    while not search.over:
        genes = search.ask()
        assert len(genes) > 0 and np.all((genes >= [-2, 0, 0.5]) & (genes <= [3, 0.25, 9]))
        search.tell(bowl(genes))
        told.extend(bowl(genes))
        assert search.best.loss == min(told) == bowl(search.best.genes)
    assert search.evaluations == len(told) == 3000
    assert search.best.loss < 0.75**2 + 0.2
    assert np.array_equal(search.best.genes, brood.minimize(bowl, **options).best.genes)
    with pytest.raises(brood.InputError, match="over"):
        search.ask()


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("tells", [0, 1, 2, 3, 70])
@pytest.mark.parametrize("has_asked", [False, True])
def test_a_pickled_search_continues_bit_for_bit(trainer, tells, has_asked):
    search = advance(brood.Search(4, (-5, 5), trainer=trainer, start=[0, 1, 2, 3]), tells)
    undisturbed = advance(brood.Search(4, (-5, 5), trainer=trainer, start=[0, 1, 2, 3]), tells + 9)
    genes = search.ask() if has_asked else None
    for twin in (pickle.loads(pickle.dumps(search)), copy.deepcopy(search), search):
        twin.tell(bowl(genes if has_asked else twin.ask()))
        assert np.array_equal(advance(twin, 8).ask(), undisturbed.ask())
        assert twin.evaluations == undisturbed.evaluations
        assert twin.best.loss == undisturbed.best.loss


def test_a_pickle_opens_in_another_process_with_its_own_operator():
    search = brood.Search(3, (-5, 5), preset="classic", mutation=lambda x, rng: x + rng.random())
    code = "import pickle, sys; sys.stdout.write(str(pickle.load(sys.stdin.buffer).ask().tolist()))"
    saved = pickle.dumps(advance(search, 5))
    other = subprocess.run([sys.executable, "-c", code], input=saved, capture_output=True)
    assert other.stdout.decode() == str(search.ask().tolist())


def test_a_damaged_pickle_is_refused():
    state = advance(brood.Search(3), 5).__getstate__()
    state["state"] = state["state"][:-9] + bytes(9)
    with pytest.raises(brood.InputError, match="damaged"):
        brood.Search.__new__(brood.Search).__setstate__(state)


def test_no_mistake_spoils_the_search():
    search = brood.Search(5, (-5, 5), population=8)
    with pytest.raises(brood.InputError, match="needs an ask"):
        search.tell(np.zeros(8))
    with pytest.raises(brood.InputError, match="before the first tell"):
        search.best  # noqa: B018
    genes = search.ask()
    for losses, cause in [
        (np.zeros(7), "gave 8 candidates, but tell.. got 7"),
        (genes, r"shape \(8, 5\)"),
        (1.0, r"shape \(\)"),
        ([None] * 8, "object"),
        ([0, 0, 0, np.nan, 0, 0, 0, 0], "candidate 3 is NaN"),
    ]:
        with pytest.raises(brood.InputError, match=cause):
            search.tell(losses)
    genes[:] = np.nan
    search.tell(list(bowl(search.ask())))
    with pytest.raises(brood.InputError, match="needs an ask"):
        search.tell(np.zeros(8))
    assert np.array_equal(search.ask(), advance(brood.Search(5, (-5, 5), population=8), 1).ask())


@pytest.mark.parametrize("kind", ["mutation", "elitism"])
def test_an_operator_that_raises_leaves_the_search_as_it_was(kind):
    def make(failing_call):
        calls = []

        def count():
            calls.append(1)
            if len(calls) == failing_call:
                raise KeyboardInterrupt

        def noise(children, rng):
            children += rng.normal(size=children.shape)
            count()

        def children_alone(parents, children):
            count()
            return len(parents) + np.arange(len(parents))

        return brood.Search(3, (-5, 5), **{kind: noise if kind == "mutation" else children_alone})

    search = make(4)
    with pytest.raises(KeyboardInterrupt):
        advance(search, 9)
    assert np.array_equal(advance(search, 5).ask(), advance(make(0), 9).ask())


def test_an_operator_that_cannot_repeat_itself_is_not_told_the_wrong_losses():
    search = brood.Search(3, mutation=lambda x: x + np.random.default_rng().random(x.shape))
    genes = advance(search, 2).ask()
    with pytest.raises(brood.Failure, match="did not repeat"):
        copy.copy(search).tell(bowl(genes))


def test_arrays_are_the_callers_own():
    search = brood.Search(3, dtype=np.float32)
    first = search.ask()
    kept = first.copy()
    best = advance(search, 1).best
    advance(search, 50)
    del search
    assert first.dtype == np.float32 and np.array_equal(first, kept)
    assert best.loss == bowl(kept).min()


def test_infinite_losses_and_a_large_constant_do_no_harm():
    search = brood.Search(5, (-5, 5))
    while search.evaluations < 5000:
        genes = search.ask()
        search.tell(np.where(genes[:, 0] < 0, np.inf, 1e6 + bowl(genes)))
    assert bowl(search.best.genes) < 1e-7


def test_a_search_begins_at_its_start():
    genes = brood.Search(start=[100, -3], bounds=(-200, 200)).ask()
    assert genes[0].tolist() == [100, -3] and np.abs(genes - [100, -3]).max() < 5
    assert np.abs(brood.Search(2, (-200, 200)).ask() - [100, -3]).max() > 100
    for trainer in ("ga", "cma_es"):
        assert advance(brood.Search(start=[30.0, -40.0], trainer=trainer), 400).best.loss < 1e-6


@pytest.mark.parametrize(
    ("bounds", "lower", "upper"),
    [
        ([(0, 1), (10, 11), (-3, -2)], [0, 10, -3], [1, 11, -2]),
        (([0, 10, -3], 11), [0, 10, -3], [11, 11, 11]),
        ([(-5, 5), (-5, 5)], [-5, -5], [5, 5]),
        (((-5, -4), (-5.5, 4)), [-5, -5.5], [-4, 4]),
        (([0, 0], [1, 2]), [0, 0], [1, 2]),
        (([0, 1], [2, 3]), [0, 1], [2, 3]),
        ([(0, 1), (2, 3)], [0, 2], [1, 3]),
        ([(0, None), (None, 0), (0, 1)], [0, -2, 0], [2, 0, 1]),
    ],
)
def test_bounds_in_their_usual_forms(bounds, lower, upper):
    genes = brood.Search(bounds=bounds, population=2000).ask()
    assert np.allclose([genes.min(axis=0), genes.max(axis=0)], [lower, upper], atol=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": (-1, 1)}, "how many genes"),
        ({"dimensions": 0}, "dimensions must be"),
        ({"dimensions": 2, "bounds": (1, -1)}, "lower bound, 1, must be at most"),
        ({"dimensions": 2, "bounds": (0, np.nan)}, "must be at most"),
        ({"dimensions": 2, "bounds": 5}, "bounds must be"),
        ({"dimensions": 4, "bounds": ([0] * 3, [1] * 3)}, "one number of genes"),
        ({"bounds": [[0, 1], [2, 3]]}, "may be"),
        ({"start": [0, 9], "bounds": (-1, 1)}, "gene 1 of start"),
        ({"start": [0, np.nan]}, "finite"),
        ({"dimensions": 2, "trainer": "adam"}, "needs a gradient"),
        ({"dimensions": 2, "popsize": 9}, "unknown option"),
    ],
)
def test_a_wrong_search_names_its_cause(options, cause):
    with pytest.raises(brood.InputError, match=cause):
        brood.Search(**options)


def test_threads_that_share_a_search_get_errors_and_no_crash():
    search = brood.Search(200, population=200)

    def meddle(_):
        for _ in range(200):
            try:
                advance(search, 1)
            except brood.InputError:
                pass

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(meddle, range(4)))
    assert advance(search, 1).evaluations > 0
