"""Times brood and its peers in turns, and prints a Markdown table. See scripts/compare_peers."""

import argparse
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from driver import CORES
from workloads import ROOT, WORKLOADS, Brood, BroodOnCartPole, DenseBrood, Workload, output_of

HERE = Path(__file__).resolve().parent
DRIVERS = {
    "evosax": "run_jax.py",
    "EvoTorch": "run_torch.py",
    "PyGAD": "run_pygad.py",
    "DEAP": "run_deap.py",
    "pagmo": "run_pagmo.cpp",
    "JAX": "run_jax.py",
    "PyTorch": "run_torch.py",
    "FANN": "run_fann.cpp",
}
LIBRARIES = {
    "run_pagmo.cpp": ["-lpagmo", "-lboost_serialization", "-ltbb", "-pthread"],
    "run_fann.cpp": ["-lfloatfann"],
    "count_steps.cpp": [
        f"-I{ROOT}/framework",
        f"-L{ROOT}/build/lib",
        f"-Wl,-rpath,{ROOT}/build/lib",
        "-lbrood",
    ],
}
BEST_FORM = {
    "XLA_FLAGS": "--xla_cpu_prefer_vector_width=512",
    "JAX_PLATFORMS": "cpu",
    # Without these, glibc hands every large temporary back to the system.
    "MALLOC_MMAP_THRESHOLD_": str(2**31 - 1),
    "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1),
    "OPENBLAS_NUM_THREADS": "1",
}
DENSE = "dense"
PEAK = "peak"
PEAK_WORKLOADS = ("digits", "wide")

# Every round's rate, by contender.
Rates = dict[str, list[float]]


def compiled(source: str) -> Path:
    program = ROOT / "build/peer_drivers" / Path(source).stem
    needs = [HERE / source, HERE / "driver.hpp"]
    if "-lbrood" in LIBRARIES[source]:
        needs.append(ROOT / "build/lib/libbrood.so")
    if not program.exists() or any(n.stat().st_mtime > program.stat().st_mtime for n in needs):
        program.parent.mkdir(exist_ok=True)
        flags = "-std=c++20 -O3 -march=native -mprefer-vector-width=512 -DNDEBUG".split()
        if os.uname().machine != "x86_64":
            flags.remove("-mprefer-vector-width=512")
        flags += shlex.split(output_of(["pkg-config", "--cflags", "eigen3"]))
        output_of(["c++", *flags, HERE / source, "-o", program, *LIBRARIES[source]])
    return program


class Peer:
    """A driver that has warmed up and shown that it computes brood's loss, and now waits."""

    def __init__(self, name: str, brood: Brood, stack: ExitStack) -> None:
        self.name = name
        source = DRIVERS[name]
        program = [sys.executable, "-B", HERE / source] if source.endswith(".py") else None
        self.process = stack.enter_context(
            subprocess.Popen(
                [*map(str, program or [compiled(source)]), str(brood.case), str(CORES)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                bufsize=1,
                env=os.environ | BEST_FORM,
            )
        )
        loss = self.answer()["loss"]
        print(f"  {name}: loss {loss:.7g}, against brood's {brood.loss:.7g}", file=sys.stderr)
        if not math.isclose(loss, brood.loss, rel_tol=1e-3):
            raise SystemExit(f"{name} does not compute brood's loss on {brood.work.title}")

    def answer(self) -> dict[str, float]:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise SystemExit(f"the driver of {self.name} ended early")

    def rate(self, seconds: float) -> float:
        print(seconds, file=self.process.stdin)
        return self.answer()["rate"]


class Peak:
    """Multiply-adds per second, with one copy of the benchmark on each core."""

    def rate(self, _seconds: float) -> float:
        options = ["--benchmark_filter=multiply_add_peak", "--benchmark_format=json"]
        command = [str(ROOT / "build/bin/brood_bench"), *options]
        copies = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(CORES)]
        results = [json.loads(copy.communicate()[0])["benchmarks"][0] for copy in copies]
        return sum(result["items_per_second"] for result in results)


def measure(name: str, options: argparse.Namespace) -> Rates:
    work = WORKLOADS[name]
    print(work.title, file=sys.stderr)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        brood = (
            BroodOnCartPole(work, folder, compiled("count_steps.cpp"))
            if work.kind == "cartpole"
            else Brood(work, folder)
        )
        contenders: dict[str, Brood | DenseBrood | Peer | Peak] = {"brood": brood}
        if work.kind == "ga":
            contenders[DENSE] = DenseBrood(brood)
        if name in PEAK_WORKLOADS:
            contenders[PEAK] = Peak()
        contenders |= {n: Peer(n, brood, stack) for n in work.peers if n in options.peers}
        rates: Rates = {who: [] for who in contenders}
        for _ in range(options.rounds):
            for who, contender in contenders.items():
                rates[who].append(contender.rate(options.seconds))
    return rates


def figure(work: Workload, rates: list[float]) -> str:
    rate = statistics.median(rates)
    if work.unit == "seconds":
        return f"{1 / rate:.3g}" if rate > 0 else "unsolved"
    return f"{float(f'{rate:.3g}'):,.0f}"


def ratio(ours: list[float], theirs: list[float], spelling: str) -> str:
    """The median of the rounds' own ratios, and their range."""
    ratios = sorted(a / b for a, b in zip(ours, theirs, strict=True))
    return f"{spelling} ({spelling} to {spelling})".format(
        statistics.median(ratios), ratios[0], ratios[-1]
    )


def table_rows(work: Workload, rates: Rates) -> list[list[str]]:
    rows = []
    ours = rates["brood"]
    others = set(rates) - {"brood", DENSE, PEAK}
    peers = sorted(others, key=lambda who: -statistics.median(rates[who]))
    cells = [f"{who} {figure(work, rates[who])}" for who in peers] or [""]
    lead = ratio(ours, rates[peers[0]], "{:.1f}x") if peers else ""
    rows.append([work.title, work.unit, figure(work, ours), cells[0], lead, "; ".join(cells[1:])])
    if DENSE in rates:
        ours = rates[DENSE]
        lead = ratio(ours, rates[peers[0]], "{:.1f}x") if peers else ""
        rows.append(["with dense children", work.unit, figure(work, ours), cells[0], lead, ""])
    if PEAK in rates:
        useful = [rate * work.multiply_adds() * 2e-9 for rate in ours]
        peak = [rate * 2e-9 for rate in rates[PEAK]]
        against = f"the multiply-add peak {figure(work, peak)}"
        share = ratio(useful, peak, "{:.0%}")
        rows.append(["with dense children", "GFLOP/s", figure(work, useful), against, share, ""])
    return rows


def setting(options: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as folder:
        machine = Brood(WORKLOADS["table"], Path(folder)).train("--evaluations", "1")["environment"]
    packages = ("evosax", "jax", "evotorch", "torch", "pygad", "deap", "numpy")
    return (
        f"brood {machine['version']} on {CORES} cores of {machine['cpu']} ({machine['simd']}); "
        f"medians of {options.rounds} rounds; {', '.join(f'{p} {version(p)}' for p in packages)}."
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/compare_peers [--environment DIR]")
    for option, names in (("--workloads", list(WORKLOADS)), ("--peers", list(DRIVERS))):
        listed = " ".join(names)
        parser.add_argument(
            option, nargs="*", choices=names, default=names, metavar="NAME", help=f"of: {listed}"
        )
    parser.add_argument("--rounds", type=int, default=3, help="turns for each contender (3)")
    parser.add_argument("--seconds", type=float, default=1, help="the length of a turn (1)")
    options = parser.parse_args()
    if options.rounds < 1 or not options.seconds > 0:
        parser.error("--rounds and --seconds must be positive")
    return options


def main() -> None:
    options = parse_options()
    rows = [["Work", "Unit", "brood", "Against", "Ratio (range)", "Other peers"], ["---"] * 6]
    for name in options.workloads:
        rows += table_rows(WORKLOADS[name], measure(name, options))
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))
    print(f"\n{setting(options)}")


if __name__ == "__main__":
    main()
