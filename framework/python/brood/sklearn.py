"""scikit-learn estimators: a dense network, trained by any of brood's trainers.

from brood.sklearn import BroodClassifier
BroodClassifier(hidden=(32,), mutation="gaussian:sigma=0.05", random_state=1).fit(X, y)
"""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("brood.sklearn needs: pip install 'scikit-learn>=1.6'") from error

from brood._options import Spec
from brood._training import train

__all__ = ["BroodClassifier", "BroodRegressor"]

_FEWEST_ROWS_TO_VALIDATE = 20
_READING = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _BroodEstimator(BaseEstimator):
    """
    Inputs are scaled, and may be NaN. None leaves a parameter at brood's default.

    Parameters
    ----------
    hidden : the widths of the hidden layers.
    activation : "relu", "tanh", "sigmoid" or "leaky_relu".
    trainer : "ga", "cma_es", "adam:learning_rate=0.01" or any other.
    population, selection, crossover, mutation, elitism : the GA's. An operator may be a decorated
        function.
    evaluations : the budget, in forward passes over the training rows.
    validation_fraction : the share of the rows that chooses the model, and is not trained on.
    random_state : an int is brood's seed.
    n_jobs : threads; None or -1 for every core. They change no result.
    options : any others of `brood.train`.

    Attributes
    ----------
    model_ : the `brood.Model`, which can be saved and exported.
    record_ : the record of the run.
    """

    def __init__(
        self,
        hidden: Sequence[int] = (32,),
        *,
        activation: str = "relu",
        trainer: Spec = "ga",
        population: int | None = None,
        selection: Spec | None = None,
        crossover: Spec | None = None,
        mutation: Spec | None = None,
        elitism: Spec | None = None,
        evaluations: float | None = 10_000,
        validation_fraction: float = 0.2,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.trainer = trainer
        self.population = population
        self.selection = selection
        self.crossover = crossover
        self.mutation = mutation
        self.elitism = elitism
        self.evaluations = evaluations
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _train(self, X: NDArray[np.float64], y: NDArray[Any], task: str) -> None:
        given = self.get_params(deep=False)
        share, state, jobs, options = map(
            given.pop, ("validation_fraction", "random_state", "n_jobs", "options")
        )
        if not 0 <= share < 1:
            raise ValueError(f"validation_fraction must be at least 0 and below 1, not {share}")
        share = share if len(X) >= _FEWEST_ROWS_TO_VALIDATE else 0
        is_seed = isinstance(state, numbers.Integral)
        given.update(
            task=task,
            keep=list(range(1, X.shape[1] + 1)),  # Choosing the columns is a pipeline's job.
            split=[100 - 100 * share, 100 * share, 0],
            seed=state if is_seed else check_random_state(state).randint(2**31),
            threads=jobs if jobs is not None and jobs > 0 else None,
            progress=False,
        )
        run = train(data=(X, y), **{**given, **(options or {})})
        self.model_, self.record_ = run.model, run.record

    def _rows(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, **_READING))


class BroodClassifier(ClassifierMixin, _BroodEstimator):
    """A network that classifies."""

    __doc__ = f"{__doc__}\n{_BroodEstimator.__doc__}"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, ensure_min_samples=2, **_READING)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, so there is nothing to learn")
        self._train(rows, codes, "classification")
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        rows = self._rows(X)
        chances = self.model_.predict_proba(rows)
        return chances / chances.sum(axis=1, keepdims=True)  # They were rounded to 32 bits.

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(axis=1)]


class BroodRegressor(RegressorMixin, _BroodEstimator):
    """A network that predicts one amount, or several."""

    __doc__ = f"{__doc__}\n{_BroodEstimator.__doc__}"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, amounts = validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2, **_READING
        )
        self._train(rows, amounts.astype(np.float64), "regression")
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        rows = self._rows(X)
        return self.model_.predict(rows)
