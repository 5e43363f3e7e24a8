"""The workloads, and brood's side of each, which goes through the `brood train` command."""

import json
import statistics
import subprocess
import time
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import numpy as np
from driver import Array

ROOT = Path(__file__).resolve().parents[2]
GA_PEERS = ("evosax", "EvoTorch", "PyGAD", "DEAP", "pagmo")
TRAINERS = {
    "ga": "ga:batch=all",
    "cartpole": "ga:batch=all",
    "sgd": "sgd:batch=1,learning_rate=0.01,momentum=0.1,l2=0,dropout=0",
    "adam": "adam:batch=32,learning_rate=0.001,l2=0,dropout=0",
    "solve": "ga",
}
# For evosax's SimpleGA on the multiplication table, from a small search with the population.
TUNED = {"sigma": 0.002, "elite_ratio": 2 / 64, "crossover": 0.5}
MOST_EVALUATIONS = 2_000_000


@dataclass(frozen=True)
class Workload:
    title: str
    unit: str
    kind: str
    widths: tuple[int, ...]
    activation: str
    rows: int  # or episodes
    peers: tuple[str, ...]
    population: int = 0

    def multiply_adds(self) -> int:
        """In one evaluation of a dense child, without biases, activations or the loss."""
        return self.rows * sum(inputs * neurons for inputs, neurons in pairwise(self.widths))


TABLE, DEEP, DIGITS, WIDE = (2, 16, 16, 1), (2, 24, 24, 24, 1), (64, 32, 10), (784, 128, 10)
EVALUATIONS, ROWS = "evaluations/s", "rows/s"
ADAM_PEERS = ("JAX", "PyTorch")
WORKLOADS = {
    "table": Workload("GA on table", EVALUATIONS, "ga", TABLE, "tanh", 81, GA_PEERS, 1024),
    "deep": Workload("GA on deep", EVALUATIONS, "ga", DEEP, "sigmoid", 81, GA_PEERS, 1024),
    "digits": Workload("GA on digits", EVALUATIONS, "ga", DIGITS, "relu", 1797, GA_PEERS, 256),
    "wide": Workload("GA on wide", EVALUATIONS, "ga", WIDE, "relu", 256, GA_PEERS, 128),
    "solve": Workload("Start to 81 of 81", "seconds", "solve", TABLE, "tanh", 81, ("evosax",), 64),
    "cartpole": Workload(
        "CartPole", "steps/s", "cartpole", (4, 16, 2), "tanh", 16, ("evosax",), 256
    ),
    "sgd-table": Workload("Online SGD on table", ROWS, "sgd", TABLE, "tanh", 81, ("FANN",)),
    "sgd-digits": Workload("Online SGD on digits", ROWS, "sgd", DIGITS, "tanh", 1797, ("FANN",)),
    "adam-digits": Workload("Adam on digits", ROWS, "adam", DIGITS, "relu", 1797, ADAM_PEERS),
    "adam-wide": Workload("Adam on wide", ROWS, "adam", WIDE, "relu", 256, ADAM_PEERS),
}


def multiplication_table() -> tuple[Array, Array]:
    factors = np.array([(a, b) for a in range(1, 10) for b in range(1, 10)])
    return (factors - 1) / 8, 0.095 + 0.81 / 80 * (factors.prod(axis=1) - 1)


def clusters(rows: int, inputs: int, classes: int) -> tuple[Array, Array]:
    """Classes that overlap, so that training goes on having something to learn."""
    random = np.random.default_rng(1)
    labels = np.arange(rows) % classes
    centres = random.normal(0, 2 / np.sqrt(inputs), (classes, inputs))
    return (centres[labels] + random.normal(size=(rows, inputs))).round(4), labels


def output_of(command: list[str | Path], folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


class Brood:
    """Making one writes the case for the peers: its data, and the weights of a short run."""

    def __init__(self, work: Workload, folder: Path) -> None:
        self.work = work
        self.folder = folder
        self.case = folder / "case.json"
        self.seeds = count(1)
        self.options = ["--trainer", TRAINERS[work.kind], "--activation", work.activation]
        self.options += ["--hidden", ",".join(map(str, work.widths[1:-1]))]
        if work.kind in ("ga", "cartpole"):
            self.options += ["--population", str(work.population)]

        inputs, targets = self.choose_problem()
        self.loss = self.train("--evaluations", "600", "--out", "model.json")["train"]["loss"]
        model = json.loads((folder / "model.json").read_text())
        if "--data" in self.options:
            columns = model["encoding"]["inputs"]
            inputs = (inputs - [c["center"] for c in columns]) / [c["scale"] for c in columns]
        case = vars(work) | {
            "weights": [weight for layer in model["layers"] for weight in layer["weights"]],
            "inputs": inputs.ravel().tolist(),
            "targets": targets.tolist(),
            "tuned": TUNED,
            "most_evaluations": MOST_EVALUATIONS,
        }
        self.case.write_text(json.dumps(case))

    def choose_problem(self) -> tuple[Array, Array]:
        work = self.work
        if work.kind == "cartpole":
            self.options += ["--problem", f"cartpole:episodes={work.rows}"]
            return np.random.default_rng(1).uniform(-0.05, 0.05, (work.rows, 4)), np.zeros(0)
        if work.widths[-1] == 1:
            self.options += ["--problem", "multiplication"]
            return multiplication_table()
        inputs, labels = clusters(work.rows, work.widths[0], work.widths[-1])
        np.savetxt(self.folder / "data.csv", np.column_stack([inputs, labels]), "%g", ",")
        self.options += ["--data", "data.csv", "--task", "classification", "--split", "100,0,0"]
        return inputs, labels

    def train(self, *options: str) -> dict:
        arguments = ["train", "--json", *self.options, *options]
        return json.loads(output_of([ROOT / "build/bin/brood", *arguments], self.folder))

    def rate(self, seconds: float, *options: str) -> float:
        if self.work.kind == "solve":
            return 1 / statistics.median(self.seconds_to_solve() for _ in range(9))
        record = self.train("--seconds", str(seconds), *options)
        # A pass with gradients over the rows counts as three evaluations.
        units = 1 if self.work.kind == "ga" else self.work.rows / 3
        return record["evaluations"] * units / record["seconds"]

    def seconds_to_solve(self) -> float:
        budget = ["--stop-when-solved", "--evaluations", str(MOST_EVALUATIONS)]
        started = time.perf_counter()
        record = self.train(*budget, "--seed", str(next(self.seeds)))
        return time.perf_counter() - started if record["solved_at"] is not None else float("inf")


@dataclass(frozen=True)
class DenseBrood:
    """The same GA with noise on every gene, whose children are written out as the peers' are."""

    brood: Brood

    def rate(self, seconds: float) -> float:
        return self.brood.rate(seconds, "--mutation", "probing")


class BroodOnCartPole(Brood):
    """A record does not count steps, but a run repeats exactly, so they are counted once."""

    BUDGET = ("--evaluations", "1000000")

    def __init__(self, work: Workload, folder: Path, counter: Path) -> None:
        super().__init__(work, folder)
        record = self.train(*self.BUDGET)
        (folder / "record.json").write_text(json.dumps(record))
        counted = json.loads(output_of([counter, self.case, folder / "record.json"]))
        if counted["fingerprint"] != record["fingerprint"]:
            raise SystemExit("the run whose steps were counted is not the run that is timed")
        self.steps, self.loss = counted["steps"], counted["loss"]

    def rate(self, seconds: float, *options: str) -> float:
        return self.steps / self.train(*self.BUDGET, *options)["seconds"]
