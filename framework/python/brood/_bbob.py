"""The fitness of the problem `bbob`."""

from collections.abc import Callable
from typing import Any


def distance_to_optimum(function: int, dimensions: int, instance: int) -> Callable[..., Any]:
    try:
        import ioh
    except ImportError as error:
        raise ImportError(
            f"problem bbob needs the package ioh: pip install ioh ({error})"
        ) from None
    import numpy as np

    problem = ioh.get_problem(function, instance, dimensions, ioh.ProblemClass.BBOB)
    optimum = problem.optimum.y
    # Rounding may put a value just below the optimum.
    return lambda start, stream, genes: np.maximum(np.subtract(problem(genes.tolist()), optimum), 0)
