"""Selection, crossover, mutation and elitism as Python functions of a whole generation."""

import dis
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from brood._components import Component
from brood._errors import InputError
from brood._random import KeyedGenerator

Function = Callable[..., Any]
Decorator = Callable[[Function], Component]
After = Callable[[NDArray[np.float32], NDArray[np.float64], NDArray[np.float64]], None]


@dataclass(frozen=True, repr=False)
class Generation:
    """What an operator gets if it has an argument called `generation`. The arrays are copies."""

    number: int  #: 1 for the first children.
    population: NDArray[np.float32]  #: A row of genes for each individual, the best first.
    losses: NDArray[np.float64]  #: Theirs.
    parents: NDArray[np.int64]  #: Each child's parents, as rows of `population`; none in selection.
    state: NDArray[np.float32]  #: The operator's own, which only its `after` can change.
    lower: NDArray[np.float32]  #: The bounds of a plain vector; empty for a network.
    upper: NDArray[np.float32]
    blocks: list[tuple[int, int, int]]  #: Each layer's first gene, neurons, and genes of a neuron.

    def layers(self, genes: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """Views of each layer, (..., neurons, inputs + 1), with the bias last."""
        return [
            genes[..., first : first + neurons * size].reshape(*genes.shape[:-1], neurons, size)
            for first, neurons, size in self.blocks
        ]

    def __repr__(self) -> str:
        return f"<brood generation {self.number}: {len(self.losses)} individuals>"


class _Operator:
    """An operator in one run. src/operators.cpp calls it."""

    def __init__(self, component: Component, settings: dict[str, Any]) -> None:
        self._component, self._function, self._settings = component, component.function, settings
        self._rng, self._generation = (component.extras.get(key) for key in ("rng", "generation"))
        self._generator = KeyedGenerator()

    def _call(self, start: int, stream: int, fields: Any, *arrays: Any) -> Any:
        keywords = self._settings.copy()
        if self._rng:
            keywords[self._rng] = self._generator.at(start, stream)
        if self._generation:
            fields["state"].flags.writeable = False
            keywords[self._generation] = Generation(**fields)
        return self._function(*arrays, **keywords)

    def after(self, state: Any, child_losses: Any, parent_losses: Any) -> Any:
        self._component.options["after"](state, child_losses, parent_losses)
        return state

    def _refuse(self, result: Any, wanted: str) -> InputError:
        got = "None" if result is None else f"an array of shape {np.shape(result)}"
        return InputError(f"{self._component.name}() returned {got}; it must return {wanted}")

    def _children(self, result: Any, shape: tuple[int, ...]) -> NDArray[np.float32]:
        if np.shape(result) != shape:
            raise self._refuse(result, f"the children, of shape {shape}")
        return np.ascontiguousarray(result, np.float32)

    def _places(self, result: Any, count: int, limit: int) -> NDArray[np.int64]:
        places = np.asarray(result)
        if places.shape != (count,):
            raise self._refuse(result, f"{count} indices")
        if places.dtype.kind not in "iu" or places.min() < 0 or places.max() >= limit:
            raise InputError(
                f"{self._component.name}() must return integers from 0 to {limit - 1}, but gave "
                f"{places.dtype} from {places.min()} to {places.max()}"
            )
        return np.ascontiguousarray(places, np.int64)


class _Selection(_Operator):
    def __call__(self, start: int, stream: int, fields: Any, losses: Any, count: int) -> Any:
        return self._places(self._call(start, stream, fields, losses, count), count, len(losses))


class _Crossover(_Operator):
    def __call__(self, start: int, stream: int, fields: Any, parents: Any) -> Any:
        shape = parents.shape[::2]
        return self._children(self._call(start, stream, fields, parents), shape)


class _Mutation(_Operator):
    def __call__(self, start: int, stream: int, fields: Any, children: Any) -> Any:
        result = self._call(start, stream, fields, children)
        return children if result is None else self._children(result, children.shape)


class _Elitism(_Operator):
    def __call__(self, start: int, stream: int, fields: Any, parents: Any, children: Any) -> Any:
        count, limit = len(parents), len(parents) + len(children)
        return self._places(self._call(start, stream, fields, parents, children), count, limit)


_KINDS = {
    "selection": (_Selection, ("losses", "count")),
    "crossover": (_Crossover, ("parents",)),
    "mutation": (_Mutation, ("children",)),
    "elitism": (_Elitism, ("parent_losses", "child_losses")),
}


def _refuse_lost_children(function: Function) -> None:
    """`children = children + noise` would be a run without mutation, and nothing would show it."""
    if not inspect.isfunction(function) or function.__code__.co_argcount == 0:
        return
    name = function.__code__.co_varnames[0]
    steps = list(dis.get_instructions(function))
    uses = [
        place
        for place, step in enumerate(steps)
        if "FAST" in step.opname and name in np.atleast_1d(step.argval)
    ]
    if not uses or steps[uses[-1]].opname != "STORE_FAST":
        return
    previous = steps[uses[-1] - 1]
    if not (previous.opname == "BINARY_OP" and previous.argrepr.endswith("=")):
        raise InputError(
            f"{function.__name__}() gives the name {name} to a new array, and then drops it; "
            f"write `{name}[:] = ...` or `{name} += ...`, or return the new array"
        )


def _operator(kind: str, function: Function | None, name: str | None, **options: Any) -> Any:
    if function is None:
        return functools.partial(_operator, kind, name=name, **options)
    for key, least in (("parents", 1), ("state", 0)):
        if not isinstance(count := options.get(key, least), int) or count < least:
            raise InputError(f"{key} must be a whole number of at least {least}, not {count!r}")
    if kind == "mutation":
        _refuse_lost_children(function)
    binding, takes = _KINDS[kind]
    return Component(
        kind,
        function,
        name,
        takes=takes,
        may_take=("rng", "generation"),
        binding=binding,
        options=options,
    )


@overload
def mutation(function: Function, /) -> Component: ...
@overload
def mutation(
    *, name: str | None = ..., state: int = ..., after: After | None = ...
) -> Decorator: ...
def mutation(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    state: int = 0,
    after: After | None = None,
) -> Any:
    """Makes a mutation of `function(children, rng)`, which changes a generation in place.

        @brood.mutation
        def heavy_tail(children, rng, *, scale: float = 0.02):
            children += scale * rng.standard_cauchy(children.shape)

    `children` is float32, with a row for each child. The function may return new ones instead.

    These hold for every operator. `rng` is a NumPy generator that follows the seed and the
    generation: draw from nothing else, and keep nothing between calls. Arguments with defaults are
    its settings. One called `generation` gets a `brood.Generation`. To adapt during a run, ask for
    `state` floats, which start at 0 and are checkpointed, and change them in
    `after(state, child_losses, parent_losses)`; the last has the loss of each child's best parent.
    """
    return _operator("mutation", function, name, state=state, after=after)


@overload
def crossover(function: Function, /) -> Component: ...
@overload
def crossover(
    *, name: str | None = ..., parents: int = ..., state: int = ..., after: After | None = ...
) -> Decorator: ...
def crossover(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    parents: int = 2,
    state: int = 0,
    after: After | None = None,
) -> Any:
    """Makes a crossover of `function(parents, rng)`, which returns the children.

        @brood.crossover
        def line(parents, rng):
            share = rng.uniform(-1, 2, (len(parents), 1))
            return (1 - share) * parents[:, 0] + share * parents[:, 1]

    `parents` has the shape (children, parents of each, genes). See `mutation` for the rest.
    """
    return _operator("crossover", function, name, parents=parents, state=state, after=after)


@overload
def selection(function: Function, /) -> Component: ...
@overload
def selection(
    *, name: str | None = ..., state: int = ..., after: After | None = ...
) -> Decorator: ...
def selection(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    state: int = 0,
    after: After | None = None,
) -> Any:
    """Makes a selection of `function(losses, count, rng)`, which returns `count` parents' indices.

        @brood.selection
        def best_half(losses, count, rng):
            return rng.integers(len(losses) // 2, size=count)

    The losses are sorted, so index 0 is the best. Consecutive indices are one child's parents. See
    `mutation` for the rest.
    """
    return _operator("selection", function, name, state=state, after=after)


@overload
def elitism(function: Function, /) -> Component: ...
@overload
def elitism(
    *, name: str | None = ..., state: int = ..., after: After | None = ...
) -> Decorator: ...
def elitism(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    state: int = 0,
    after: After | None = None,
) -> Any:
    """Makes an elitism of `function(parent_losses, child_losses, rng)`, which returns survivors.

        @brood.elitism
        def best_of_all(parent_losses, child_losses, rng):
            return np.argsort(np.r_[parent_losses, child_losses])[: len(parent_losses)]

    They are as many as the parents, and distinct: i for parent i, and len(parent_losses) + c for
    child c. See `mutation` for the rest.
    """
    return _operator("elitism", function, name, state=state, after=after)
