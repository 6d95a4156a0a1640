"""What a kind of paper tells the assembler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from engine.model import ContactScorer
from engine.nets.confidence import Grounds


@dataclass(frozen=True)
class Options:
    tolerance: float
    """Pixels by which true neighbours may lie from their best fit, as errors add up across a page."""
    zoom: float
    """The spread of the logarithm of a piece's scale. It is above 0."""
    chances: Callable[[Grounds], np.ndarray]
    """The probability that each of some joins is true."""


class Fits(NamedTuple):
    motion: np.ndarray
    """(k, 2), rigid: where each pair fits best."""
    contacts: np.ndarray
    """`CONTACTS`, there."""
    own: np.ndarray
    """(k,): the part of their log odds that another piece of the same shape would not earn."""


class Refitting(ContactScorer, Protocol):
    def refit(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> Fits:
        """The best fit within about the tolerance of each `motion`, which may have a scale."""
