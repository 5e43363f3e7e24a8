"""Listing, starting and checking components."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from brood import _core
from brood._components import Component
from brood._options import Options, PathLike, Plugins


def components(kind: str | None = None, *, plugins: Plugins = None) -> list[dict[str, Any]]:
    """Every component, or those of one kind, with their settings: `brood list --json`."""
    return Options(plugins, "here").registry.listing(kind or "")


def new(
    kind: str,
    name: str,
    out: PathLike | None = None,
    *,
    language: Literal["python", "c++"] = "python",
) -> tuple[Path, Path]:
    """Writes a working plugin and an experiment for it, as `brood new` does, and returns both."""
    extension = {"python": ".py", "c++": ".cpp"}[language]
    return _core.write_scaffold(kind, name, name if out is None else out, extension)


class Finding(NamedTuple):
    component: str
    rule: str
    kept: bool
    detail: str


@dataclass(frozen=True, repr=False)
class CheckReport:
    """What `brood.check` found. It is true if every rule is kept."""

    findings: list[Finding]

    def __bool__(self) -> bool:
        return all(finding.kept for finding in self.findings)

    def __repr__(self) -> str:
        return "\n".join(
            f"{'ok' if kept else 'FAIL':<6}{component}: {rule}" + f": {detail}" * bool(detail)
            for component, rule, kept, detail in self.findings
        )


def check(subject: Component | PathLike, *, plugins: Plugins = None) -> CheckReport:
    """Tests the contract that repeatable results rest on, as `brood check` does.

    `subject` is a decorated function, a plugin's file, or the name of a component.
    """
    options = Options(plugins, "workers")
    if isinstance(subject, Component):
        words = [subject.kind, options.name_of(subject, subject.kind)]
    else:
        words = [os.fspath(subject)]
    return CheckReport([Finding(*found) for found in _core.check(options.registry, words)])
