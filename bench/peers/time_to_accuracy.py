"""Seconds to a test accuracy on Fashion-MNIST, for brood's default GA and two contenders in JAX.

Give it the folder that `scripts/export_data fashion` wrote, and the Python that
scripts/compare_peers installed. Reading, compiling and scoring the test rows are not timed.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from compare import BEST_FORM
from driver import CORES, Array
from workloads import ROOT, output_of

# Seconds, by the accuracy that was reached.
Times = dict[float, float]
TARGETS = (0.84, 0.85, 0.86)


def train(folder: Path, *options: str | Path) -> tuple[dict, float]:
    """The record, and the whole process's seconds."""
    files = ["--data", folder / "fashion-train.csv", "--test-data", folder / "fashion-test.csv"]
    command: list[str | Path] = [ROOT / "build/bin/brood", "train", "--json"]
    started = time.perf_counter()
    record = json.loads(output_of([*command, *map(str, files), *options]))
    return record, time.perf_counter() - started


def whitening_seconds(folder: Path) -> float:
    def least(whiten: str) -> float:
        return min(train(folder, "--whiten", whiten, "--evaluations", "1")[1] for _ in range(3))

    return least("yes") - least("no")


def time_brood(folder: Path, seed: int, set_up: float) -> Times:
    """One run is continued to ever larger budgets, which gives the bits of a run of each length."""
    times: Times = {}
    with tempfile.TemporaryDirectory() as scratch:
        for budget in np.geomspace(500, 32_000, 19).round():
            options = ["--evaluations", str(budget), "--seed", str(seed)]
            record = train(folder, *options, "--checkpoint", Path(scratch, "state"))[0]
            for target in TARGETS:
                if record["test"]["accuracy"] >= target:
                    times.setdefault(target, set_up + record["seconds"])
            if len(times) == len(TARGETS):
                break
    return times


def encoded(table: Array, encoding: dict) -> tuple[Array, Array]:
    """brood's inputs and a 1 for the bias, and the labels."""
    columns = encoding["inputs"]
    rows = table[:, [column["position"] - 1 for column in columns]]
    rows = (rows - [c["center"] for c in columns]) / [c["scale"] for c in columns]
    axes, factors, rest = (np.array(encoding["whitening"][k]) for k in ("axes", "factors", "rest"))
    rows = rest * rows + rows @ axes.T * (factors - rest) @ axes
    return np.column_stack([rows, np.ones(len(rows))]).astype("f"), table[:, -1].astype("i")


def time_peer(models: Iterator[Array], test: tuple, last: float, most: float) -> Times:
    from accuracy_jax import logits_of

    times: Times = {}
    seconds = 0.0
    next(models)
    while last not in times and seconds < most:
        started = time.perf_counter()
        model = next(models)
        seconds += time.perf_counter() - started
        accuracy = (np.array(logits_of(model, test[0].T)).argmax(0) == test[1]).mean()
        times = {target: seconds for target in TARGETS if accuracy >= target} | times
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=200, help="the most for a peer's run")
    options = parser.parse_args()
    os.environ.update(BEST_FORM)
    os.environ["XLA_FLAGS"] += f" --xla_force_host_platform_device_count={CORES}"
    from accuracy_jax import low_rank, open_es

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.json")
        trainer = train(options.folder, "--evaluations", "1", "--out", path)[0]["config"]["trainer"]
        encoding = json.loads(path.read_text())["encoding"]
    tables = [
        np.loadtxt(options.folder / f"fashion-{part}.csv", "f", delimiter=",", skiprows=1)
        for part in ("train", "test")
    ]
    # The peers get brood's whitened inputs for free, and its validation rows to train on.
    training, test = (encoded(table, encoding) for table in tables)
    set_up = whitening_seconds(options.folder)
    print(f"whitening takes {set_up:.2f} s, which brood's times include", file=sys.stderr)

    results: dict[str, list[Times]] = {}
    for seed in options.seeds:
        turn = {
            "brood": time_brood(options.folder, seed, set_up),
            "The same method in JAX": time_peer(
                low_rank(*training, seed, trainer), test, TARGETS[-1], options.seconds
            ),
            "evosax's OpenAI-ES": time_peer(
                open_es(*training, seed), test, TARGETS[0], options.seconds
            ),
        }
        print(seed, turn, file=sys.stderr)
        for name, times in turn.items():
            results.setdefault(name, []).append(times)

    print("| Seconds to |", " | ".join(f"{target:.0%}" for target in TARGETS), "|")
    print("|---|" + "--:|" * len(TARGETS))
    for name, runs in results.items():
        medians = (statistics.median(run.get(t, np.inf) for run in runs) for t in TARGETS)
        print(f"| {name} |", " | ".join(f"{m:.3g}" if m < np.inf else "" for m in medians), "|")


if __name__ == "__main__":
    main()
