"""What every decorated function has in common. src/components.hpp is the other side."""

import functools
import inspect
import pickle
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, SupportsIndex

from brood import _settings
from brood._errors import InputError

_is_pickling = ContextVar("is_pickling", default=False)


class Component:
    """A function that the engine can use, made by a decorator such as `brood.mutation`.

    Calling it calls the function. `component.using(scale=0.1)` is the component with other
    settings, for any place that takes one.
    """

    def __init__(
        self,
        kind: str,
        function: Callable[..., Any],
        name: str | None,
        *,
        takes: tuple[str, ...],
        may_take: tuple[str, ...],
        binding: Callable[["Component", dict[str, Any]], Any],
        options: dict[str, Any],
    ) -> None:
        """The function `takes` some arguments by position, and `may_take` others by name."""
        if not callable(function):
            raise TypeError(f"brood.{kind} decorates a function; give its options by keyword")
        functools.update_wrapper(self, function, updated=())
        self.kind, self.function, self.options, self._binding = kind, function, options, binding
        own_name = getattr(function, "__name__", type(function).__name__)
        self.name = name or re.sub(r"\W", "_", own_name.strip("<>"), flags=re.ASCII)
        self._read_signature(takes, may_take)

    def _read_signature(self, takes: tuple[str, ...], may_take: tuple[str, ...]) -> None:
        parameters = list(inspect.signature(self.function).parameters.values())
        first = [each for each in parameters[: len(takes)] if each.kind <= each.VAR_POSITIONAL]
        expected = f"a {self.kind} takes ({', '.join(takes)}, rng), and then settings with defaults"
        if len(first) < len(takes) and not any(each.kind is each.VAR_POSITIONAL for each in first):
            raise InputError(f"{self.name}() has too few arguments: {expected}")

        namespace = getattr(inspect.unwrap(self.function), "__globals__", {})
        #: For each of `may_take` that the function does take, its own name for it.
        self.extras: dict[str, str] = {}
        self.settings: list[dict[str, Any]] = []
        for place, each in enumerate(parameters[len(first) :]):
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                continue
            if each.name in may_take:
                self.extras[each.name] = each.name
            elif each.default is not each.empty:
                self.settings.append(_settings.declare(each, namespace))
            elif place == 0 and each.kind is each.POSITIONAL_OR_KEYWORD:
                self.extras["rng"] = each.name
            else:
                raise InputError(f"{self.name}(): {each.name} needs a default; {expected}")

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self.function(*arguments, **settings)

    def using(self, **settings: Any) -> dict[str, Any]:
        """This component with some settings. In a sweep, a list or a range of them is an axis."""
        return {"name": self, **settings}

    def __repr__(self) -> str:
        settings = ", ".join(f"{each['name']}={each['default']!r}" for each in self.settings)
        return f"<brood {self.kind} {self.name}({settings})>"

    def renamed(self, name: str) -> "Component":
        twin = object.__new__(Component)
        vars(twin).update(vars(self), name=name)
        return twin

    def __deepcopy__(self, memo: object) -> "Component":
        return self  # as a function does

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """By value, since pickle would look for the function under a name that is now this."""
        if _is_pickling.get():
            return super().__reduce_ex__(protocol)
        import cloudpickle

        token = _is_pickling.set(True)
        try:
            return pickle.loads, (cloudpickle.dumps(self),)
        finally:
            _is_pickling.reset(token)

    # For the engine.

    def declaration(self) -> dict[str, Any]:
        summary = (inspect.getdoc(self.function) or "").partition("\n")[0]
        return {
            "kind": self.kind,
            "name": self.name,
            "summary": summary,
            "settings": self.settings,
            "wants_generation": "generation" in self.extras,
            "parents": self.options.get("parents", 2),
            "state": self.options.get("state", 0),
            "has_after": self.options.get("after") is not None,
        }

    def bind(self, values: dict[str, Any]) -> Any:
        """What the engine calls in one run."""
        return self._binding(self, _settings.as_arguments(self.settings, values))
