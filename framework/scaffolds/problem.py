# A problem for brood. Try it with:
#   brood train --plugin my_problem.py --problem my_problem:steps=30 --evaluations 20000
from typing import Annotated

import numpy as np

import brood


# It takes `rng`, so it is noisy: a fitness is the mean of `episodes` calls.
@brood.problem(inputs=2, outputs=1, output="tanh", episodes=4, steps=lambda steps: steps)
def my_problem(
    networks: brood.Networks,  # those of a whole generation, which all play the same episode
    rng: np.random.Generator,  # draw from nothing else
    *,
    # Arguments with defaults can be listed, set and swept. A plain `steps=20` will do too.
    steps: Annotated[int, brood.Range(1, 10_000), "pushes in an episode"] = 20,
) -> np.ndarray:
    """Each network pushes a sliding block, and must bring it to rest at the origin."""
    blocks = np.zeros((len(networks), 2))  # the position and the speed of each
    blocks[:, 0] = rng.uniform(-1, 1)
    for _ in range(steps):
        blocks[:, 1] += 0.1 * networks(blocks)[:, 0]
        blocks[:, 0] += 0.2 * blocks[:, 1]
    return (blocks**2).sum(axis=1)  # a loss for each; lower is better
