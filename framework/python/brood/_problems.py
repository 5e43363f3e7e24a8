"""Problems as Python functions, of plain vectors or of networks."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brood import _core
from brood._bounds import Bounds, Floats, read_bounds
from brood._components import Component
from brood._errors import InputError
from brood._random import KeyedGenerator

Direction = Literal["lower", "higher", "none"]


def heartbeat() -> None:
    """Says that a call which takes minutes is making progress, so that no sweep kills it."""
    _core.heartbeat()


class Networks:
    """The networks of a generation, for a problem to run. `len(networks)` is their number."""

    def __init__(self, networks: _core.Networks) -> None:
        self._networks = networks

    def __len__(self) -> int:
        return len(self._networks)

    def __call__(self, inputs: ArrayLike) -> NDArray[np.float32]:
        """Each network's outputs for inputs of its own.

        (networks, inputs) gives (networks, outputs), and (networks, rows, inputs) gives
        (networks, rows, outputs). If the first axis is 1, they all get the same.
        """
        given, count = np.asarray(inputs, np.float32), len(self)
        if (
            given.ndim not in (2, 3)
            or given.shape[0] not in (1, count)
            or given.shape[-1] != self._networks.inputs
        ):
            size = self._networks.inputs
            raise InputError(
                f"the networks take the shape ({count}, {size}) or ({count}, rows, {size}), not "
                f"{given.shape}"
            )
        if given.shape[0] != count:
            given = np.repeat(given, count, axis=0)
        rows = given.shape[1] if given.ndim == 3 else 1
        outputs = self._networks.forward(np.ascontiguousarray(given), rows)
        return outputs if given.ndim == 3 else outputs[:, 0]

    @property
    def genes(self) -> NDArray[np.float32]:
        """A row of weights for each network."""
        return self._networks.genes()

    def __repr__(self) -> str:
        return f"<{len(self)} brood networks of {self._networks.inputs} inputs>"


def checked_losses(result: Any, count: int | None, name: str) -> Floats:
    """What the function `name` returned for `count` candidates, or for a lone one with None."""
    losses = None if result is None or isinstance(result, str) else np.asarray(result)
    shapes = ((), (1,)) if count is None else ((count,), (count, 1))
    if losses is not None and losses.shape in shapes and losses.dtype.kind in "fiub":
        return losses.astype(np.float64, copy=False).reshape(-1)
    if losses is None or losses.shape in shapes:
        raise InputError(f"{name}() returned {result!r:.200}, where a loss is a number")
    if count is None:
        raise InputError(
            f"{name}() returned the shape {losses.shape} for one candidate, where a loss is one "
            "number; if it scores a whole generation, give batched=True"
        )
    raise InputError(
        f"{name}() returned the shape {losses.shape} for {count} candidates, and must return a "
        "loss for each; if it scores one at a time, give batched=False"
    )


class _Problem:
    """A problem with its settings. src/problems.cpp calls it."""

    def __init__(self, component: Component, settings: dict[str, Any]) -> None:
        self._component, self._settings, self._options = component, settings, component.options
        self._rng = component.extras.get("rng")
        self._generator = KeyedGenerator()
        self.facts = self._facts()

    def _option(self, key: str) -> Any:
        """A function in its place takes any of the settings by name."""
        value = self._options[key]
        if not callable(value):
            return value
        wanted = inspect.signature(value).parameters
        return value(**{name: self._settings[name] for name in wanted if name in self._settings})

    def _facts(self) -> dict[str, Any]:
        goal = self._option("goal")
        facts = {
            "noisy": bool(self._options["noisy"]),
            "differentiable": self._options["gradient"] is not None,
            "goal": None if goal is None else float(goal),
            "metrics": list(self._options["metrics"].items()),
            "output": self._options["output"],
        }
        is_network = self._options["inputs"] is not None
        for key in ("episodes", "inputs", "outputs", "steps") if is_network else ("episodes",):
            count = self._option(key)
            if not isinstance(count, int | np.integer) or count < 1:
                raise InputError(f"{key} must be a whole number of at least 1, not {count!r}")
            facts[key] = int(count)
        if not is_network:
            dimensions = self._option("dimensions") or self._settings.get("dimensions")
            facts["lower"], facts["upper"] = read_bounds(dimensions, self._option("bounds"))
        return facts

    def _call(self, function: Callable[..., Any], start: int, stream: int, subject: Any) -> Any:
        if not self._rng:
            return function(subject, **self._settings)
        return function(subject, **self._settings, **{self._rng: self._generator.at(start, stream)})

    def _rows(self, result: Any, count: int | None) -> Floats:
        """A row for each candidate: its loss, then its metrics."""
        name, metrics = self._component.name, self._options["metrics"]
        if not metrics:
            return checked_losses(result, count, name)
        keys = ["loss", *metrics]
        if not isinstance(result, Mapping) or set(result) != set(keys):
            raise InputError(f"{name}() must return a dict with the keys {', '.join(keys)}")
        return np.column_stack([checked_losses(result[key], count, name) for key in keys])

    def __call__(self, start: int, stream: int, subjects: Any) -> Floats:
        function = self._component.function
        if isinstance(subjects, _core.Networks):
            subjects = Networks(subjects)
        if self._options["batched"]:
            count = len(subjects)
            result = self._call(function, start, stream, subjects)
            return np.ascontiguousarray(self._rows(result, count))
        rows = []
        for genes in subjects:  # All get the same random numbers.
            rows.append(self._rows(self._call(function, start, stream, genes), None).copy())
            heartbeat()
        return np.concatenate(rows)

    def gradient(self, start: int, stream: int, genes: Floats) -> Floats:
        given = genes[None] if self._options["batched"] else genes
        slopes = self._call(self._options["gradient"], start, stream, given)
        if np.shape(slopes) != given.shape:
            raise InputError(f"the gradient has the shape {np.shape(slopes)}, not {given.shape}")
        return np.ascontiguousarray(slopes, np.float64)


def problem(
    function: None = None,
    /,
    *,
    name: str | None = None,
    bounds: Bounds | Callable[..., Bounds] | None = None,
    dimensions: int | Callable[..., int] | None = None,
    batched: bool = True,
    gradient: Callable[..., ArrayLike] | None = None,
    inputs: int | Callable[..., int] | None = None,
    outputs: int | Callable[..., int] | None = None,
    output: Literal["linear", "tanh", "sigmoid", "softmax"] = "linear",
    steps: int | Callable[..., int] = 1,
    noisy: bool | None = None,
    episodes: int | Callable[..., int] = 1,
    goal: float | Callable[..., float] | None = None,
    metrics: Mapping[str, Direction] | None = None,
) -> Callable[[Callable[..., Any]], Component]:
    """Makes a problem of a function that returns a loss for each of a generation; lower is better.

        @brood.problem(bounds=(-5, 5), dimensions=10)
        def bowl(x, *, centre: float = 1.0):       # x is float64, with a row for each candidate
            return ((x - centre) ** 2).sum(axis=1)

    Arguments with defaults are its settings. An option that depends on them is a function of them,
    as in `dimensions=lambda points: 2 * points`.

    Args:
        bounds: For a plain vector; see `Search`.
        dimensions: Its genes, unless the bounds or a setting called `dimensions` say.
        batched: False for a function of one plain vector.
        gradient: For SGD and Adam on a plain vector. It takes what the function takes.
        inputs: In place of bounds, for a network. The function then gets `brood.Networks`.
        outputs: Those of the network, with the activation `output`.
        steps: Roughly how often one call runs the networks. It sets some defaults.
        noisy: Whether a call is only a sample, so that models are chosen and tested on fresh ones.
            By default it is if the function takes `rng`, a NumPy generator.
        episodes: The calls of which a noisy fitness is the mean.
        goal: The loss at which the problem is solved.
        metrics: Further values for the record, each with the direction that is better. The function
            then returns a dict of them and "loss".
    """
    options = {key: value for key, value in locals().items() if key not in ("function", "name")}
    if function is not None:
        raise TypeError("say what is searched: @brood.problem(bounds=..., dimensions=...)")
    if (inputs is None) != (outputs is None):
        raise InputError("a network needs both inputs and outputs")
    if inputs is not None and (not batched or gradient or bounds is not None or dimensions):
        raise InputError("bounds, dimensions, batched and gradient are for plain vectors")
    options["metrics"] = dict(metrics or {})
    if not set(options["metrics"].values()) <= {"lower", "higher", "none"}:
        raise InputError(f"a metric is 'lower', 'higher' or 'none', but they are {metrics}")
    return functools.partial(_make_problem, name, options)


def _make_problem(name: str | None, options: dict[str, Any], function: Any) -> Component:
    takes = ("genes" if options["inputs"] is None else "networks",)
    made = Component(
        "problem", function, name, takes=takes, may_take=("rng",), binding=_Problem, options={}
    )
    noisy = "rng" in made.extras if options["noisy"] is None else options["noisy"]
    made.options.update(options, noisy=noisy)
    return made
