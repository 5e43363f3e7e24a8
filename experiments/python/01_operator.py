"""An operator from idea to report: does noise with heavy tails help on a rugged function?

python 01_operator.py writes results/heavy_tail and report/heavy_tail.
"""

import numpy as np

import brood


@brood.mutation
def heavy_tail(children: np.ndarray, rng: np.random.Generator, *, scale: float = 0.02) -> None:
    """Cauchy noise on one gene in ten."""
    chosen = rng.random(children.shape) < 0.1
    children += scale * chosen * rng.standard_cauchy(children.shape)


print(brood.check(heavy_tail))
print(brood.train("rastrigin", mutation=heavy_tail, evaluations=5_000))

# Both noises get the same tuning, and each one's best size is run again on fresh seeds.
sizes = [0.03, 0.1, 0.3]
study = {
    "seeds": 5,
    "confirm_seeds": 10,
    "budget": {"evaluations": 5_000},
    "problem": ["rastrigin", "rosenbrock"],
    "trainer": [
        {"label": "heavy tail", "mutation": heavy_tail.using(scale=sizes)},
        {"label": "gaussian", "mutation": {"name": "gaussian", "rate": 0.1, "sigma": sizes}},
        {"label": "default"},
    ],
}
results = brood.sweep(study, out="results/heavy_tail")
trials = results.to_frame().query("stage == 'confirm'")
print(trials.groupby(["problem", "method"])["train.loss"].median())
print(results.report("report/heavy_tail"))
