"""Prints Markdown tables of the GA's speed on many shapes. See scripts/time_shapes."""

import argparse
import json
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from shape import CORES, SHAPES, Shape, benchmark, plugin_options, rate_of

RATIOS = ("train", "plugins", "AVX2", f"train, {CORES} cores", f"sweep, {CORES} cores")


def one_round(shape: Shape, folder: Path, seconds: float) -> dict[str, float]:
    def train(*options: str) -> tuple[dict, float]:
        process = shape.train(folder, "--seconds", str(seconds), *options)
        record = json.loads(process.output)
        return record, process.seconds - record["seconds"]

    alone, outside = train("--threads", "1")
    simd = alone["environment"]["simd"]
    library = benchmark(f"shapes/ga/{simd}/{shape.name}", folder)["evaluations"]
    dense = benchmark(f"shapes/dense/{shape.name}", folder)["evaluations"]
    peak = benchmark("multiply_add_peak", folder)["items_per_second"]
    with tempfile.TemporaryDirectory() as out:
        process, trials = shape.sweep(folder, seconds, Path(out))
    rates = [
        rate_of(alone),
        rate_of(train("--threads", "1", *plugin_options(folder))[0]),
        rate_of(train("--threads", "1", "--simd", "avx2")[0]) if simd.startswith("avx") else 0,
        rate_of(train()[0]),
        sum(map(rate_of, trials)),
    ]
    return {name: rate / library for name, rate in zip(RATIOS, rates, strict=True)} | {
        "calls": library * shape.rows / shape.batch,
        "dense calls": dense * shape.rows / shape.batch,
        "share": dense * shape.multiply_adds() / peak,
        "outside train": outside,
        "outside sweep": process.seconds - max(trial["seconds"] for trial in trials),
    }


def interface_rows(options: argparse.Namespace, folder: Path) -> list[list[str]]:
    speeds = ["Dense, networks/s", "Of the peak", "Default, networks/s"]
    rows = [["Shape", *speeds, *RATIOS, "Outside training, s"]]
    for name in options.shapes:
        print(name, file=sys.stderr)
        rounds = [one_round(SHAPES[name], folder, options.seconds) for _ in range(options.rounds)]
        median = {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}
        dense, calls = (float(f"{median[key]:.2g}") for key in ("dense calls", "calls"))
        cells = [f"`{name}`", f"{dense:,.0f}", f"{median['share']:.0%}", f"{calls:,.0f}"]
        cells += [f"{median[key]:.2f}" if median[key] > 0 else "" for key in RATIOS]
        rows.append([*cells, f"{median['outside train']:.2f}; {median['outside sweep']:.2f}"])
    return rows


def growth_rows(options: argparse.Namespace, folder: Path) -> list[list[str]]:
    """Whole processes, reading included. The middle size is `base`."""
    base = Shape("", 50_000, 30, [32], 2, "relu", 16, 50_000)
    small = replace(SHAPES["table"], population=5000)
    series = {
        "Rows": [(n, replace(base, rows=n, batch=n), 10) for n in (5000, 50_000, 500_000)],
        "Population": [(n, replace(small, population=n), 20) for n in (1000, 10_000, 100_000)],
        "Generations": [(n, SHAPES["population_8"], n) for n in (10_000, 100_000, 1_000_000)],
    }
    rows = [["What grows", "Sizes", "Seconds", "Growth", "Peak memory, MB"]]
    for name, steps in series.items():
        print(name, file=sys.stderr)
        runs = [
            [shape.train(folder, "--generations", str(generations)) for _ in range(options.rounds)]
            for _, shape, generations in steps
        ]
        seconds = [statistics.median(process.seconds for process in each) for each in runs]
        cells = [
            [f"{size:,}" for size, _, _ in steps],
            [f"{each:.2g}" for each in seconds],
            [f"{after / before:.1f}x" for before, after in zip(seconds, seconds[1:], strict=False)],
            [f"{each[0].megabytes:.0f}" for each in runs],
        ]
        rows.append([name, *("; ".join(cell) for cell in cells)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser("scripts/time_shapes")
    tables = {"interfaces": interface_rows, "growth": growth_rows}
    for option, names in (("--tables", list(tables)), ("--shapes", list(SHAPES))):
        listed = " ".join(names)
        parser.add_argument(
            option, nargs="*", choices=names, default=names, metavar="NAME", help=f"of: {listed}"
        )
    parser.add_argument("--rounds", type=int, default=3, help="runs behind each median (3)")
    parser.add_argument("--seconds", type=float, default=0.5, help="the length of a run (0.5)")
    options = parser.parse_args()
    if options.rounds < 1 or not options.seconds > 0:
        parser.error("--rounds and --seconds must be positive")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.tables:
            header, *rows = tables[name](options, Path(folder))
            for row in [header, ["---"] * len(header), *rows]:
                print(f"| {' | '.join(row)} |")
            print()


if __name__ == "__main__":
    main()
