"""From a mask of paper to its pieces."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import cv2
import numpy as np

from engine.intake.decode import Unreadable
from engine.intake.limits import MAX_ON_SCAN
from engine.intake.piece import SHEET_PIECES, Piece, contours_of, typical
from engine.intake.touching import parted
from engine.intake.whiskers import without_whiskers

Ground = Literal["none", "alpha", "backdrop", "unknown"]
"""What surrounds the paper on a scan. It is unknown if there must be pieces, and none were found."""

NOTHING_FOUND = "a sheet on which no pieces were found"

BED_SIDE = 1200  # pixels, A4 at 150 dpi: on a scan this large, a lone piece may be a whole clump
LEAST_THICKNESS = 5  # pixels of area for each pixel of length round: letters are thinner, paper is thicker
PAPER_SHARE = 0.6  # of all that is not backdrop, pieces must make up this much
CRUMB_WIDTH = 0.45  # of the usual piece's width
CRUMB_SIDE = 0.01  # of a sheet's length, about 3 mm: nothing larger is dust, however wide the pieces
CRUMB_SHARE = 0.02  # of a piece that has a file to itself
SOLID = 0.72  # of their convex hulls: pieces fill more, and letters less
LEAST_PIECE = 2500  # pixels; a smaller shape on white is print


class Split(NamedTuple):
    """The pieces of one scan."""

    ground: Ground
    pixels: np.ndarray
    """The picture that they are on: the scan's own, or a photograph with its light and perspective mended."""
    pieces: list[Piece]
    """In reading order."""
    crumbs: int = 0
    """How many specks were too small to be pieces."""
    photograph: bool = False
    """Whether it shows a camera's perspective or uneven light."""
    view: np.ndarray | None = None
    """(3, 3): the homography from the scan to `pixels`, if they differ in shape."""


def outlines(mask: np.ndarray) -> list[np.ndarray]:
    """The contours of the pieces in a mask; none if its shapes are not those of paper."""
    thick = [
        c for c in contours_of(mask) if 2 * cv2.contourArea(c) > LEAST_THICKNESS * cv2.arcLength(c, True) > 0
    ]
    area, found = sum(map(cv2.contourArea, thick)), cv2.countNonZero(mask)
    # Far more area than was found means a frame round card, or a loop of print round paper.
    return thick if PAPER_SHARE * found <= area <= found / PAPER_SHARE else []


def are_solid(contours: Sequence[np.ndarray]) -> bool:
    """Whether these shapes on white are pieces, and not bold letters."""
    areas = [cv2.contourArea(contour) for contour in contours]
    hulls = [cv2.contourArea(cv2.convexHull(contour)) for contour in contours]
    return sum(areas) >= SOLID * sum(hulls) and max(areas) >= LEAST_PIECE


def pieces_within(
    contours: Sequence[np.ndarray], pixels: np.ndarray, paper: np.ndarray
) -> tuple[list[Piece], int]:
    """The pieces among the contours, and the number of crumbs."""
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    pieces = _larger_than(CRUMB_SHARE * areas.max(), contours, areas, pixels)
    if len(pieces) >= SHEET_PIECES:
        usual = typical([piece.shape for piece in pieces])
        least = min(CRUMB_WIDTH * usual.width, CRUMB_SIDE * max(*pixels.shape, 3 * usual.length)) ** 2
        if np.count_nonzero(areas >= min(least, areas.max())) != len(pieces):
            pieces = _larger_than(min(least, areas.max()), contours, areas, pixels)
    crumbs = len(contours) - len(pieces)
    if len(pieces) >= SHEET_PIECES or min(paper.shape) >= BED_SIDE:
        pieces = parted(without_whiskers(pieces, pixels, paper), pixels, paper)
    return _in_reading_order(pieces), crumbs


def _larger_than(
    least: float, contours: Sequence[np.ndarray], areas: np.ndarray, pixels: np.ndarray
) -> list[Piece]:
    if np.count_nonzero(areas >= least) > MAX_ON_SCAN:
        raise Unreadable(f"over the limit of {MAX_ON_SCAN:,} fragments on one scan")
    return [Piece.inside(contour, pixels) for contour in compress(contours, areas >= least)]


def _in_reading_order(pieces: list[Piece]) -> list[Piece]:
    """Row by row, so that a number is easy to find on the contact sheet."""
    row = float(np.median([piece.pixels.shape[0] for piece in pieces]))
    top = min(piece.origin[1] for piece in pieces)
    return sorted(pieces, key=lambda piece: (round((piece.origin[1] - top) / row), piece.origin))
