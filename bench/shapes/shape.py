"""A shape of work, and one timed run of it through each interface."""

import json
import os
import random
import subprocess
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
DEFAULT_OPERATORS = {
    "selection": "log_rank",
    "crossover": "centroid",
    "mutation": "low_rank",
    "elitism": "best",
}


@dataclass(frozen=True)
class Process:
    output: str
    seconds: float
    megabytes: float


def run(program: str, arguments: list[str], folder: Path) -> Process:
    with open(folder / "errors.txt", "w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            [str(ROOT / "build/bin" / program), *arguments],
            cwd=folder,
            env=os.environ | {"XDG_CACHE_HOME": str(folder)},
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            raise SystemExit(f"{program} {' '.join(arguments)} failed:\n{errors.read()}")
    return Process(output, time.perf_counter() - started, usage.ru_maxrss / 1024)


def benchmark(name: str, folder: Path) -> dict:
    options = [f"--benchmark_filter=^{name}($|/)", "--benchmark_format=json"]
    return json.loads(run("brood_bench", options, folder).output)["benchmarks"][0]


def rate_of(record: dict) -> float:
    return record["evaluations"] / record["seconds"]


@dataclass(frozen=True)
class Shape:
    name: str
    rows: int
    inputs: int
    hidden: list[int]
    classes: int  # 1 for regression
    activation: str
    population: int
    batch: int

    def multiply_adds(self) -> int:
        """In one evaluation of a dense child, without biases, activations or the loss."""
        widths = [self.inputs, *self.hidden, self.classes]
        return self.rows * sum(inputs * neurons for inputs, neurons in pairwise(widths))

    def table(self, folder: Path) -> dict:
        """Writes random rows, since the time does not depend on the values."""
        path = folder / f"{self.rows}x{self.inputs}x{self.classes}.csv"
        if not path.exists():
            draws = random.Random(1)
            numbers = [f"{draws.gauss(0, 1):.4f}" for _ in range(10_000)]
            with path.open("w") as file:
                for row in range(self.rows):
                    target = row % self.classes if self.classes > 1 else draws.choice(numbers)
                    print(*draws.choices(numbers, k=self.inputs), target, sep=",", file=file)
        task = "classification" if self.classes > 1 else "regression"
        network = {"hidden": self.hidden, "activation": self.activation}
        return {"data": path.name, "task": task, "split": [100, 0, 0]} | network

    def train(self, folder: Path, *options: str) -> Process:
        arguments = ["--trainer", f"ga:population={self.population},batch={self.batch}"]
        for key, value in self.table(folder).items():
            arguments += [f"--{key}", ",".join(map(str, value)) if type(value) is list else value]
        return run("brood", ["train", "--json", *arguments, *options], folder)

    def sweep(self, folder: Path, seconds: float, out: Path) -> tuple[Process, list[dict]]:
        """One trial for each core."""
        lines = [f"seeds = {CORES}", f"budget = {{ seconds = {seconds} }}", "[[problem]]"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in self.table(folder).items()]
        lines += ["[[trainer]]", f"population = {self.population}", f"batch = {self.batch}"]
        (folder / "study.toml").write_text("\n".join(lines))
        process = run("brood", ["sweep", "study.toml", "--out", str(out)], folder)
        records = run("brood", ["results", str(out), "--format", "jsonl"], folder).output
        return process, [json.loads(line) for line in records.splitlines()]


def plugin_options(folder: Path) -> list[str]:
    """Copies of the default operators, to be loaded as a user's would be."""
    options = []
    for kind, name in DEFAULT_OPERATORS.items():
        source = (ROOT / f"framework/brood/operators/{kind}/{name}.cpp").read_text()
        (folder / f"{name}.cpp").write_text(source.replace(f'("{name}"', f'("my_{name}"'))
        options += ["--plugin", f"{name}.cpp", f"--{kind}", f"my_{name}"]
    return options


SHAPES = {
    entry["name"]: Shape(**entry)
    for entry in json.loads(Path(__file__).with_name("shapes.json").read_text())
}
