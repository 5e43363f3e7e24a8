"""The hash that stands in a trial's id for a component that was given as an object.

It covers the function's code and all that the code reaches: its defaults, its closure, the globals
that it names, and the user's own modules and classes. So it is the same in every process and after
an edit elsewhere in the script, and differs if any of those does.
"""

import copyreg
import functools
import hashlib
import os
import sys
import sysconfig
import types
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from brood._components import Component

_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(__file__) + os.sep, "<frozen ")
_PLAIN = (type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes)


def is_library(path: str | None) -> bool:
    """Whether a module's file is Python's or an installed package's, and so not being edited."""
    return not path or path.startswith(_LIBRARIES) or "-packages" + os.sep in path


def _names_in(code: types.CodeType) -> set[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, types.CodeType)]
    return set(code.co_names).union(*inner)


class Identity:
    def __init__(self, subject: object) -> None:
        #: The user's modules that it reaches, by file: the hash of each.
        self.files: dict[str, str] = {}
        self._known: dict[int, tuple[object, bytes]] = {}
        #: False if it reaches something of the running script that is pickled by its name alone.
        self.is_portable = True
        #: Why it cannot be hashed, if it cannot. It is then taken to be new each time.
        self.obstacle = ""
        try:
            # A worker imports those files, which may have been edited since this process did.
            self.hash = self._digest([self._digest(subject), sorted(self.files.values())]).hex()
        except Exception as error:
            self.hash, self.obstacle = uuid.uuid4().hex[:16], str(error)

    def _digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return hashlib.blake2b(repr(value).encode(), digest_size=8).digest()
        if id(value) not in self._known:
            self._known[id(value)] = value, b"itself"
            whole = hashlib.blake2b(type(value).__name__.encode(), digest_size=8)
            if isinstance(value, set | frozenset):
                whole.update(b"".join(sorted(map(self._digest, value))))
            elif type(value) is np.ndarray and not value.dtype.hasobject:
                whole.update(f"{value.dtype} {value.shape}".encode())
                whole.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            else:
                whole.update(b"".join(map(self._digest, self._parts(value))))
            self._known[id(value)] = value, whole.digest()
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, types.MappingProxyType):
            return list(value.items())
        if isinstance(value, types.CodeType):
            tables = value.co_consts, value.co_names, value.co_varnames, value.co_freevars
            return [value.co_code, value.co_exceptiontable, *tables]
        if isinstance(value, types.FunctionType):
            return self._of_function(value)
        if isinstance(value, types.ModuleType):
            return self._of_module(value)
        if isinstance(value, type):
            return self._of_class(value)
        if isinstance(value, Component):
            return [value.kind, value.name, value.function, value.options]
        if "torch" in sys.modules and sys.modules["torch"].is_tensor(value):
            return [value.detach().cpu().numpy()]  # Its pickle holds an address.
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            self.is_portable &= getattr(value, "__module__", None) != "__main__"
            return [reduced, getattr(value, "__wrapped__", None)]  # as functools.cache has
        return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]

    def _of_function(self, function: types.FunctionType) -> list[Any]:
        code = function.__code__
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        if is_library(code.co_filename):
            is_local = "<locals>" in code.co_qualname
            return [function.__module__, code.co_qualname, code, closure if is_local else None]
        known = function.__globals__
        self._note_file(known.get("__name__"), known.get("__file__"))
        named = {name: known[name] for name in sorted(_names_in(code)) if name in known}
        return [code, function.__defaults__, function.__kwdefaults__, closure, named]

    def _of_module(self, module: types.ModuleType) -> list[Any]:
        file = getattr(module, "__file__", None)
        if is_library(file):
            return [module.__name__]
        self._note_file(module.__name__, file)
        members = {name: value for name, value in vars(module).items() if name[:2] != "__"}
        return [module.__name__, members]

    def _of_class(self, cls: type) -> list[Any]:
        module = sys.modules.get(cls.__module__)
        file = getattr(module, "__file__", None)
        if module is not None and cls.__module__ != "__main__" and is_library(file):
            return [cls.__module__, cls.__qualname__]
        self._note_file(cls.__module__, file)
        members = {
            name: value
            for name, value in vars(cls).items()
            if not isinstance(value, types.MemberDescriptorType | types.GetSetDescriptorType)
            and (callable(value) or not name.startswith(("__", "_abc_")))
        }
        return [cls.__qualname__, cls.__bases__, members]

    def _note_file(self, module: str | None, file: str | None) -> None:
        if module != "__main__" and file and file not in self.files and os.path.isfile(file):
            self.files[file] = hash_file(file)


def hash_file(path: str) -> str:
    return hashlib.blake2b(Path(path).read_bytes(), digest_size=8).hexdigest()
