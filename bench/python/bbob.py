"""The share of BBOB's targets that brood's trainers, pycma and pymoo's GA reach.

python bench/python/bbob.py [--dimensions 10] [--instances 1] [--seeds 5] [METHOD...]

Each run has 2,000 evaluations for each dimension. The targets are the 36 distances to the optimum
from 1e2 to 1e-5, evenly spread on a log scale, on each of the 24 functions. A METHOD is pycma,
pymoo, or a trainer of brood's with its settings.
"""

import argparse
import itertools

import ioh
import numpy as np

import brood

TARGETS = np.logspace(2, -5, 36)


class Spent(Exception):
    pass


class Counted:
    """A BBOB function that keeps the best distance within its budget, and then raises Spent."""

    def __init__(self, function: int, instance: int, dimensions: int, budget: int) -> None:
        self.problem = ioh.get_problem(function, instance, dimensions)
        self.left, self.best = budget, np.inf

    def __call__(self, genes: np.ndarray) -> np.ndarray:
        values = np.array(self.problem(np.asarray(genes).tolist())) - self.problem.optimum.y
        self.best = min(self.best, values[: self.left].min())
        self.left -= len(values)
        if self.left <= 0 or self.best < TARGETS[-1]:
            raise Spent
        return values


def run_pycma(function: Counted, dimensions: int, seed: int) -> None:
    """IPOP: each restart doubles the population, from a new point, as in pycma's COCO example."""
    import cma

    rng = np.random.default_rng(seed)
    for restart in itertools.count():
        population = (4 + int(3 * np.log(dimensions))) * 2**restart
        options = {"seed": 100 * seed + restart, "popsize": population, "verbose": -9}
        search = cma.CMAEvolutionStrategy(rng.uniform(-4, 4, dimensions), 2, options)
        while not search.stop():
            genes = search.ask()
            search.tell(genes, function(genes).tolist())


def run_pymoo(function: Counted, dimensions: int, seed: int) -> None:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Box(Problem):
        def _evaluate(self, x: np.ndarray, out: dict[str, np.ndarray], **_: object) -> None:
            out["F"] = function(x)

    minimize(Box(n_var=dimensions, xl=-5, xu=5), GA(), ("n_eval", 10**9), seed=seed)


def distance(method: str, function: int, instance: int, dimensions: int, seed: int) -> float:
    budget = 2000 * dimensions
    if method not in ("pycma", "pymoo"):
        problem = f"bbob:function={function},instance={instance},dimensions={dimensions}"
        return brood.train(problem, trainer=method, evaluations=budget, seed=seed).best.loss
    counted = Counted(function, instance, dimensions, budget)
    try:
        (run_pycma if method == "pycma" else run_pymoo)(counted, dimensions, seed)
    except Spent:
        pass
    return counted.best


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("methods", nargs="*", default=["cma_es", "pycma", "ga", "pymoo"])
    parser.add_argument("--dimensions", type=int, default=10)
    parser.add_argument("--instances", type=int, nargs="+", default=[1])
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    for method in given.methods:
        distances = [
            [distance(method, f, instance, given.dimensions, seed) for f in range(1, 25)]
            for instance in given.instances
            for seed in range(1, given.seeds + 1)
        ]
        shares = (np.array(distances)[..., None] <= TARGETS).mean(axis=2)
        error = shares.mean(axis=1).std(ddof=1) / np.sqrt(len(shares))
        print(f"{method}: {shares.mean():.3f}, standard error {error:.3f}")
        print("  by function:", *(f"{share:.2f}" for share in shares.mean(axis=0)), flush=True)


if __name__ == "__main__":
    main()
