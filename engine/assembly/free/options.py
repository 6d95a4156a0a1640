"""What a kind of paper may tell the assembler, beside its contact scorer."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.model import ContactScorer


@dataclass(frozen=True)
class Options:
    tolerance: float
    """Pixels by which true neighbours may lie from their best fit, as errors add up across a page."""
    repairs: int = 4
    """How many times the doubtful parts are torn out and grown again."""
    seed: int = 0
    calibration: tuple[float, float] = 1.0, 0.0
    """The slope and intercept that turn the log odds of a finished join into honest ones."""


class Refitting(ContactScorer, Protocol):
    """What the assembler needs of a scorer: it also improves a pose."""

    def refit(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(k, 3): the pose of best fit within about the tolerance of each of `poses`."""
