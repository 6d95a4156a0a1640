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
    chances: Callable[[Grounds], np.ndarray]
    """The probability that each of some joins is true."""
    repairs: int = 4
    """How many times the doubtful parts are torn out and grown again."""
    seed: int = 0


class Fits(NamedTuple):
    poses: np.ndarray
    """(k, 3): where each pair fits best."""
    contacts: np.ndarray
    """`CONTACTS`, there."""
    own: np.ndarray
    """(k,): the part of their log odds that another piece of the same shape would not earn."""


class Refitting(ContactScorer, Protocol):
    def refit(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> Fits:
        """The best fit within about the tolerance of each of `poses`."""
