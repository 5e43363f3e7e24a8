"""Measures public implementations of brood's rivals, for the tests and docs/rivals.md.

Prints tests/fixtures/public-optimizers.json. Each case counts the evaluations until a generation
holds a sample below a target, from first points that are uniform in [-1, 1] and without bounds.
tests/trainers/public_test.cpp does the same with brood. Needs cma, evosax and scipy.
"""

import json
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import cma
import jax
import numpy as np
import optax
from evosax.algorithms import PGPE, SNES, Open_ES
from evosax.core.optimizer import clipup
from scipy.optimize import differential_evolution

# The discrete cosine transform, an orthogonal matrix that mixes every coordinate.
COSINES = np.sqrt(0.2) * np.cos(np.pi / 10 * np.outer(*[np.arange(10) + 0.5] * 2))


def ellipsoid(x: Any, decades: float = 6) -> Any:
    return x**2 @ np.logspace(0, decades, x.shape[-1])


def rastrigin(x: Any) -> Any:
    z = 5 * x - 1
    return (z**2 + 10 * (1 - np.cos(2 * np.pi * z))).sum(-1)


# Each takes a point in every row. With its number of genes, and its target.
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], int, float]] = {
    "sphere": (partial(ellipsoid, decades=0), 10, 1e-8),
    "ellipsoid": (ellipsoid, 10, 1e-8),
    "rotated ellipsoid": (lambda x: ellipsoid(x @ COSINES), 10, 1e-8),
    "mild ellipsoid": (partial(ellipsoid, decades=2), 10, 0.1),
    "rastrigin": (rastrigin, 4, 0.1),
}


def pycma(name: str, seeds: int, **options: Any) -> list[int]:
    """Doubles the population whenever one of pycma's own criteria ends a search (IPOP)."""
    function, genes, target = FUNCTIONS[name]

    def effort(seed: int) -> int:
        random = np.random.default_rng(seed)
        population = 4 + int(3 * np.log(genes))
        spent = 0
        while True:
            own = {"seed": random.integers(1, 2**31), "verbose": -9, "popsize": population}
            strategy = cma.CMAEvolutionStrategy(random.uniform(-1, 1, genes), 0.5, own | options)
            while not strategy.stop():
                samples = strategy.ask()
                losses = function(np.array(samples))
                spent += population
                if losses.min() < target:
                    return spent
                strategy.tell(samples, losses.tolist())
            population *= 2

    return [effort(seed) for seed in range(seeds)]


def evosax(strategy: Any, name: str, seeds: int, **settings: float) -> list[int]:
    function, genes, target = FUNCTIONS[name]
    params = strategy.default_params.replace(**settings)

    def generation(state: Any, key: Any) -> tuple[Any, Any]:
        samples, state = strategy.ask(key, state, params)
        losses = function(samples)
        return strategy.tell(key, samples, losses, state, params)[0], losses.min() < target

    def successes(key: Any) -> Any:
        keys = jax.random.split(key, 801)
        start = jax.random.uniform(keys[0], (genes,), minval=-1, maxval=1)
        return jax.lax.scan(generation, strategy.init(keys[0], start, params), keys[1:])[1]

    reached = np.asarray(jax.vmap(successes)(jax.random.split(jax.random.key(1), seeds)))
    assert reached.any(axis=1).all()
    return list((reached.argmax(axis=1) + 1) * strategy.population_size)


def scipy(strategy: str, name: str, seeds: int) -> list[int]:
    function, genes, target = FUNCTIONS[name]
    population = 40

    def effort(seed: int) -> int:
        random = np.random.default_rng(seed)
        result = differential_evolution(
            lambda columns: function(columns.T),
            [(-100, 100)] * genes,
            strategy=strategy,
            mutation=(0.5, 1),
            recombination=0.7,
            init=random.uniform(-1, 1, (population, genes)),
            rng=random,
            callback=lambda intermediate_result: intermediate_result.fun < target,
            tol=0,
            polish=False,
            updating="deferred",
            vectorized=True,
        )
        assert result.fun < target
        return (result.nit + 1) * population

    return [effort(seed) for seed in range(seeds)]


def main() -> None:
    point = np.zeros(10)
    open_es = Open_ES(16, point, True, optax.adam(0.02), optax.constant_schedule(0.02))
    pgpe = PGPE(16, point, clipup(learning_rate=0.02, max_velocity=0.04, momentum=0.9))
    mild = "mild ellipsoid"
    cases: list[tuple[str, str, str, Callable[[str, int], list[int]], int]] = [
        ("cma_es", "sphere", "cma", pycma, 50),
        ("cma_es", "rotated ellipsoid", "cma", pycma, 50),
        ("cma_es", "rastrigin", "cma", pycma, 100),
        ("sep_cma_es", "ellipsoid", "cma", partial(pycma, CMA_diagonal=True), 50),
        ("open_es", mild, "evosax", partial(evosax, open_es), 400),
        ("pgpe", mild, "evosax", partial(evosax, pgpe, std_init=0.2), 400),
        ("snes", "ellipsoid", "evosax", partial(evosax, SNES(10, point), std_init=0.5), 400),
        ("rand1bin", mild, "scipy", partial(scipy, "rand1bin"), 50),
        ("best1bin", mild, "scipy", partial(scipy, "best1bin"), 100),
        ("currenttobest1bin", mild, "scipy", partial(scipy, "currenttobest1bin"), 100),
    ]
    lines = []
    for method, name, package, measure, seeds in cases:
        logs = np.log(measure(name, seeds))
        result = {
            "by": f"{package} {version(package)}",
            "seeds": seeds,
            "mean_log": round(logs.mean(), 4),
            "deviation_log": round(logs.std(ddof=1), 4),
        }
        lines.append(f'  "{method} on {name}": {json.dumps(result)}')
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
