"""The speed and the memory of the Python package.

python bench/python/speed.py [ask_and_tell] [train] [operators] [memory]

`ask_and_tell` needs the packages cma, pymoo, pygad and evotorch. Rivals take turns, on one thread
each, and every figure is the median of its rounds.
"""

import json
import logging
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402

import brood  # noqa: E402

GENES, POPULATION, ROUNDS = 100, 128, 5

#: Makes a search, and returns a function that runs one generation and says how many it scored.
Maker = Callable[[], Callable[[], int]]


def sphere(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x)


def of_brood(trainer: str = "ga", dtype: str = "float64") -> Callable[[], int]:
    search = brood.Search(GENES, (-5, 5), trainer=trainer, population=POPULATION, dtype=dtype)

    def generation() -> int:
        genes = search.ask()
        search.tell(sphere(genes))
        return len(genes)

    return generation


def of_pycma() -> Callable[[], int]:
    import cma

    options = {"popsize": POPULATION, "CMA_diagonal": True, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.ones(GENES), 2, options)

    def generation() -> int:
        genes = search.ask()
        search.tell(genes, sphere(np.array(genes)).tolist())
        return len(genes)

    return generation


def of_pymoo() -> Callable[[], int]:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination

    search = GA(pop_size=POPULATION, eliminate_duplicates=False)
    search.setup(Problem(n_var=GENES, xl=-5, xu=5), termination=NoTermination())

    def generation() -> int:
        children = search.ask()
        children.set("F", sphere(children.get("X"))[:, None])
        search.tell(infills=children)
        return len(children)

    return generation


def of_pygad() -> Callable[[], int]:
    """It has no ask and tell, so it runs 20 generations at a time, with vectorised operators."""
    import pygad

    rng = np.random.default_rng(1)

    def cross(parents: np.ndarray, size: tuple[int, int], _: object) -> np.ndarray:
        first, second = parents[rng.integers(len(parents), size=(2, size[0]))]
        return (first + second) / 2

    def generations() -> int:
        pygad.GA(
            num_generations=20,
            num_parents_mating=POPULATION // 4,
            initial_population=first_population,
            fitness_func=lambda _, genes, __: -sphere(genes),
            fitness_batch_size=POPULATION,
            crossover_type=cross,
            mutation_type=lambda genes, _: genes + rng.random(genes.shape) - 0.5,
            keep_elitism=0,
            keep_parents=0,
            suppress_warnings=True,
        ).run()
        return 21 * POPULATION

    first_population = rng.uniform(-5, 5, (POPULATION, GENES))
    return generations


def of_evotorch(kind: str) -> Callable[[], int]:
    from evotorch import Problem
    from evotorch.algorithms import SNES, GeneticAlgorithm
    from evotorch.operators import GaussianMutation, OnePointCrossOver

    problem = Problem(
        "min",
        lambda x: (x * x).sum(1),
        solution_length=GENES,
        initial_bounds=(-5, 5),
        vectorized=True,
    )
    operators = [
        OnePointCrossOver(problem, tournament_size=4),
        GaussianMutation(problem, stdev=0.1),
    ]
    search = (
        SNES(problem, stdev_init=2, popsize=POPULATION)
        if kind == "snes"
        else GeneticAlgorithm(problem, operators=operators, popsize=POPULATION, re_evaluate=False)
    )
    return lambda: search.step() or POPULATION


def of_evotorch_functional(name: str, **settings: Any) -> Callable[[], int]:
    """Its evolution strategies that have ask and tell."""
    import torch
    from evotorch.algorithms import functional

    start, ask, tell = (getattr(functional, name + ending) for ending in ("", "_ask", "_tell"))
    states = [start(center_init=torch.ones(GENES), stdev_init=2, objective_sense="min", **settings)]

    def generation() -> int:
        genes = ask(states[0], popsize=POPULATION)
        states[0] = tell(states[0], genes, (genes * genes).sum(1))
        return len(genes)

    return generation


def evaluations_per_second(make: Maker) -> float:
    """Over the first 200 generations of fresh searches, before any has converged."""
    count, seconds = 0, 0.0
    while seconds < 0.25:
        generation = make()
        generation()
        goal, started = count + 200 * POPULATION, time.perf_counter()
        while count < goal:
            count += generation()
        seconds += time.perf_counter() - started
    return count / seconds


def ask_and_tell() -> None:
    logging.disable(logging.INFO)  # EvoTorch describes each new problem.
    rates = {"center_learning_rate": 0.1, "stdev_learning_rate": 0.1}
    peers: dict[str, Maker] = {
        "pycma, diagonal": of_pycma,
        "pymoo's GA": of_pymoo,
        "PyGAD": of_pygad,
        "EvoTorch's GA": partial(of_evotorch, "ga"),
        "EvoTorch's SNES": partial(of_evotorch, "snes"),
        "EvoTorch's CEM": partial(of_evotorch_functional, "cem", parenthood_ratio=0.5),
        "EvoTorch's PGPE": partial(of_evotorch_functional, "pgpe", **rates),
    }
    own: dict[str, Maker] = {
        "brood's GA": of_brood,
        "brood's GA, float32": partial(of_brood, dtype="float32"),
        "brood's sep_cma_es": partial(of_brood, "sep_cma_es"),
    }
    makers = own | peers
    rounds = [[evaluations_per_second(make) for make in makers.values()] for _ in range(ROUNDS)]
    speeds = dict(zip(makers, np.median(rounds, axis=0), strict=True))
    fastest = max(speeds[name] for name in peers)
    for name, speed in speeds.items():
        print(f"{name:<22}{speed:>12,.0f} evaluations/s {speed / fastest:6.2f} x the fastest peer")


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def train() -> None:
    """Against the C++ program: whole calls, and the training alone as the records have it."""
    program = Path(brood._core.__file__).parent / "bin" / "brood"
    for problem, evaluations in [("multiplication", 400_000), ("pendulum", 100_000)]:
        line = [
            str(program),
            "train",
            "--problem",
            problem,
            f"--evaluations={evaluations}",
            "--json",
        ]
        whole, alone = [], []
        for _ in range(2 * ROUNDS + 1):
            started = time.perf_counter()
            theirs = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
            between = time.perf_counter()
            ours = brood.train(problem, evaluations=evaluations).record
            whole.append((between - started) / (time.perf_counter() - between))
            alone.append(theirs["seconds"] / ours["seconds"])
            assert ours["fingerprint"] == theirs["fingerprint"]
        print(
            f"{problem}: {statistics.median(whole):.3f} x the command's speed, and "
            f"{statistics.median(alone):.3f} x in training alone ({ours['seconds']:.2f} s)"
        )


def operators() -> None:
    """A function that takes its generator and does nothing, against the built-in that does."""
    generations = 20_000
    functions = {
        "mutation": (brood.mutation(lambda children, rng: None), "none"),
        "crossover": (brood.crossover(parents=1)(lambda parents, rng: parents[:, 0]), "none"),
    }
    for problem, population in [("multiplication", 12), ("sphere:dimensions=100", 128)]:
        for kind, pair in functions.items():
            trainers = [{"population": population, kind: each} for each in pair]
            run = partial(brood.train, problem, generations=generations, threads=1)
            runs = [partial(run, trainer=trainer) for trainer in trainers]
            extra = [seconds_of(runs[0]) - seconds_of(runs[1]) for _ in range(ROUNDS)]
            cost = 1e6 * statistics.median(extra) / generations
            print(f"{kind} on {problem}, population {population}: {cost:.1f} µs a call")


def memory() -> None:
    generation = of_brood()
    for asks in range(1, 1_000_001):
        generation()
        if asks in (1_000, 10_000, 100_000, 1_000_000):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"{asks:>9,} asks: {pages * resource.getpagesize() / 2**20:.1f} MB resident")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["memory", "train", "operators", "ask_and_tell"]:
        globals()[part]()
