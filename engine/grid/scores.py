"""What scoring leaves behind: the score of every seam, and what each piece shows on its own.

A *seam* is (side, a, b): piece b lies to the `Side.RIGHT` of piece a, or `Side.BELOW` it. A table of seams
is an integer array of shape (k, 3).
"""

from typing import NamedTuple

import numpy as np

from engine.model import JOINS, Side

SOFTENING = 12.0  # nats; scores far beyond this come from much ink, not from more certainty
WORST = -9.0  # nats; a true seam can look this bad where a blot or a fold spoils it

Seam = tuple[int, int, int]


class PileScores(NamedTuple):
    ratios: np.ndarray
    """(sides, n, n): each seam's log-likelihood ratio on one face, joined against unrelated."""
    boxes: np.ndarray
    """(n, 4): the right, bottom, left and top edges of the paper, from the piece's centre."""
    backs: np.ndarray
    """(n,): the other face of two-sided paper, or -1."""
    depths: np.ndarray
    """(n, 4): pixels of blank paper along each `Side`."""
    borders: np.ndarray
    """(n, 4): the log odds that each `Side` is the border of a page."""
    profiles: np.ndarray
    """(n, bands, rows): the mean ink by pixel row of equal upright bands, from left to right."""

    @property
    def sizes(self) -> np.ndarray:
        """(n, 2): the paper's width and height."""
        return self.boxes[:, :2] - self.boxes[:, 2:]

    def among(self, pieces: np.ndarray) -> "PileScores":
        """For these pieces alone, numbered from 0."""
        numbers = np.full(len(self.backs) + 1, -1)
        numbers[pieces] = np.arange(len(pieces))
        own = PileScores(self.ratios[:, pieces[:, None], pieces], *(array[pieces] for array in self[1:]))
        return own._replace(backs=numbers[own.backs])

    def log_odds(self) -> np.ndarray:
        """float32 (sides, n, n): of every seam, by both faces of the paper."""
        both, backed = self.ratios.astype(np.float32), np.flatnonzero(self.backs >= 0)
        for side, ratios in enumerate(self.ratios):
            both[side, backed[:, None], backed] += ratios[self.on_the_back(side, backed[:, None], backed)]
        return softened(both)

    def on_the_back(self, side: int, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two pieces of the same seam on the other face, where left and right change places."""
        return (self.backs[b], self.backs[a]) if side == Side.RIGHT else (self.backs[a], self.backs[b])

    def borders_of(self, seams: np.ndarray) -> np.ndarray:
        """(2, k): the log odds that each edge of each seam is a page's border."""
        side, a, b = seams.T
        return np.stack([self.borders[a, side], self.borders[b, side + 2]])

    def offsets(self, seams: np.ndarray) -> np.ndarray:
        """(k, 2): from centre to centre across a table of seams, with tops or middles in line."""
        side, first, second = seams[:, :1], self.boxes[seams[:, 1]], self.boxes[seams[:, 2]]
        beside = first[:, [0, 3]] - second[:, [2, 3]]
        middles = (first[:, 0] + first[:, 2] - second[:, 0] - second[:, 2]) / 2
        return np.where(side == Side.RIGHT, beside, np.c_[middles, first[:, 1] - second[:, 3]])

    def joins(self, seams: np.ndarray, score: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        """`JOINS` for a table of seams, each with a stake of 1."""
        joins = np.zeros(len(seams), JOINS)
        joins["side"], joins["a"], joins["b"] = seams.T
        joins["pose"][:, :2] = self.offsets(seams)
        joins["score"], joins["confidence"], joins["stake"] = score, confidence, 1
        return joins


def softened(ratios: np.ndarray) -> np.ndarray:
    soft = SOFTENING * np.arcsinh(ratios / np.float32(SOFTENING))
    return np.where(soft > 0, soft, WORST * np.tanh(soft / WORST))


def boxes_of(sizes: np.ndarray) -> np.ndarray:
    """`PileScores.boxes` for pictures that are all paper."""
    return np.hstack([sizes, -sizes]) / 2
