"""Sweeps."""

import contextlib
import operator
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, overload

from brood import _core
from brood._errors import InputError, warn
from brood._options import Options, PathLike, Plugins, listed
from brood._progress import Bar
from brood._results import Results
from brood._tables import is_path, labelled_table

Experiment = PathLike | Mapping[str, Any]

#: What an experiment that is a dict is called in its folder of results.
_FILE_OF_DICT = "experiment.toml"


class Sweep(Results):
    """The results of a sweep, with what this call did. It prints as the ranking."""

    def __init__(self, outcome: dict[str, Any]) -> None:
        super().__init__(outcome["out"])
        self.ran: int = outcome["ran"]
        self.reused: int = outcome["reused"]
        self.failed: int = outcome["failed"]
        self.missing: int = outcome["missing"]  #: Of the whole study, such as other shards'.
        self.errors: dict[str, int] = outcome["errors"]  #: How many trials failed for each reason.
        #: Each method's best configuration on each problem, with the command that runs it.
        self.winners: list[dict[str, Any]] = outcome["winners"]
        #: False in an MPI rank other than 0, which has no results.
        self.leader: bool = outcome["leader"]
        self._summary: str = outcome["summary"]

    def __repr__(self) -> str:
        return self._summary.rstrip()


@dataclass(frozen=True, repr=False)
class Forecast:
    """What a sweep would do. It prints as `brood sweep --dry-run` does."""

    estimates: dict[str, Any]  #: The counts, the time, the memory and the disk space.
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()


def _store_tables(problem: dict[str, Any], folder: Path) -> None:
    """Tables that are in memory become files, which workers and later sweeps can read."""
    target = problem.get("target")
    for key in ("data", "test_data"):
        data = problem.get(key)
        if data is None or all(map(is_path, data if isinstance(data, list) else [data])):
            continue
        file = labelled_table(data, problem if key == "data" else {"target": target}).file()
        content = Path(file.path()).read_bytes()
        path = folder / "data" / _core.hash_bytes(content) / f"{key}.csv"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            _core.write_file(path, content)
        problem[key] = path


@contextlib.contextmanager
def _prepared(
    experiment: Experiment, plugins: Plugins, folder: Path
) -> Iterator[tuple[_core.Registry, str, str]]:
    """The registry, the experiment's path and, if it is a dict, its TOML."""
    options = Options(plugins, "workers")
    if not isinstance(experiment, Mapping):
        yield options.registry, os.fspath(experiment), ""
        return

    import tomli_w

    study = dict(experiment)
    own_plugins = listed(study.pop("plugins", None))
    study["plugins"] = [plugin for plugin in own_plugins if is_path(plugin)] or None
    for plugin in own_plugins:
        if not is_path(plugin):
            options.add(plugin)
    for key in study.keys() & {"problem", "trainer"}:
        sections = listed(study[key])
        study[key] = [dict(one) if isinstance(one, Mapping) else {"name": one} for one in sections]
    for problem in study.get("problem", []):
        _store_tables(problem, folder)
    try:
        text = tomli_w.dumps(options.plain(study)) + "\n"
    except TypeError as error:
        raise InputError(f"the experiment: {error}") from None

    def quote_line(place: re.Match[str]) -> str:
        line = text.split("\n")[int(place[1]) - 1].strip()
        return f"the experiment, at `{line[:80]}`:" if line else "the experiment:"

    try:
        yield options.registry, _FILE_OF_DICT, text
    except InputError as error:
        error.args = (re.sub(rf"^{_FILE_OF_DICT}:(\d+):", quote_line, str(error)),)
        raise


@overload
def sweep(
    experiment: Experiment, out: PathLike | None = None, *, dry_run: Literal[True], **options: Any
) -> Forecast: ...
@overload
def sweep(
    experiment: Experiment,
    out: PathLike | None = None,
    *,
    dry_run: Literal[False] = False,
    plugins: Plugins = None,
    threads: int | None = None,
    shard: str | tuple[int, int] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep: ...
def sweep(
    experiment: Experiment,
    out: PathLike | None = None,
    *,
    dry_run: bool = False,
    plugins: Plugins = None,
    threads: int | None = None,
    shard: str | tuple[int, int] | None = None,
    retry_failed: bool = False,
    keep_models: bool = False,
    keep_states: bool = False,
    checkpoint_seconds: float = 60,
    stall_seconds: float | None = None,
    simd: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep | Forecast:
    """Runs those of an experiment's trials that `out` has no record of, as `brood sweep` does.

        results = brood.sweep(
            {"seeds": 10, "problem": ["sine"], "trainer": {"mutation": [heavy_tail, "gaussian"]}},
            out="results",
        )
        results.to_frame(); results.report("report")

    A trial that fails is recorded, with a warning here. After Ctrl-C, the same call continues.

    Args:
        experiment: A TOML file, or a dict of the same shape. In a dict, a component may be a
            decorated function, and `data` may be `(X, y)` or a DataFrame.
        out: The folder of results; by default one under results/.
        dry_run: Only checks the experiment, and returns estimates of what it would take.
        plugins: Files and decorated functions that the experiment gives by name.
        shard: Runs only part I of N, as "I/N" or (I, N), counting from 0.
        progress: Whether to show a bar. By default it shows in a terminal or a notebook.
    """
    if out is not None and not os.fspath(out):
        raise InputError("out needs the name of a folder")
    plugins = listed(plugins) + listed(options.pop("plugin", None))
    for key in options:
        raise TypeError(f"sweep() got an unexpected keyword argument {key!r}")
    if simd is not None:
        _core.use_simd(simd)
    settings = {
        "out": None if out is None else os.fspath(out),
        "threads": None if threads is None else operator.index(threads),
        "shard": None if shard is None else "/".join(map(str, listed(shard))),
        "retry_failed": bool(retry_failed),
        "keep_models": bool(keep_models),
        "keep_states": bool(keep_states),
        "checkpoint_seconds": float(checkpoint_seconds),
        "stall_seconds": None if stall_seconds is None else float(stall_seconds),
    }
    how = {key: value for key, value in settings.items() if value is not None}
    if dry_run:
        with (
            tempfile.TemporaryDirectory() as scratch,
            _prepared(experiment, plugins, Path(scratch)) as (registry, path, text),
        ):
            return Forecast(*_core.forecast(registry, path, how | {"text": text}))

    folder = Path("results" if out is None else out)
    with _prepared(experiment, plugins, folder) as (registry, path, text), Bar(progress) as bar:

        def tick(fraction: float, done: int, total: int, failed: int) -> None:
            bar.show(fraction, f"{done} of {total} trials" + f" ({failed} failed)" * (failed > 0))

        outcome = _core.sweep(registry, path, how | {"text": text}, tick, bar.write)
    if outcome["interrupted"]:  # The signal reached the workers alone.
        raise KeyboardInterrupt
    if outcome["warnings"]:
        warn(outcome["warnings"])
    return Sweep(outcome)
