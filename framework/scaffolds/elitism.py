# An elitism for brood. Try it with:  brood train --problem multiplication
#   --plugin my_elitism.py --elitism my_elitism:share=0.2
from typing import Annotated

import numpy as np

import brood


@brood.elitism
def my_elitism(
    parent_losses: np.ndarray,  # sorted, so that parent 0 is the best
    child_losses: np.ndarray,
    *,
    # Arguments with defaults can be listed, set and swept. A plain `share=0.1` will do too.
    share: Annotated[float, brood.Range(0, 0.9), "the share of the parents that survive"] = 0.1,
) -> np.ndarray:
    """Keeps a share of the best parents, and fills the other places with the best children."""
    # Return as many distinct survivors as there are parents: i for parent i, and size + c for
    # child c. For random numbers, take an argument `rng`.
    size = len(parent_losses)
    kept = int(share * size)
    best_children = np.argsort(child_losses, kind="stable")[: size - kept]
    return np.concatenate([np.arange(kept), size + best_children])
