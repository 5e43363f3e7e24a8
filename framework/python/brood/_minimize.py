"""The one-call minimiser."""

import operator
import pickle
import signal
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from brood._bounds import Bounds, Floats, read_bounds, read_start
from brood._errors import InputError, warn
from brood._options import Options, Spec, listed
from brood._problems import checked_losses, problem
from brood._training import Run, run_with

_EVALUATIONS_PER_GENE = 2_000


class _Objective:
    """A function of plain vectors, as one of a whole generation, here or in worker processes."""

    def __init__(self, function: Callable[[Any], Any], batched: bool, workers: int = 1) -> None:
        self._function, self._batched, self._workers = function, batched, workers
        self.__name__ = getattr(function, "__name__", type(function).__name__)
        self._pool: Any = None
        self._has_warned = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _Objective, (self._function, self._batched)

    def __enter__(self) -> Self:
        if self._workers > 1:
            import cloudpickle
            import loky

            try:
                pickled = cloudpickle.dumps(self)
            except Exception as error:
                raise InputError(f"{self.__name__} cannot be sent to workers: {error}") from error
            self._pool = loky.ProcessPoolExecutor(
                self._workers,
                initializer=_start_worker,
                initargs=(pickled,),
                env={"OMP_NUM_THREADS": "1"},
            )
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=kind is not None)

    def score(self, genes: Floats) -> Floats:
        if self._batched:
            return checked_losses(self._function(genes), len(genes), self.__name__)
        losses = np.empty(len(genes))
        for place, row in enumerate(genes):
            loss = self._function(row)
            is_plain = isinstance(loss, float)
            losses[place] = loss if is_plain else checked_losses(loss, None, self.__name__)[0]
        return losses

    def __call__(self, genes: Floats) -> Floats:
        if self._pool is None:
            losses = self.score(genes)
        else:
            # Small pieces keep every worker busy when some candidates take longer than others.
            pieces = min(len(genes), self._workers * (1 if self._batched else 4))
            scored = self._pool.map(_score_in_worker, np.array_split(genes, pieces))
            losses = np.concatenate(list(scored))
        if not self._has_warned and np.isnan(losses).any():
            self._has_warned = True
            at = np.array2string(genes[np.isnan(losses).argmax()], threshold=10)
            warn(f"{self.__name__}() returned NaN at {at}; such candidates rank last")
        return losses


_objective_of_worker: _Objective


def _start_worker(pickled: bytes) -> None:
    global _objective_of_worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    _objective_of_worker = pickle.loads(pickled)


def _score_in_worker(genes: Floats) -> Floats:
    return _objective_of_worker.score(genes)


def minimize(
    function: Callable[[Any], Any],
    start: ArrayLike | None = None,
    *,
    dimensions: int | None = None,
    bounds: Bounds | None = None,
    batched: bool = False,
    workers: int = 1,
    gradient: Callable[[Any], ArrayLike] | None = None,
    trainer: Spec | None = None,
    evaluations: float | None = None,
    seed: int | None = None,
    **options: Any,
) -> Run:
    """Searches for the vector at which `function` is lowest.

        run = brood.minimize(lambda x: ((x - 1) ** 2).sum(), dimensions=10, bounds=(-5, 5))
        run.best.genes, run.best.loss

    Args:
        function: Takes a float64 vector, and returns its loss. Infinity is the worst loss. NaN
            ranks below it, with a warning.
        start: This, `dimensions` and `bounds` are as for `Search`.
        batched: The function takes a row for each candidate, and returns a loss for each.
        workers: Processes that share each generation; they pay from about a millisecond a
            candidate. They change no result, and the function may be a lambda or a notebook's.
        gradient: For the trainers "sgd" and "adam". It takes what the function takes.
        evaluations: Without any limit, it is 2,000 for each gene.
        options: Any others of `brood.train`, such as `population`, `callback` and `checkpoint`.
    """
    if not callable(function):
        raise TypeError(f"minimize() takes a function, not {function!r}")
    if operator.index(workers) < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    rows = None if start is None else read_start(start)
    lower, upper = read_bounds(dimensions, bounds, rows)
    if evaluations is None and not any(map(options.get, ("generations", "epochs", "seconds"))):
        evaluations = _EVALUATIONS_PER_GENE * len(lower)
    slopes = gradient
    if gradient is not None and not batched:
        slopes = lambda genes: np.asarray(gradient(genes[0]))[None]  # noqa: E731

    plugins = listed(options.pop("plugins", None)) + listed(options.pop("plugin", None))
    reach = Options(plugins, "here" if options.get("checkpoint") is None else "ids")
    with _Objective(function, batched, workers) as objective:
        made = problem(bounds=(lower, upper), gradient=slopes)(objective)
        return run_with(
            reach,
            problem=made,
            start=rows,
            trainer=trainer,
            evaluations=evaluations,
            seed=seed,
            **options,
        )
