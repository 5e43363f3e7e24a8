"""Arrays and data frames as files in memory, so that they are read exactly as files are."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from brood import _core
from brood._errors import InputError


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _cell(value: Any) -> str:
    is_missing = value is None or type(value).__name__ == "NAType" or value != value
    return "NA" if is_missing else _quoted(str(value))


@dataclass
class Table:
    """Columns side by side: matrices of numbers, and lists of one column's cells."""

    blocks: list[Any] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    has_header: bool = False
    categorical: list[str] = field(default_factory=list)
    rows: int | None = None

    def add(self, data: Any, what: str) -> None:
        if hasattr(data, "toarray"):  # SciPy's sparse matrices
            data = data.toarray()
        if isinstance(data, Mapping) or hasattr(data, "columns"):
            self.has_header = True
            pairs = data.items() if hasattr(data, "items") else ((k, data[k]) for k in data.columns)
            for name, column in pairs:
                self._add_array(column, what, str(name))
                if str(getattr(column, "dtype", "")) == "category":
                    self.categorical.append(str(name))
        else:
            name = getattr(data, "name", None)
            self._add_array(data, what, None if name is None else str(name))

    def _add_array(self, values: Any, what: str, name: str | None) -> None:
        if np.ma.isMaskedArray(values):
            values = np.where(np.ma.getmaskarray(values), np.nan, np.ma.getdata(values))
        array = np.asarray(values)
        if array.ndim not in (1, 2) or array.size == 0 or array.dtype.kind == "c":
            raise InputError(
                f"{what} must be rows and columns of real numbers or text, not {array.dtype} of "
                f"shape {array.shape}"
            )
        if self.rows not in (None, len(array)):
            raise InputError(f"{what} has {len(array)} rows, where the inputs have {self.rows}")
        self.rows, array = len(array), array.reshape(len(array), -1)
        for _ in range(array.shape[1]):
            self.names.append(name or f"column{len(self.names) + 1}")
        if array.dtype.kind == "m":
            array = array / np.timedelta64(1, "s")
        if array.dtype.kind in "fiu":
            is_single = array.dtype == np.float32
            self.blocks.append(np.ascontiguousarray(array, np.float32 if is_single else np.float64))
            return
        if array.dtype.kind == "M":
            array = array.astype("datetime64[s]").astype(object)
        self.blocks += [[_cell(value) for value in column] for column in array.T]

    def file(self) -> _core.MemoryFile:
        file = _core.MemoryFile()
        if self.has_header:
            file.append((",".join(map(_quoted, self.names)) + "\n").encode())
        file.append_rows(self.blocks, self.rows or 0)
        return file

    def read_options(self) -> dict[str, Any]:
        header = "yes" if self.has_header else "no"
        return {"format": "delimited", "separator": "comma", "decimal": "point", "header": header}


def labelled_table(data: Any, options: dict[str, Any]) -> Table:
    """The table of `(X, y)`, or of a frame with its target. Adds to `options` how to read it."""
    table = Table()
    if isinstance(data, list) and len(data) == 2 and len(getattr(data[0], "shape", ())) == 2:
        data = tuple(data)
    if not isinstance(data, tuple):
        table.add(data, "data")
    elif len(data) != 2 or options.get("target") is not None:
        raise InputError("data must be a path, (X, y), or a table with target=COLUMN")
    else:
        table.add(data[0], "X")
        inputs, has_header = len(table.names), table.has_header
        table.add(data[1], "y")
        table.has_header = has_header
        if not has_header:
            table.names = [f"column{place + 1}" for place in range(len(table.names))]
            table.categorical.clear()
        # By position, since y may have the name of an input; unless a column has that as its name.
        options["target"] = ",".join(
            name if str(place) in table.names else str(place)
            for place, name in enumerate(table.names[inputs:], inputs + 1)
        )
    if table.categorical and options.get("categorical") is None:
        options["categorical"] = table.categorical
    options.update(table.read_options())
    return table


def renamed(text: str, names: Mapping[str, str]) -> str:
    """With what each file in memory stands for, in place of its path."""
    return re.sub(r"/proc/\d+/fd/\d+", lambda path: names.get(path[0], path[0]), text)


@contextlib.contextmanager
def errors_naming(names: Mapping[str, str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (renamed(str(error), names),)
        raise
