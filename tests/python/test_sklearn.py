import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import brood
from brood.sklearn import BroodClassifier, BroodRegressor


@pytest.mark.parametrize("estimator", [BroodClassifier(), BroodRegressor()], ids=repr)
def test_the_estimators_pass_scikit_learns_checks(estimator):
    check_estimator(estimator)


def test_a_grid_search_prefers_the_mutation_that_mutates():
    @brood.mutation
    def noise(children, rng):
        children += 0.05 * rng.standard_normal(children.shape)

    X, y = make_moons(300, noise=0.1, random_state=0)
    labels = np.array(["NA", "07"])[y]
    grid = {"mutation": ["none", noise]}
    found = GridSearchCV(BroodClassifier(evaluations=3000, random_state=1), grid, cv=2).fit(
        X, labels
    )
    assert found.best_params_["mutation"] is noise and found.score(X, labels) > 0.85
