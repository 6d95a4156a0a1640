"""Finding the pieces of paper on one scan."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Literal, NamedTuple

import cv2
import numpy as np

from engine.intake.backdrop import backdrops, bold_pen
from engine.intake.border import without_border
from engine.intake.decode import Scan, Unreadable
from engine.intake.flat import off_flat, with_clean_rim
from engine.intake.limits import MAX_FRAGMENTS
from engine.intake.piece import SHEET_PIECES, Piece, typical
from engine.intake.touching import parted

Ground = Literal["none", "alpha", "backdrop"]
"""What surrounds the paper on a scan."""

SHEET_SIDE = 500  # pixels: a scan with a shorter side cannot hold a scanner's whole bed
SHEET_ASPECT = 2.5  # nor is any bed slimmer than this
BED_SIDE = 1200  # pixels, A4 at 150 dpi: on a scan this large, a lone piece may be a whole clump
SPLIT_PIXELS = 40_000_000  # outlines are found at 600 dpi or less; finer would only cost memory
LEAST_THICKNESS = 5  # pixels of area for each pixel of length round: letters are thinner, paper is thicker
PAPER_SHARE = 0.6  # of all that is not backdrop, pieces must make up this much
CROWDED = 0.97  # of a sheet: a piece that covers more is the scan itself, whose print passed for card
CRUMB_WIDTH = 0.45  # of the usual piece's width
CRUMB_SIDE = 0.01  # of a sheet's length, about 3 mm: nothing larger is dust, however wide the pieces
CRUMB_SHARE = 0.02  # of a piece that has a file to itself
SOLID = 0.72  # of their convex hulls: pieces fill more, and letters less
LEAST_PIECE = 2500  # pixels; a smaller shape on white is print
FRINGE_SIDE = 1400  # the card's colour bleeds in by one pixel for each so many along the scan


class Split(NamedTuple):
    ground: Ground
    pieces: list[Piece]
    """In reading order."""
    crumbs: int = 0
    """How many specks were too small to be pieces."""
    photograph: bool = False
    """Whether it shows a camera's perspective or uneven light."""
    view: np.ndarray | None = None
    """(3, 3): the homography from the scan to the picture that the pieces are on, if they differ."""


def unsplit(scan: Scan) -> Split:
    return Split("none", [Piece.whole(scan.on_white())])


def split(scan: Scan) -> Split:
    if scan.opaque is None:
        return _on_flat(scan.pixels) or _on_backdrop(scan.pixels) or unsplit(scan)
    if not scan.opaque.any():
        raise Unreadable("the picture is wholly transparent")
    # Without outlines, what is opaque is print, and it is the paper that is transparent.
    contours = _outlines(scan.opaque)
    return Split("alpha", *_pieces(contours, scan.pixels, scan.opaque)) if contours else unsplit(scan)


def is_sheet_sized(size: Sequence[int]) -> bool:
    return min(size) >= SHEET_SIDE and max(size) <= SHEET_ASPECT * min(size)


def _on_flat(pixels: np.ndarray) -> Split | None:
    paper = off_flat(pixels, bold_pen(pixels))
    if paper is None or not (contours := _outlines(paper)):
        return None
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    hulls = np.array([cv2.contourArea(cv2.convexHull(contour)) for contour in contours])
    # Bold letters are shapes on white too, and so is a coloured card with the pieces on it.
    if areas.sum() < SOLID * hulls.sum() or areas.max() < LEAST_PIECE or _is_card(contours, areas, paper):
        return None
    pieces, crumbs = _pieces(contours, pixels, paper)
    return Split("backdrop", [replace(piece, pixels=with_clean_rim(piece)) for piece in pieces], crumbs)


def _is_card(contours: Sequence[np.ndarray], areas: np.ndarray, paper: np.ndarray) -> bool:
    return min(paper.shape) >= BED_SIDE and areas.max() > 0.5 * paper.size


def _on_backdrop(pixels: np.ndarray) -> Split | None:
    sheet = is_sheet_sized(pixels.shape[:2])
    step = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / SPLIT_PIXELS))
    small = pixels if step == 1 else np.ascontiguousarray(pixels[step // 2 :: step, step // 2 :: step])
    for backdrop in backdrops(small, sheet=sheet):
        paper = without_border(backdrop.paper, small) if sheet else backdrop.paper
        if step > 1:
            paper = cv2.resize(paper, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        contours = _outlines(paper)
        if not contours or (sheet and max(map(cv2.contourArea, contours)) > CROWDED * paper.size):
            continue
        pieces, crumbs = _pieces(contours, pixels, paper)
        depth = max(2, round(max(pixels.shape) / FRINGE_SIDE))
        return Split("backdrop", [backdrop.unmixed(piece, depth=depth) for piece in pieces], crumbs)
    return None


def _outlines(mask: np.ndarray) -> list[np.ndarray]:
    """The contours of the pieces in a mask; none if its shapes are not those of paper."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    thick = [c for c in contours if 2 * cv2.contourArea(c) > LEAST_THICKNESS * cv2.arcLength(c, True) > 0]
    area, found = sum(map(cv2.contourArea, thick)), cv2.countNonZero(mask)
    # Far more area than was found means a frame round card, or a loop of print round paper.
    return thick if PAPER_SHARE * found <= area <= found / PAPER_SHARE else []


def _pieces(contours: Sequence[np.ndarray], pixels: np.ndarray, paper: np.ndarray) -> tuple[list[Piece], int]:
    """The pieces among the contours, and the number of crumbs."""
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    pieces = _larger_than(CRUMB_SHARE * areas.max(), contours, areas, pixels)
    if len(pieces) >= SHEET_PIECES:
        usual = typical([piece.shape for piece in pieces])
        least = min(CRUMB_WIDTH * usual.width, CRUMB_SIDE * max(*pixels.shape, 3 * usual.length)) ** 2
        pieces = _larger_than(min(least, areas.max()), contours, areas, pixels)
    crumbs = len(contours) - len(pieces)
    if len(pieces) >= SHEET_PIECES or min(paper.shape) >= BED_SIDE:
        pieces = parted(pieces, pixels, paper)
    return _in_reading_order(pieces), crumbs


def _larger_than(
    least: float, contours: Sequence[np.ndarray], areas: np.ndarray, pixels: np.ndarray
) -> list[Piece]:
    if np.count_nonzero(areas >= least) > MAX_FRAGMENTS:
        raise Unreadable(f"over the limit of {MAX_FRAGMENTS:,} fragments in a case")
    return [Piece.inside(contour, pixels) for contour in compress(contours, areas >= least)]


def _in_reading_order(pieces: list[Piece]) -> list[Piece]:
    """Row by row, so that a number is easy to find on the contact sheet."""
    row = float(np.median([piece.pixels.shape[0] for piece in pieces]))
    top = min(piece.origin[1] for piece in pieces)
    return sorted(pieces, key=lambda piece: (round((piece.origin[1] - top) / row), piece.origin))
