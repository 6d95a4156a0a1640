"""The seam network, which reads an edge to a fraction of a pixel (docs/methods.md gives its equations).

It has seen hundreds of pages (`python -m training.grid_seams`), and reads a whole edge. So it can tell two
rules apart by their grey fringes, and knows that a mark which runs along the cut is one fact and not many.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.grid.bands import PLAIN, bands_of, cell_means
from engine.model import Side
from engine.nets.runtime import run

CELLS = 1, 1, 1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 16  # widths in pixels of the input's cells, from the cut inwards
DEPTH = sum(CELLS)
SETTINGS = 8  # each side, of an exact cut and of a worn one
FREE = 4  # numbers for each row that have no set meaning
MOST_PRECISION = 60.0
ROWS_AT_ONCE = 3000  # of edge, whose units then stay in the processor's cache


class Readings(NamedTuple):
    """Two facing edges score the sum of `free * free' - (precision + precision') * (tone - tone')**2`,
    and both bonuses."""

    tone: np.ndarray
    """(n, rows): the ink at the cut, plus whatever the network adds so that true partners agree."""
    precision: np.ndarray
    bonus: np.ndarray
    free: np.ndarray
    """(n, rows * FREE)."""

    @classmethod
    def of(cls, outputs: np.ndarray) -> "Readings":
        """From the network's (n, rows, 3 + FREE)."""
        free = outputs[..., 3:].reshape(len(outputs), -1)
        return cls(outputs[..., 0], outputs[..., 1], outputs[..., 2].sum(1), free)

    def against(self, other: "Readings") -> np.ndarray:
        """(n, m): the log-likelihood ratio of each of these edges with each of those that face them."""
        return self.free @ other.free.T + self._fit(other) + other._fit(self).T

    def _fit(self, other: "Readings") -> np.ndarray:
        pull = self.precision * self.tone
        own = self.bonus - (pull * self.tone).sum(1)
        return own[:, None] + 2 * pull @ other.tone.T - self.precision @ (other.tone**2).T


def read_edges(greys: Sequence[np.ndarray], side: Side, length: int, *, worn: bool) -> Readings:
    ink = bands_of(greys, side, np.array([length, DEPTH]), PLAIN)[..., 0]
    runs = np.array_split(ink, min(1 + len(ink) * length // ROWS_AT_ONCE, len(ink)))
    return Readings.of(np.concatenate([run("seams", inputs_of(some, side, worn=worn)) for some in runs]))


def inputs_of(ink: np.ndarray, side: Side, *, worn: bool) -> np.ndarray:
    """float32 (n, rows, channels), from uint8 ink (n, rows, DEPTH).

    The cells are given again as square roots, which show the faint tip of a stroke. The last channels name
    the side, and say whether the cut is `worn`: whether a pixel or two may be lost or blurred.
    """
    cells = ink.astype(np.float32) @ cell_means(CELLS)
    setting = np.eye(SETTINGS, dtype=np.float32)[side + 4 * worn]
    return np.concatenate(
        [cells, np.sqrt(cells), np.broadcast_to(setting, (*ink.shape[:2], SETTINGS))], axis=-1
    )
