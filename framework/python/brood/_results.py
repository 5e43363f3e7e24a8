"""The stored results of sweeps, and their reports."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brood import _core
from brood._components import Component
from brood._errors import InputError
from brood._options import PathLike, listed

if TYPE_CHECKING:
    import pandas

_INFINITIES = {"Infinity": math.inf, "-Infinity": -math.inf}


@dataclass(frozen=True, repr=False)
class Report:
    """A report that has been written. `print(report)` gives its findings."""

    page: Path  #: index.html. Markdown, LaTeX, figures and CSV lie beside it.
    findings: list[str]
    cautions: list[str]
    moved: list[Path]  #: Where the tables and figures went that you had edited.

    def __fspath__(self) -> str:
        return str(self.page)

    def __repr__(self) -> str:
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        moved = [f"Your edited version is now at {file}" for file in self.moved]
        return "\n\n".join([*self.findings, *cautions, *moved, f"The report is at {self.page}"])


class Results:
    """The trials in one or more folders of results. Each call reads them afresh."""

    def __init__(self, *folders: PathLike) -> None:
        self.folders = [Path(folder).absolute() for folder in folders]

    @property
    def records(self) -> list[dict[str, Any]]:
        """The record of each finished trial, as `brood results` prints them."""
        return _core.records(self.folders)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each trial, with the columns of `brood results --format csv`."""
        import pandas

        columns = dict(_core.results_table(self.folders))
        for name, values in columns.items():
            if name.startswith(("train.", "validation.", "test.")):
                columns[name] = [_INFINITIES.get(value, value) for value in values]
        columns["solved_at"] = pandas.Series(columns["solved_at"], dtype=float)
        return pandas.DataFrame(columns)

    def status(self) -> dict[str, Any]:
        """The counts of `brood status --json`."""
        return _core.status(self.folders)[0]

    def report(self, out: PathLike = "report", *, focus: Any = None) -> Report:
        """Writes the report of `brood report`.

        `focus` is a method, a label or an operator to test against every other, or a list of them.
        By default it is whatever uses your own code.
        """
        names = [each.name if isinstance(each, Component) else each for each in listed(focus)]
        return Report(*_core.write_report(self.folders, os.fspath(out), names))

    def __repr__(self) -> str:
        return _core.status(self.folders)[1].rstrip()


def load_results(*folders: PathLike) -> Results:
    """The results that sweeps have left in some folders. Shards merge by being listed together."""
    if not folders:
        raise InputError("give at least one folder of results")
    results = Results(*folders)
    results.status()  # Refuses a folder that is missing or damaged.
    return results
