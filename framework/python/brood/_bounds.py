"""The size, the bounds and the start of a plain vector, from the forms that Python users give."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brood._errors import InputError

#: (lower, upper), each a number or one for each gene; or a list of (lower, upper) for each gene.
Bounds = ArrayLike | tuple[ArrayLike | None, ArrayLike | None]
Floats = NDArray[np.float64]

_MOST_GENES = 100_000_000


def _sides(bounds: Any) -> tuple[Any, Any]:
    if bounds is None:
        return None, None
    if hasattr(bounds, "lb"):  # SciPy's and ioh's
        return bounds.lb, bounds.ub
    sizes = [np.shape(each) for each in bounds]
    if not sizes or any(size != (2,) for size in sizes):
        lower, upper = bounds
        return lower, upper
    by_gene = tuple(zip(*bounds, strict=True))
    are_pairs = [isinstance(each, tuple) for each in bounds]
    if len(sizes) != 2 or (isinstance(bounds, list) and all(are_pairs)):
        return by_gene[0], by_gene[1]
    if np.array_equal(bounds[0], bounds[1]):  # As (lower, upper), no gene could move.
        return by_gene[0], by_gene[1]
    if isinstance(bounds, tuple) and not any(are_pairs):
        return bounds[0], bounds[1]
    # Two genes' bounds can be read in both ways, unless one has a lower bound above its upper.
    readings = [
        (lower, upper)
        for lower, upper in (bounds, by_gene)
        if np.all(_filled(lower, -np.inf) <= _filled(upper, np.inf))
    ]
    if len(readings) == 2 and not np.array_equal(readings[0], readings[1]):
        raise InputError(
            f"the bounds {bounds!r} may be (lower, upper) or a pair for each gene; write "
            "([lower, lower], [upper, upper]) or [(lower, upper), (lower, upper)]"
        )
    return readings[0] if readings else (by_gene[0], by_gene[1])


def _filled(side: Any, absent: float) -> Floats:
    if isinstance(side, list | tuple):
        side = [absent if value is None else value for value in side]
    return np.asarray(absent if side is None else side, np.float64)


def read_start(start: ArrayLike) -> Floats:
    """A row for each starting point."""
    rows = np.atleast_2d(np.array(start, np.float64))
    if rows.ndim != 2 or rows.size == 0 or not np.all(np.abs(rows) < 1e30):
        raise InputError("start must be a vector of finite genes, or a matrix with one in each row")
    return rows


def read_bounds(
    dimensions: int | None, bounds: Any, start: Floats | None = None
) -> tuple[list[float], list[float]]:
    """The lower and the upper bound of each gene."""
    try:
        sides = _sides(bounds)
        lower, upper = _filled(sides[0], -np.inf), _filled(sides[1], np.inf)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            f"bounds must be (lower, upper), or a list of such a pair for each gene, not {bounds!r}"
        ) from None

    sizes = {"lower bounds": lower.shape, "upper bounds": upper.shape}
    if start is not None:
        sizes["start"] = start.shape[1:]
    if dimensions is not None:
        sizes["dimensions"] = (operator.index(dimensions),)
    known = {name: shape for name, shape in sizes.items() if shape}
    if not known:
        raise InputError("say how many genes there are: give dimensions, or bounds for each gene")
    shape = next(iter(known.values()))
    if len(shape) > 1 or any(other != shape for other in known.values()):
        counts = ", ".join(f"{name}: {'x'.join(map(str, size))}" for name, size in known.items())
        raise InputError(f"these must give one number of genes, but they are {counts}")
    if not 1 <= shape[0] <= _MOST_GENES:
        raise InputError(f"dimensions must be from 1 to {_MOST_GENES:,}, not {shape[0]}")

    lower, upper = np.broadcast_to(lower, shape), np.broadcast_to(upper, shape)
    if start is not None and np.any(outside := (start < lower) | (start > upper)):
        row, gene = np.argwhere(outside)[0]
        raise InputError(
            f"gene {gene} of start is {start[row, gene]}, outside its bounds of {lower[gene]} to "
            f"{upper[gene]}"
        )
    return lower.tolist(), upper.tolist()
