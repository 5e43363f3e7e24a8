import os
import traceback

import numpy as np
import pytest

import brood

BOX = {"dimensions": 4, "bounds": (-5, 5)}


def bowl(x):
    return ((x - 1) ** 2).sum(axis=-1)


def test_batches_and_workers_change_no_result():
    runs = [
        brood.minimize(lambda x: bowl(x), **BOX, evaluations=600, batched=batched, workers=workers)
        for batched in (False, True)
        for workers in (1, 2)
    ]
    assert len({run.record["fingerprint"] for run in runs}) == 1
    assert runs[0].best.loss == bowl(runs[0].best.genes) < 0.01


def test_workers_are_other_processes():
    run = brood.minimize(lambda x: os.getpid(), **BOX, evaluations=20, workers=2)
    assert run.best.loss != os.getpid()


def test_a_script_without_a_guard_runs_once_with_workers(shell, write):
    write(
        "script.py",
        """
        import brood
        centre = 2
        print(round(brood.minimize(lambda x: abs(x[0] - centre), [0.0], workers=2,
                                   evaluations=800).best.genes[0], 2))
        """,
    )
    assert shell("python script.py").stdout == "2.0\n"


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_keeps_its_type_and_its_traceback(workers):
    def simulate(x):
        raise ZeroDivisionError("in the simulator")

    with pytest.raises(ZeroDivisionError, match="in the simulator") as caught:
        brood.minimize(simulate, **BOX, workers=workers)
    assert "in simulate" in "".join(traceback.format_exception(caught.value))


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(RuntimeError, match="terminated"):
        brood.minimize(lambda x: os._exit(3), **BOX, workers=2)


@pytest.mark.parametrize(
    ("function", "batched", "cause"),
    [
        (lambda x: x, False, "batched=True"),
        (lambda x: x.sum(), True, "batched=False"),
        (lambda x: None, False, "returned None"),
        (lambda x: "1", False, "returned '1'"),
    ],
)
def test_a_wrong_result_names_its_cause(function, batched, cause):
    with pytest.raises(brood.InputError, match=cause):
        brood.minimize(function, **BOX, batched=batched)


def test_nan_ranks_last_and_is_reported():
    with pytest.warns(RuntimeWarning, match="returned NaN at"):
        run = brood.minimize(lambda x: np.nan if x[0] < 0 else bowl(x), **BOX)
    assert run.best.loss < 1e-8
    with pytest.warns(RuntimeWarning), pytest.raises(brood.Failure, match="NaN for every"):
        brood.minimize(lambda x: np.nan, **BOX, evaluations=100)


@pytest.mark.parametrize("batched", [False, True])
def test_adam_follows_a_gradient(batched):
    options = {**BOX, "trainer": "adam:learning_rate=0.1", "batched": batched, "evaluations": 1500}
    assert brood.minimize(bowl, gradient=lambda x: 2 * (x - 1), **options).best.loss < 1e-6
    assert brood.minimize(bowl, gradient=lambda x: 2 * (1 - x), **options).best.loss > 1


def test_a_checkpoint_serves_a_larger_budget_of_the_same_function_alone():
    def run(centre, evaluations, **more):
        return brood.minimize(lambda x: bowl(x - centre), **BOX, evaluations=evaluations, **more)

    run(1, 500, checkpoint="state")
    seen = []
    longer = run(1, 900, checkpoint="state", callback=seen.append)
    assert seen[0].evaluations > 400
    assert longer.best.loss == run(1, 900).best.loss
    assert run(2, 900, checkpoint="state").best.loss == run(2, 900).best.loss
