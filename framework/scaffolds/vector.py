# A function of a plain vector for brood. Try it with:
#   brood train --plugin my_vector.py --problem my_vector:points=8 --evaluations 20000
from typing import Annotated

import numpy as np

import brood


# Without `metrics`, return the losses alone. For a function of one vector, add batched=False.
@brood.problem(dimensions=lambda points: 2 * points, bounds=(0, 1), metrics={"closest": "higher"})
def my_vector(
    x: np.ndarray,  # a row of genes for each candidate of the generation
    *,
    # Arguments with defaults can be listed, set and swept. A plain `points=6` will do too.
    points: Annotated[int, brood.Range(2, 1000), "points to place"] = 6,
) -> dict[str, np.ndarray]:
    """Spreads points over the unit square, so that they repel each other as little as possible."""
    places = x.reshape(len(x), points, 2)
    first, second = np.triu_indices(points, 1)
    distances = np.linalg.norm(places[:, first] - places[:, second], axis=2)
    with np.errstate(divide="ignore"):  # infinity is a bad loss like any other
        return {"loss": (1 / distances).sum(axis=1), "closest": distances.min(axis=1)}
