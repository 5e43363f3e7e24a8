import ioh
import numpy as np
import pandas as pd
import pytest

import brood


@pytest.mark.parametrize("function", [1, 8, 24])
def test_the_loss_is_iohs_value_less_its_optimum(function):
    best = brood.train(f"bbob:function={function},dimensions=3,instance=7", evaluations=300).best
    for instance in (7, 8):
        own = ioh.get_problem(function, instance, 3)
        assert (best.loss == own(best.genes) - own.optimum.y) == (instance == 7)


def test_the_problem_keeps_the_contract():
    assert brood.check("bbob:function=10")


def test_the_report_counts_the_targets_that_each_run_reached():
    study = {
        "seeds": 3,
        "budget": {"evaluations": 900},
        "problem": {"name": "bbob", "function": [1, 15], "dimensions": 3, "instance": [1, 2]},
        "trainer": ["cma_es", "random_search"],
    }
    results = brood.sweep(study, out="out")
    results.report("report")
    trials = results.to_frame()
    for group, functions in {"all": [1, 15], "multimodal": [15]}.items():
        figure = pd.read_csv(f"report/figures/bbob-3d-{group}.csv")
        for label, line in figure.groupby("label"):
            own = trials[
                (trials["label"] == label) & trials["config.problem.function"].isin(functions)
            ]
            reached = own["train.loss"].to_numpy()[:, None] <= np.logspace(2, -8, 51)
            assert line["share_of_targets"].iloc[-1] == pytest.approx(reached.mean(), abs=1e-5)
            assert line["share_of_targets"].is_monotonic_increasing
            assert line["evaluations_per_dimension"].iloc[-1] == 300


def test_cma_es_restarts_when_rounding_stops_its_progress():
    problem = "bbob:function=17,dimensions=9,instance=3"
    runs = [brood.train(problem, trainer="cma_es", evaluations=18_000, seed=s) for s in range(9)]
    assert sum(run.best.loss < 1e-4 for run in runs) >= 7
