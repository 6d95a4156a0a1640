"""Finding the pieces on a scanner's sheet or in a photograph, with its light and perspective mended."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake.backdrop import Backdrop, as_rgb
from engine.intake.border import without_border
from engine.intake.decode import Scan
from engine.intake.mending import is_paper, with_bars_bridged, with_notches_filled, without_shadows
from engine.intake.outlines import CRUMB_SIDE, PAPER_SHARE, Split, are_solid, outlines, pieces_within
from engine.intake.perspective import flattened, view_of_card, view_of_pieces
from engine.intake.piece import SHEET_PIECES
from engine.intake.survey import LIT, Survey, survey

SPLIT_PIXELS = 40_000_000  # outlines are found at 600 dpi or less; finer would only cost memory
CROWDED = 0.97  # of a sheet: a piece that covers more is the scan itself, whose print passed for card
FRINGE_SIDE = 1400  # the card's colour bleeds in by one pixel for each so many along the scan
GAINS = 0.4, 2.5  # the most that evening the light may darken and brighten


def on_sheet(scan: Scan) -> Split | None:
    """None if no pieces stand out from a backdrop."""
    pixels, seen = scan.pixels, survey(as_rgb(scan.pixels))
    if seen and seen.gain is not None:
        pixels = _levelled(pixels, seen.gain)
        seen = survey(as_rgb(pixels))
    if seen is None:
        return None
    photograph = pixels is not scan.pixels
    other = _not_backdrop(pixels, seen, photograph)
    # A scanner tags its resolution and has no perspective; a camera cannot know its resolution.
    aslant = photograph or scan.dpi is None
    view = view_of_card(cv2.bitwise_not(other)) if aslant and other.shape == pixels.shape[:2] else None
    found = None if view is not None else _pieces_in(other, pixels, seen, photograph)
    if found and aslant:
        view = view_of_pieces(found.pieces, (pixels.shape[1], pixels.shape[0]))
    if view is None:
        return found
    flat, view = flattened(pixels, view, _region(other, [p.outline for p in found.pieces] if found else []))
    again = survey(as_rgb(flat))
    mended = _pieces_in(_not_backdrop(flat, again, True), flat, again, True) if again else None
    return mended._replace(view=view) if mended else found or _pieces_in(other, pixels, seen, photograph)


def _levelled(pixels: np.ndarray, gain: np.ndarray) -> np.ndarray:
    percent = cv2.resize(np.rint(100 * np.clip(gain, *GAINS)).astype(np.uint8), pixels.shape[1::-1])
    return cv2.multiply(pixels, percent if pixels.ndim == 2 else as_rgb(percent), scale=1 / 100)


def _region(other: np.ndarray, pieces: Sequence[np.ndarray]) -> np.ndarray:
    """(n, 2): points all over the backdrop, and round the pieces."""
    step = max(1, max(other.shape) // 200)
    bare = cv2.erode((other[::step, ::step] == 0).view(np.uint8), np.ones((2, 2)))
    return np.concatenate([np.argwhere(bare)[:, ::-1] * step, *pieces])


def _at_split_size(pixels: np.ndarray) -> np.ndarray:
    step = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / SPLIT_PIXELS))
    return as_rgb(pixels if step == 1 else np.ascontiguousarray(pixels[step // 2 :: step, step // 2 :: step]))


def _not_backdrop(pixels: np.ndarray, seen: Survey, photograph: bool) -> np.ndarray:
    """uint8: 255 on the pieces, and on whatever lies beyond the card."""
    small, backdrop = _at_split_size(pixels), Backdrop(seen.colour, seen.paper, seen.local)
    other = backdrop.mask(small, shadows=photograph or seen.grained)
    if backdrop.hue is None and backdrop.colour.mean() >= LIT:
        return without_shadows(other, small, backdrop)
    return other


def _pieces_in(other: np.ndarray, pixels: np.ndarray, seen: Survey, photograph: bool) -> Split | None:
    small, backdrop = _at_split_size(pixels), Backdrop(seen.colour, seen.paper, seen.local)
    coloured = without_border(other, small, seen.odds)
    paper = with_notches_filled(coloured, small, seen, by_hue=backdrop.hue is not None)
    if paper is not coloured:
        paper = cv2.subtract(paper, cv2.subtract(other, coloured))  # the border stays out
        # The network may guess at white strips on a white lid, but their edges cannot be traced.
        if cv2.countNonZero(coloured) < PAPER_SHARE * cv2.countNonZero(paper):
            return None
    if backdrop.hue is None:
        paper = with_bars_bridged(paper)
    if paper.shape != pixels.shape[:2]:
        paper = cv2.resize(paper, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    contours = outlines(paper)
    if photograph or seen.grained or backdrop.is_white or len(contours) < SHEET_PIECES:
        contours = [contour for contour in contours if is_paper(contour, seen.odds, paper.shape)]
    largest = max(map(cv2.contourArea, contours), default=0)
    if not (CRUMB_SIDE * max(paper.shape)) ** 2 <= largest <= CROWDED * paper.size:
        return None
    if backdrop.is_white and not are_solid(contours):
        return None
    pieces, crumbs = pieces_within(contours, pixels, paper)
    depth = max(2, round(max(pixels.shape) / FRINGE_SIDE))
    return Split("backdrop", pixels, [backdrop.unmixed(p, depth=depth) for p in pieces], crumbs, photograph)
