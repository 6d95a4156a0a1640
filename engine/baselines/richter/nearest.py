"""Finding the nearest point of an outline by looking it up in a grid."""

from functools import cached_property

import cv2
import numpy as np

from engine.torn.outlines import Outlines

CELL = 3.0  # units
MAP_MARGIN = 8  # cells round a piece, as far as any alignment looks


class MappedOutlines(Outlines):
    def nearest(self, pieces: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points in the frames of `pieces`: the outline's nearest point, to a step or so, and the offset.

        An offset is in units. Its real part points out of the piece, and its imaginary part along the edge.
        """
        indices = self._maps.nearest(pieces, points)
        return indices, (points - self.points[indices]) * self.normals[indices].conj() * (1 / self.unit)

    @cached_property
    def _maps(self) -> "NearestMaps":
        return NearestMaps(self.points, self.starts, self.radii, CELL * self.unit)


class NearestMaps:
    """For each piece, a square grid that holds the index of the nearest outline point.

    A grid is drawn when it is first needed, so that a question about a few pieces is quick in any pile.
    """

    def __init__(self, points: np.ndarray, starts: np.ndarray, radii: np.ndarray, cell: float) -> None:
        self._points, self._starts, self._cell = points, starts, cell
        self._halves = (radii / cell).astype(np.int32) + MAP_MARGIN
        self._firsts = np.r_[0, np.cumsum((2 * self._halves) ** 2)]
        self._cells = np.empty(self._firsts[-1], np.int32)
        self._drawn = np.zeros(len(radii), bool)

    def nearest(self, pieces: np.ndarray, points: np.ndarray) -> np.ndarray:
        for piece in np.unique(pieces[~self._drawn[pieces]]):
            self._draw(piece)
        half = self._halves[pieces]
        x, y = (
            np.clip((part * (1 / self._cell) + half).astype(np.int32), 0, 2 * half - 1)
            for part in (points.real, points.imag)
        )
        return self._cells[self._firsts[pieces] + 2 * half * y + x]

    def _draw(self, piece: int) -> None:
        half, (first, end) = self._halves[piece], self._starts[piece : piece + 2]
        cells = self._points[first:end] / self._cell + half * (1 + 1j)
        marks = np.full((2 * half, 2 * half), -1, np.int32)
        marks[cells.imag.astype(int), cells.real.astype(int)] = np.arange(first, end)
        _, labels = cv2.distanceTransformWithLabels(
            (marks < 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        nearest = marks[marks >= 0][labels.ravel().astype(int) - 1]
        self._cells[self._firsts[piece] : self._firsts[piece + 1]] = nearest
        self._drawn[piece] = True
