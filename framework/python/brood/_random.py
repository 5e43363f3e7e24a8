"""NumPy generators on the engine's keyed streams."""

import threading
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence


class _Unseeded(ISeedSequence):
    """It cannot spawn, since its children would not follow the keys."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.ones(n_words, dtype)


class KeyedGenerator(threading.local):
    """Setting a generator's state takes a tenth of the time of making a new one."""

    def __init__(self) -> None:
        self._bits = np.random.PCG64(_Unseeded())  # type: ignore[arg-type]
        self._state: Any = self._bits.state
        self._generator = np.random.Generator(self._bits)

    def at(self, start: int, stream: int) -> np.random.Generator:
        self._state["state"] = {"state": start, "inc": 2 * stream + 1}
        self._bits.state = self._state
        return self._generator
