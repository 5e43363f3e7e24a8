# A selection for brood. Try it with:  brood train --problem multiplication
#   --plugin my_selection.py --selection my_selection:power=2
from typing import Annotated

import numpy as np

import brood


@brood.selection
def my_selection(
    losses: np.ndarray,  # sorted, so that individual 0 is the best
    count: int,  # how many parents to choose
    rng: np.random.Generator,  # draw from nothing else
    *,
    # Arguments with defaults can be listed, set and swept. A plain `power=4.0` will do too.
    power: Annotated[float, brood.Range(1, 20), "the pressure; 1 is none"] = 4,
) -> np.ndarray:
    """Draws a rank as a uniform number raised to a power, which favours the best."""
    return (len(losses) * rng.random(count) ** power).astype(int)
