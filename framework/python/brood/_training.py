"""One run."""

import functools
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from brood import _core
from brood._bounds import read_start
from brood._errors import InputError, warn
from brood._model import Model
from brood._options import Options, PathLike, Plugins, Spec, listed
from brood._progress import Bar, Progress, Solution
from brood._tables import errors_naming, is_path, labelled_table, renamed

Callback = Callable[[Progress], object]


class Run:
    """A finished run. `print(run)` gives the summary that `brood train` prints."""

    __module__ = "brood"

    def __init__(self, trained: _core.Trained, record: dict[str, Any]) -> None:
        #: What `brood train --json` prints.
        self.record = record
        #: The model's genes, and its loss on validation data if there is any.
        self.best = Solution(
            trained.genes(), float((record["validation"] or record["train"])["loss"])
        )
        self.evaluations: float = record["evaluations"]
        self._summary = trained.summary()
        self._trained = trained

    @functools.cached_property
    def model(self) -> Model:
        """The model that the run chose."""
        return Model(self._trained.model_text(self.record))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "model": self.model, "_trained": None}

    def __str__(self) -> str:
        return self._summary.rstrip()

    def __repr__(self) -> str:
        config, record = self.record["config"], self.record
        part = "test" if record["test"] else "train"
        scores = ", ".join(
            f"{name} {float(record[part][name]):.4g}"
            for name in ("loss", "accuracy", "r2", "return")
            if record[part].get(name) is not None
        )
        return (
            f"<brood run: {config['trainer']['name']} on {config['problem']['name']}, seed "
            f"{record['seed']}, {self.evaluations:,.0f} evaluations; {part} {scores}>"
        )


def start_file(start: Any, options: Options) -> Any:
    """The value of the option `from`."""
    if start is None or is_path(start):
        return start
    if isinstance(start, Model):
        return options.file_of(start._text, "<start>")
    return options.file_of(_core.vector_model_text(read_start(start).tolist()), "<start>")


def _name_files(given: dict[str, Any], options: Options) -> None:
    """Puts a file in the place of each option that the command line takes as one."""
    if isinstance(given.get("target"), list | tuple):
        given["target"] = ",".join(map(str, given["target"]))
    target = given.get("target")
    tables = [key for key in ("data", "test_data") if given.get(key) is not None]
    if len({is_path(given[key]) for key in tables}) > 1:
        raise InputError("data and test_data must both be paths, or neither")
    for key in (key for key in tables if not is_path(given[key])):
        table = labelled_table(given[key], given if key == "data" else {"target": target})
        given[key] = options.keep(table.file(), f"<{key}>")
    if isinstance(given.get("config"), Mapping):
        given["config"] = options.file_of(json.dumps(given["config"]).encode(), "<config>")
    starts = [
        each for key in ("start", "from_", "from") if (each := given.pop(key, None)) is not None
    ]
    if len(starts) > 1:
        raise InputError("start, from_ and from are one option; give it once")
    given["from"] = start_file(starts[0], options) if starts else None


def _ends_run(callback: Callback, fields: dict[str, Any]) -> bool:
    answer = callback(Progress.of(fields))
    return isinstance(answer, bool | np.bool_) and bool(answer)


def run_with(
    options: Options,
    /,
    *,
    callback: Callback | None = None,
    progress: bool | None = None,
    simd: str | None = None,
    threads: int | None = None,
    out: PathLike | None = None,
    keep_population: bool = False,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = 60,
    **given: Any,
) -> Run:
    how = {
        "threads": None if threads is None else operator.index(threads),
        "out": out,
        "keep_population": bool(keep_population),
        "checkpoint": checkpoint,
        "checkpoint_seconds": float(checkpoint_seconds),
    }
    if simd is not None:
        _core.use_simd(simd)
    data = given.get("data")
    _name_files(given, options)
    names = options.memory_files
    with errors_naming(names), Bar(progress) as bar:
        plain = options.plain(given)
        training = _core.Training(options.registry, plain, options.has_plugins)
        if data is not None:
            description = training.description()
            bar.write(description if is_path(data) else "<data>:" + description.partition(":")[2])
        for warning in training.warnings():
            warn(warning)
        trained = training.run(
            options.plain(how),
            lambda fraction, loss: bar.show(fraction, f"best loss {loss:.6g}"),
            None if callback is None else functools.partial(_ends_run, callback),
            lambda text: warn(renamed(text, names)),
        )
    record = trained.record()
    run = Run(trained, json.loads(renamed(json.dumps(record), names)) if names else record)
    if out is not None:
        run.model.save(out)
    return run


def train(
    problem: Spec | None = None,
    *,
    data: Any = None,
    target: str | int | Sequence[str] | None = None,
    trainer: Spec | None = None,
    preset: str | None = None,
    hidden: int | Sequence[int] | None = None,
    population: int | None = None,
    selection: Spec | None = None,
    crossover: Spec | None = None,
    mutation: Spec | None = None,
    elitism: Spec | None = None,
    evaluations: float | None = None,
    generations: int | None = None,
    epochs: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    start: Model | PathLike | ArrayLike | None = None,
    plugins: Plugins = None,
    callback: Callback | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Run:
    """Trains one network, or searches a plain vector, with the bits of `brood train`.

        run = brood.train(problem="pendulum", evaluations=20_000, seed=1)
        run = brood.train(data=(X, y), trainer="adam:learning_rate=0.005", hidden=[32, 16])

    It takes the options of `brood train --help`, with underscores: `test_data`, `threads`, `out`,
    `config` and so on. None leaves an option at its default. No file is written unless `out` or
    `checkpoint` names one.

    Args:
        problem: This and every other component is "name:key=value", a dict with its "name" beside
            its settings, or a decorated function.
        data: In place of a problem: a path, `(X, y)`, or a DataFrame with its `target`.
        start: The option `--from`: a model, its path, or the genes of a plain vector.
        plugins: Files (.py, .cpp, .so) and decorated functions that other options give by name.
        callback: Called with a `brood.Progress` after each generation. Returning True ends the run.
        progress: Whether to show a bar. By default it shows in a terminal or a notebook.

    Raises:
        InputError: An option or the data is wrong.
        Failure: The run diverged. What your own functions raise reaches you unchanged.
    """
    given = {key: value for key, value in locals().items() if key not in ("plugins", "options")}
    plugins = listed(plugins) + listed(options.pop("plugin", None))
    return run_with(Options(plugins, "ids"), **given, **options)
