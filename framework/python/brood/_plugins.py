"""Snapshots of Python plugins, which workers load whatever happens to the files meanwhile.

A snapshot is a pickled dict, passed only from a process to its own workers. That of a .py file has
the sources of the file and of the modules beside it that it imports. That of an object has the
object.
"""

import ast
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import pickle
import sys
import threading
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from brood import _core
from brood._components import Component
from brood._errors import InputError
from brood._identity import Identity, hash_file, is_library


class Source(NamedTuple):
    path: str
    code: bytes


def _imported_names(source: Source, package: str) -> Iterator[str]:
    """Every module that the source may import, even from within a function, and their packages."""
    for node in ast.walk(ast.parse(source.code, source.path)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
        for parts in (name.split(".") for name in names):
            yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def _local_modules(plugin: Source) -> dict[str, Source]:
    folder = Path(plugin.path).parent
    found: dict[str, Source] = {}
    unread = [(plugin, "")]
    while unread:
        for name in _imported_names(*unread.pop()):
            if name in found or name.partition(".")[0] in (*sys.stdlib_module_names, "brood"):
                continue
            stem = folder.joinpath(*name.split("."))
            for file, package in ((stem / "__init__.py", name), (stem.with_suffix(".py"), None)):
                if file.is_file() and str(file) != plugin.path:
                    found[name] = Source(str(file), file.read_bytes())
                    unread.append((found[name], package or name.rpartition(".")[0]))
                    break
    return found


def read(path: Path) -> tuple[str, bytes]:
    """The hash and the snapshot of a .py file."""
    plugin = Source(os.path.abspath(path), path.read_bytes())
    modules = _local_modules(plugin)
    content = [plugin.code, *sorted((name, source.code) for name, source in modules.items())]
    digest = _core.hash_bytes(repr(content).encode())
    return digest, pickle.dumps({"hash": digest, "plugin": plugin, "modules": modules})


def snapshot_of(component: Component, identity: Identity) -> bytes | None:
    """None if the component cannot leave this process."""
    if not identity.is_portable:
        return None
    try:
        pickled = pickle.dumps(component)
    except Exception:
        return None
    return pickle.dumps({"component": pickled, "path": sys.path, "files": identity.files})


class _SnapshotImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the plugins' own modules from their snapshots."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    def serve(self, modules: dict[str, Source]) -> None:
        """Those that this process has already imported may have been edited since."""
        self._sources.update(modules)
        for name in modules:
            if not is_library(getattr(sys.modules.get(name), "__file__", None)):
                del sys.modules[name]
        if modules and self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._sources or target is not None:  # importlib.reload gives a target
            return None
        file = Path(self._sources[name].path)
        folders = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: types.ModuleType) -> None:
        _run(self._sources[module.__name__], module)


def _run(source: Source, module: types.ModuleType) -> None:
    code = compile(source.code, source.path, "exec", dont_inherit=True)
    lines = importlib.util.decode_source(source.code).splitlines(keepends=True)
    linecache.cache[source.path] = len(source.code), None, lines, source.path  # for tracebacks
    exec(code, vars(module))


_importer = _SnapshotImporter()
_loading = threading.RLock()
_loaded: dict[tuple[str, str], list[Component] | None] = {}  # None while its code runs


def _load_file(digest: str, plugin: Source, modules: dict[str, Source]) -> list[Component]:
    if (folder := os.path.dirname(plugin.path)) not in sys.path:
        sys.path.append(folder)
    _importer.serve(modules)
    module = types.ModuleType(f"brood_plugin_{digest}")
    module.__file__ = plugin.path
    sys.modules[module.__name__] = module
    _run(plugin, module)
    found = [value for value in vars(module).values() if isinstance(value, Component)]
    if not found:
        raise InputError("it adds nothing; decorate a function, as with @brood.mutation")
    return list(dict.fromkeys(found))


def load(snapshot: bytes) -> list[Component]:
    parts = pickle.loads(snapshot)
    if "component" in parts:
        for file, digest in parts["files"].items():
            if hash_file(file) != digest:
                raise InputError(f"{file} was changed while in use; start again")
        sys.path[:] = parts["path"]
        return [pickle.loads(parts["component"])]

    key = parts["hash"], parts["plugin"].path
    with _loading:
        if key not in _loaded:
            _loaded[key] = None
            try:
                _loaded[key] = _load_file(parts["hash"], parts["plugin"], parts["modules"])
            except BaseException:
                del _loaded[key]
                raise
        if (components := _loaded[key]) is None:
            raise InputError("it loads itself; put its own calls under if __name__ == '__main__'")
        return components
