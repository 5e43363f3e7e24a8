"""How far a run has come, as values and as a bar."""

import sys
import time
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Solution(NamedTuple):
    """Genes and their loss."""

    genes: NDArray[np.float64]
    loss: float


@dataclass(frozen=True, repr=False)
class Progress:
    """A run after one generation or epoch. The arrays are copies, which you may keep."""

    generation: int  #: 0 for the first population.
    evaluations: float
    fraction: float  #: Of the budget, from 0 to 1.
    #: The model so far, with its loss on validation data if there is any. None until there is one.
    best: Solution | None
    #: A row for each individual, the best first. It has no rows if the trainer keeps none.
    population: NDArray[np.float32]
    losses: NDArray[np.float64]

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        genes, loss = fields.pop("genes"), fields.pop("loss")
        return cls(best=Solution(genes, loss) if genes.size else None, **fields)

    def __repr__(self) -> str:
        best = f", best loss {self.best.loss:.6g}" if self.best else ""
        return f"<generation {self.generation}: {self.evaluations:,.0f} evaluations{best}>"


class Bar:
    """A progress bar on standard error, for work that does not end at once.

    With `shown` None, it shows only in a terminal or a notebook.
    """

    def __init__(self, shown: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.shown = is_watched if shown is None else shown
        self._due = time.monotonic() + 0.2
        self._bar: Any = None

    def show(self, fraction: float, text: str) -> None:
        if not self.shown or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            layout = "{percentage:3.0f}% |{bar:24}| {desc}, {remaining} left"
            self._bar = tqdm(
                desc=text, total=1, initial=fraction, bar_format=layout, leave=False, miniters=0
            )
        self._bar.set_description_str(text, refresh=False)
        self._bar.update(min(fraction, 1) - self._bar.n)

    def write(self, text: str) -> None:
        if self.shown:
            print(text, end="", file=sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()
