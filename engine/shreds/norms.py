"""What is usual in a pile: the darkness of its ink, the size of its shreds, the depth of their points."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike


class Norms:
    """Each norm is measured on the first shreds that need it, and then kept.

    So a large batch can be measured a few hundred shreds at a time, by the norms of one sample.
    """

    def __init__(self, known: Mapping[str, np.ndarray] | None = None) -> None:
        self.known = dict(known or {})

    def get(self, name: str, measure: Callable[[], ArrayLike]) -> np.ndarray:
        if name not in self.known:
            self.known[name] = np.asarray(measure())
        return self.known[name]
