"""Genetic algorithms for neural networks and plain vectors, on the engine of the `brood` command.

    run = brood.train(problem="pendulum", evaluations=20_000, seed=1)
    best = brood.minimize(lambda x: (x**2).sum(), dimensions=10, bounds=(-5, 5)).best
    search = brood.Search(dimensions=50, bounds=(-5, 5))     # ask() and tell()
    results = brood.sweep("study.toml", out="results")

The decorators `selection`, `crossover`, `mutation`, `elitism` and `problem` make components of your
own functions. The manual is in the folder `share/doc/brood` of this package.
"""

import importlib
from typing import TYPE_CHECKING

from brood import _core
from brood._errors import Failure, InputError

if TYPE_CHECKING:
    from brood._catalogue import CheckReport, check, components, new
    from brood._components import Component
    from brood._minimize import minimize
    from brood._model import Model, load_model
    from brood._operators import Generation, crossover, elitism, mutation, selection
    from brood._problems import Networks, heartbeat, problem
    from brood._progress import Progress, Solution
    from brood._results import Report, Results, load_results
    from brood._search import Search
    from brood._settings import Range
    from brood._sweep import Forecast, Sweep, sweep
    from brood._training import Run, train

__version__ = _core.version()
__all__ = [
    "CheckReport", "Component", "Failure", "Forecast", "Generation", "InputError", "Model",
    "Networks", "Progress", "Range", "Report", "Results", "Run", "Search", "Solution", "Sweep",
    "check", "components", "crossover", "elitism", "heartbeat", "load_model",
    "load_results", "minimize", "mutation", "new", "problem", "selection", "sweep", "train",
]  # fmt: skip

_MODULES = (
    "_settings", "_components", "_operators", "_problems", "_progress", "_model", "_search",
    "_training", "_minimize", "_results", "_sweep", "_catalogue",
)  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The command and its workers start in a fifth of the time without NumPy.
        if name in __all__:
            for module in _MODULES:
                found = vars(importlib.import_module(f"brood.{module}"))
                if name in found:
                    return globals().setdefault(name, found[name])
        raise AttributeError(f"module 'brood' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
