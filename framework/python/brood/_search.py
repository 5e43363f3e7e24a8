"""Ask and tell."""

import operator
import pickle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from brood import _core
from brood._bounds import Bounds, read_bounds, read_start
from brood._errors import InputError
from brood._options import Options, Plugins, Spec, listed
from brood._progress import Progress, Solution
from brood._training import start_file


class Search:
    """Minimises a function that you score yourself.

        search = brood.Search(dimensions=50, bounds=(-5, 5), trainer="cma_es")
        while search.evaluations < 100_000:
            genes = search.ask()
            search.tell((genes**2).sum(axis=1))
        search.best.genes, search.best.loss

    A call that raises leaves the search as it was. It can be pickled or copied at any moment, and
    the copy continues bit for bit.

    Args:
        dimensions: The number of genes, unless `bounds` or `start` says.
        bounds: `(lower, upper)`, each a number or one for each gene; or a list of such a pair for
            each gene. None or infinity leaves a side open. Genes without any start from -1 to 1.
        start: A point to start near, with a tenth of the usual steps; or a matrix of several.
        trainer: Any that needs no gradient, as "cma_es:sigma=0.3" or a dict.
        dtype: Of what `ask` returns. Genes are 32-bit floats in either case, but a loss that is
            worked out in float32 loses small differences.
        threads: For the trainer's own arithmetic. They change no result.
        options: Those of `brood.train` for the trainer and the budget: `population`, `mutation`,
            `preset`, `evaluations` and so on. Without a budget, the search is never `over`.
    """

    __module__ = "brood"

    def __init__(
        self,
        dimensions: int | None = None,
        bounds: Bounds | None = None,
        *,
        start: ArrayLike | None = None,
        trainer: Spec | None = None,
        population: int | None = None,
        seed: int | None = None,
        dtype: DTypeLike = np.float64,
        threads: int = 1,
        plugins: Plugins = None,
        **options: Any,
    ) -> None:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise InputError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
        for key in options.keys() & {"problem", "data", "config", "from"}:
            raise InputError(f"a search takes no {key}; that is an option of brood.train")
        rows = None if start is None else read_start(start)
        lower, upper = read_bounds(dimensions, bounds, rows)
        self._open(
            {
                "lower": lower,
                "upper": upper,
                "start": rows,
                "as_floats": np.dtype(dtype) == np.float32,
                "threads": operator.index(threads),
                "plugins": listed(plugins) + listed(options.pop("plugin", None)),
                "options": {"trainer": trainer, "population": population, "seed": seed, **options},
            }
        )

    def _open(self, made: dict[str, Any], trainer: dict[str, Any] | None = None) -> None:
        """`trainer` has every default filled in, as it was when the search was pickled."""
        options = Options(made["plugins"], "here")
        given = options.plain({**made["options"], "from": start_file(made["start"], options)})
        if trainer is not None:
            given = {key: value for key, value in given.items() if key not in trainer}
            given["trainer"] = trainer
        self._made, self._as_floats = made, made["as_floats"]
        self._search = _core.Search(
            options.registry, made["lower"], made["upper"], given, made["threads"]
        )

    def ask(self) -> NDArray[Any]:
        """The next candidates, a row for each, within the bounds. Their number may vary.

        The array is yours to keep or change. Asking again before `tell` gives the same genes.
        """
        return self._search.ask(self._as_floats)

    def tell(self, losses: ArrayLike) -> None:
        """Gives a loss for each row of the last `ask`. Lower is better.

        Infinity marks a candidate that is forbidden or has failed. NaN is refused.
        """
        given = np.asarray(losses)
        if given.dtype.kind not in "fiub" or given.ndim == 0 or given.shape[1:] not in ((), (1,)):
            raise InputError(
                "tell() takes one number for each candidate, in an array of shape (n,), but got "
                f"{given.dtype} of shape {given.shape}"
            )
        self._search.tell(np.ascontiguousarray(given, np.float64))

    @property
    def best(self) -> Solution:
        """The genes with the lowest loss so far, and that loss. Raises until the first `tell`."""
        best = Progress.of(self._search.progress(False)).best
        if best is None:
            raise InputError("there is no best candidate before the first tell()")
        return best

    @property
    def evaluations(self) -> int:
        """How many losses it has been told."""
        return int(self._search.evaluations())

    @property
    def progress(self) -> Progress:
        """The generation, the best candidate and the population."""
        return Progress.of(self._search.progress(True))

    @property
    def over(self) -> bool:
        """Whether it has reached its budget."""
        return self._search.over()

    @property
    def config(self) -> dict[str, Any]:
        """The trainer's settings, with every default filled in."""
        return self._search.config()["trainer"]

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle  # The operators may be of a notebook, or of a function.

        made = cloudpickle.dumps(self._made)
        return {"made": made, "trainer": self.config, "state": self._search.save()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self._open(pickle.loads(saved["made"]), saved["trainer"])
        self._search.restore(saved["state"])

    def __repr__(self) -> str:
        best = f", best loss {self.best.loss:.6g}" if self.evaluations else ""
        return (
            f"<brood search: {self.config['name']} on {len(self._made['lower'])} genes, "
            f"{self.evaluations:,} evaluations{best}>"
        )
