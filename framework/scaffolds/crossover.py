# A crossover for brood. Try it with:  brood train --problem multiplication
#   --plugin my_crossover.py --crossover my_crossover:reach=0.2
from typing import Annotated

import numpy as np

import brood


@brood.crossover
def my_crossover(
    parents: np.ndarray,  # (children, 2, genes): the two parents of each child of the generation
    rng: np.random.Generator,  # draw from nothing else
    *,
    # Arguments with defaults can be listed, set and swept. A plain `reach=0.3` will do too.
    reach: Annotated[float, brood.Range(0, 2), "how far past the parents a gene may land"] = 0.3,
) -> np.ndarray:
    """Draws each gene from the interval that the two parents span, widened at both ends."""
    a, b = parents[:, 0], parents[:, 1]
    return a + rng.uniform(-reach, 1 + reach, a.shape) * (b - a)
