"""Turns Python's values into the engine's options, and gathers the components among them."""

import functools
import inspect
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from brood import _core, _operators, _plugins
from brood._components import Component
from brood._errors import InputError, warn
from brood._identity import Identity

PathLike = str | os.PathLike[str]
#: "gaussian:sigma=0.1", {"name": "gaussian", "sigma": 0.1}, or a decorated function.
Spec = str | Mapping[str, Any] | Component
Plugins = PathLike | Component | Iterable[PathLike | Component] | None

_OPERATORS = ("selection", "crossover", "mutation", "elitism")


@functools.cache
def _built_in() -> frozenset[tuple[str, str]]:
    return frozenset((each["kind"], each["name"]) for each in _core.Registry().listing(""))


def listed(values: Any) -> list[Any]:
    """One value, several or None."""
    if values is None:
        return []
    is_one = isinstance(values, str | Mapping) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


class Options:
    """The registry of one call, and the files in memory that its options name.

    `reach` says how far components that are objects go: nowhere that needs an id, into ids, or also
    to worker processes.
    """

    def __init__(self, plugins: Plugins, reach: Literal["here", "ids", "workers"]) -> None:
        self.registry = _core.Registry()
        self.has_plugins = False
        self.memory_files: dict[str, str] = {}  #: What to call each, by its path.
        self._reach = reach
        self._names: dict[Any, str] = {}
        self._kept: list[_core.MemoryFile] = []
        for plugin in listed(plugins):
            self.add(plugin)

    def add(self, plugin: PathLike | Component) -> None:
        """Adds a file's components, or one under its own name."""
        if isinstance(plugin, str | os.PathLike):
            self.registry.load_plugin(plugin)
            self.has_plugins = True
        elif not isinstance(plugin, Component):
            raise InputError(f"a plugin is a path or a decorated function, not {plugin!r}")
        elif plugin not in self._names:
            self._names[plugin] = self._add(plugin)

    def _add(self, component: Component) -> str:
        self.has_plugins = True
        if self._reach == "here":
            self.registry.add([component], "", _core.hash_bytes(repr(component).encode()), b"")
            return component.name
        identity = Identity(component)
        snapshot = _plugins.snapshot_of(component, identity) if self._reach == "workers" else None
        if identity.obstacle and self._reach == "workers":
            warn(
                f"{component.name} reaches a value that cannot be hashed ({identity.obstacle}), so "
                "its trials are never reused; a plugin file has no such limit"
            )
        code = getattr(inspect.unwrap(component.function), "__code__", None)
        path = "" if snapshot is None else code.co_filename if code else f"<{component.name}>"
        self.registry.add([component], path, identity.hash, snapshot or b"")
        return component.name

    def name_of(self, function: Any, kind: str | None) -> str:
        """Adds the function, under another name if a built-in has its own."""
        if function in self._names:
            return self._names[function]
        component = function
        if not isinstance(function, Component):
            if kind not in _OPERATORS:
                raise InputError(f"{function!r} is not a component; see help(brood.problem)")
            component = getattr(_operators, kind)(function)
        if kind in (*_OPERATORS, "problem", "trainer") and component.kind != kind:
            raise InputError(f"{component!r} was given as the {kind}")
        if (component.kind, component.name) in _built_in():
            component = component.renamed(f"my_{component.name}")
        return self._names.setdefault(function, self._add(component))

    def plain(self, value: Any, key: str | None = None) -> Any:
        """The value of the option `key` as lists, dicts, numbers and text, without any None."""
        if isinstance(value, functools.partial) and not value.args:
            value = {"name": value.func, **value.keywords}
        if isinstance(value, Mapping):
            return {
                str(name): self.plain(item, key if name == "name" else name)
                for name, item in value.items()
                if item is not None
            }
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, list | tuple | range):
            return [self.plain(item, key) for item in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        return self.name_of(value, key) if callable(value) else value

    def keep(self, file: _core.MemoryFile, name: str) -> str:
        """The path of a file that lasts as long as this object."""
        self._kept.append(file)
        self.memory_files[file.path()] = name
        return file.path()

    def file_of(self, content: bytes, name: str) -> str:
        file = _core.MemoryFile()
        file.append(content)
        return self.keep(file, name)
