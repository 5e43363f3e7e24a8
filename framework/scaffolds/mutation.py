# A mutation for brood. Try it with:  brood train --problem multiplication
#   --plugin my_mutation.py --mutation my_mutation:sigma=0.05
from typing import Annotated

import numpy as np

import brood


@brood.mutation
def my_mutation(
    children: np.ndarray,  # a row of genes for each child of the generation
    rng: np.random.Generator,  # draw from nothing else
    generation: brood.Generation,  # optional: the population, its losses and the layers
    *,
    # Arguments with defaults can be listed, set and swept. A plain `sigma=0.01` will do too.
    sigma: Annotated[float, brood.Range(1e-5, 10, log=True), "the size of the noise"] = 0.01,
) -> None:
    """Adds normal noise to one layer of each child, chosen at random."""
    layers = generation.layers(children)
    chosen = rng.integers(len(layers), size=len(children))
    for number, layer in enumerate(layers):
        rows = chosen == number
        layer[rows] += sigma * rng.standard_normal(layer[rows].shape)  # in place
