"""What it means where a page has no paper: it is missing, or blank and not placed, or outside the page."""

from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from engine.compose import Canvas
from engine.compose.canvas import HOLE
from engine.compose.patches import lightness
from engine.model import Pile

STEP = 2  # working pixels to a cell of the map
THINNEST_HOLE = 0.5  # of a piece's width; a thinner gap is a seam, or the ragged rim of the page
WIDEST_SEAM = 24  # working pixels, however large the pieces
RAGGED_END = 0.05  # of a piece's length: strips that were fed aslant end this unevenly
INK_REACH = 3  # cells: ink this near to a hole runs into it
INK_BELOW = 0.6  # of the paper's brightness
SPECK = 4  # cells of ink along a hole's rim that may be only dirt
BLANK_SLACK = 1.3  # holes are a little larger than the pieces that would fill them


class Hole(IntEnum):
    SEAM = 0
    MISSING = 1
    BLANK = 2
    OUTSIDE = 3


GREYS = {Hole.SEAM: HOLE, Hole.MISSING: HOLE, Hole.BLANK: 228, Hole.OUTSIDE: 255}
"""In the page files. A seam's grey also runs round the paper, and so shows where the outside starts."""


class Holes(NamedTuple):
    cells: np.ndarray
    """uint8: a coarse map of `Hole`, which means nothing where there is paper."""

    def at(self, size: tuple[int, int]) -> np.ndarray:
        return cv2.resize(self.cells, size, interpolation=cv2.INTER_NEAREST_EXACT)

    def share(self, hole: Hole) -> float:
        """Of the page's area."""
        return float((self.cells == hole).sum() / max(1, (self.cells != Hole.OUTSIDE).sum()))


def holes_of(canvas: Canvas, pile: Pile, loose_blank_area: float) -> Holes:
    """The page is the tightest rectangle round its paper.

    A hole in it may be blank paper where no ink runs into it, and only as far as the case has blank pieces
    without a place: `loose_blank_area`, in working pixels.
    """
    frame = canvas.frame
    size = np.maximum(1, np.rint(frame.extent / STEP)).astype(int).tolist()
    paper = cv2.resize(canvas.covered, size, interpolation=cv2.INTER_AREA) > 0
    cells = np.full(paper.shape, Hole.OUTSIDE, np.uint8)
    if not paper.any():
        return Holes(cells)
    page = np.zeros_like(cells)
    corners = cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero(paper.view(np.uint8))))
    cv2.fillConvexPoly(page, np.rint(corners).astype(np.int32), 1)
    piece = np.median(
        [np.ptp(pose.apply(pile.polygon(i)), axis=0) for i, pose in frame.poses.items()], axis=0
    )
    thin = _box(np.maximum(min(THINNEST_HOLE * piece.min(), WIDEST_SEAM), RAGGED_END * piece))
    holes = cv2.morphologyEx(page & ~paper, cv2.MORPH_OPEN, thin, borderValue=0) > 0
    closed = page & (cv2.morphologyEx(paper.view(np.uint8), cv2.MORPH_CLOSE, thin) > 0)
    cells[cv2.dilate((closed | paper | holes).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = Hole.SEAM
    cells[holes] = Hole.MISSING
    if loose_blank_area and holes.any():
        cells[_maybe_blank(canvas, paper, holes, piece, loose_blank_area)] = Hole.BLANK
    return Holes(cells)


def _maybe_blank(
    canvas: Canvas, paper: np.ndarray, holes: np.ndarray, piece: np.ndarray, blank_area: float
) -> np.ndarray:
    grey = cv2.resize(lightness(canvas.pixels), paper.shape[::-1], interpolation=cv2.INTER_AREA)
    near = cv2.dilate(holes.view(np.uint8), np.ones((2 * INK_REACH + 1,) * 2, np.uint8)) > 0
    ink = (near & paper & (grey < INK_BELOW * np.median(grey[paper]))).view(np.uint8)
    window = _box(2 * piece + 2 * STEP * INK_REACH).shape[::-1]  # reaches across the piece that is lacking
    quiet = holes & (cv2.boxFilter(ink, cv2.CV_32F, window, normalize=False) <= SPECK)
    quiet = cv2.morphologyEx(quiet.view(np.uint8), cv2.MORPH_OPEN, _box(piece / 3), borderValue=0)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(quiet)
    areas = stats[1:, cv2.CC_STAT_AREA] * STEP**2
    order = np.argsort(areas, kind="stable")
    return np.isin(labels, 1 + order[np.cumsum(areas[order]) <= BLANK_SLACK * blank_area])


def _box(size: np.ndarray) -> np.ndarray:
    """A kernel with a middle cell, for a width and height in working pixels."""
    return np.ones((size[::-1] / STEP).astype(int) | 1, np.uint8)


def painted(canvas: Canvas, holes: Holes) -> np.ndarray:
    """The page's pixels, with each kind of hole in its grey."""
    greys = np.zeros(256, np.uint8)
    greys[list(GREYS)] = list(GREYS.values())
    ground = cv2.LUT(holes.at(canvas.frame.size), greys)
    if canvas.pixels.ndim == 3:
        ground = cv2.cvtColor(ground, cv2.COLOR_GRAY2RGB)
    return cv2.copyTo(canvas.pixels, canvas.covered, ground)
