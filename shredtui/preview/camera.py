"""Which part of a scene a rectangle of terminal cells shows."""

from typing import NamedTuple

import numpy as np

CELL = np.array([1.0, 2.0])  # a terminal cell is about twice as tall as it is wide


class Camera(NamedTuple):
    centre: np.ndarray
    """(2,): the point of the scene in the middle of the picture."""
    scale: float
    """Working pixels across one cell."""
    size: tuple[int, int]
    """Columns and rows."""

    @classmethod
    def fitting(cls, points: np.ndarray, size: tuple[int, int]) -> "Camera":
        """The closest view that holds all the points, of shape (n, 2)."""
        low, high = points.min(0), points.max(0)
        return cls((low + high) / 2, float(((high - low) / (CELL * np.maximum(size, 1))).max()), size)

    @property
    def span(self) -> np.ndarray:
        """Width and height of the view, in working pixels."""
        return CELL * self.scale * self.size

    @property
    def corner(self) -> np.ndarray:
        return self.centre - self.span / 2

    def cells(self, points: np.ndarray) -> np.ndarray:
        """(..., 2): the column and row that each point falls in, whether in view or not."""
        # The nudge keeps a seam that runs exactly between two cells from wavering between them.
        return np.floor((points - self.corner) / (CELL * self.scale) + 1e-3).astype(int)

    def visible(self, cells: np.ndarray) -> np.ndarray:
        return np.asarray(((cells >= 0) & (cells < self.size)).all(-1))
