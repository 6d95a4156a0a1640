"""Finding the pieces on a scanner's sheet or in a photograph, with its light and perspective mended.

On plain coloured card, colour alone traces the edges. Anywhere else the finder network does, and the colour
of each pixel adds to its odds as far as that backdrop allows.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import Backdrop, as_rgb
from engine.intake.bites import with_bars_bridged
from engine.intake.border import without_border
from engine.intake.decode import Scan
from engine.intake.lettering import without_lettering
from engine.intake.outlines import CRUMB_SIDE, Split, are_solid, outlines, pieces_within
from engine.intake.perspective import flattened, view_of_card, view_of_pieces, warped
from engine.intake.piece import SHEET_PIECES
from engine.intake.survey import survey
from engine.intake.tracing import traced

SPLIT_PIXELS = 40_000_000  # outlines are found at 600 dpi or less; finer would only cost memory
CROWDED = 0.97  # of a sheet: a piece that covers more is the scan itself, whose print passed for card
FRINGE_SIDE = 1400  # the card's colour bleeds in by one pixel for each so many along the scan
LID_TONE = 3  # levels by which paper, or its shadow, must differ from a white lid
GAINS = 0.4, 2.5  # the most that evening the light may darken and brighten
BY_COLOUR, TRACED = 0.25, 0.8  # the least mean chance of paper in a piece that was found each way


def on_sheet(scan: Scan) -> Split | None:
    """None if no pieces stand out from a backdrop."""
    pixels, small = scan.pixels, _at_split_size(scan.pixels)
    odds = finder.first_looks(small)
    seen = survey(small, odds)
    doubtful = not (seen and seen.is_plain)
    if doubtful:
        odds = finder.first_looks(small, thorough=True)
        seen = survey(small, odds)
    if seen and seen.gain is not None:
        pixels = _levelled(pixels, seen.gain)
        seen = survey(small := _at_split_size(pixels), odds)
    if seen is None:
        return None
    photograph, backdrop = pixels is not scan.pixels, Backdrop(seen.colour, seen.paper, seen.local)
    other = backdrop.mask(small, shadows=photograph or seen.grained)
    paper = other if doubtful and seen.grained else without_border(other, small, seen.odds)
    if doubtful:
        border = cv2.subtract(other, paper)
        paper, odds = traced(small, odds, paper, seen)
        paper = cv2.subtract(paper, border)
    if backdrop.hue is None:
        paper = with_bars_bridged(paper)
    if paper.shape != pixels.shape[:2]:
        paper = cv2.resize(paper, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    contours = outlines(paper)
    if doubtful or photograph or len(contours) < SHEET_PIECES:
        least = TRACED if doubtful else BY_COLOUR
        contours = [contour for contour in contours if _chance(contour, odds, paper.shape) > least]
    count = len(contours)
    if (doubtful or photograph) and contours:
        contours = without_lettering(contours, max(paper.shape))
    largest = max(map(cv2.contourArea, contours), default=0)
    if not (CRUMB_SIDE * max(paper.shape)) ** 2 <= largest <= CROWDED * paper.size:
        return None
    if backdrop.is_white and not (are_solid(contours) and _show_on_white(contours, pixels, backdrop)):
        return None
    pieces, crumbs = pieces_within(contours, pixels, paper)
    found = Split("backdrop", pixels, pieces, crumbs + count - len(contours), photograph)
    # A scanner tags its resolution and has no perspective; a camera cannot know its resolution.
    if (photograph or scan.dpi is None) and other.shape == paper.shape:
        found = _faced(
            found, cv2.drawContours(np.zeros_like(paper), contours, -1, 255, cv2.FILLED) & paper, other
        )
    depth = max(2, round(max(pixels.shape) / FRINGE_SIDE))
    return found._replace(pieces=[backdrop.unmixed(piece, depth=depth) for piece in found.pieces])


def _chance(contour: np.ndarray, odds: np.ndarray, size: tuple[int, ...]) -> float:
    """The network's mean chance of paper within a contour, on a scan of this height and width."""
    points = (contour * np.divide(odds.shape, size)[::-1]).astype(np.int32)
    x, y, width, height = cv2.boundingRect(points)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [points], 1, offset=(-x, -y))
    return float(np.mean(1 + np.tanh(odds[y : y + height, x : x + width][inside > 0] / 2)) / 2)


def _show_on_white(contours: list[np.ndarray], pixels: np.ndarray, lid: Backdrop) -> bool:
    """Whether a tone or a shadow outlines the pieces. Without either, the network only guesses."""
    inside = cv2.drawContours(np.zeros(pixels.shape[:2], np.uint8), contours, -1, 255, cv2.FILLED)[::2, ::2]
    off = (
        np.abs(as_rgb(np.ascontiguousarray(pixels[::2, ::2])) - lid.colour.astype(np.int16)).max(2) > LID_TONE
    )
    return bool(off[inside > 0].mean() > 0.5 or np.median(off[cv2.dilate(inside, np.ones((7, 7))) > inside]))


def _faced(found: Split, paper: np.ndarray, other: np.ndarray) -> Split:
    """The pieces as seen from square above. `other` is all that lacks the backdrop's colour."""
    view = view_of_card(cv2.bitwise_not(other))
    if view is None:
        view = view_of_pieces(found.pieces, (paper.shape[1], paper.shape[0]))
    if view is None:
        return found
    flat, view = flattened(found.pixels, view, _region(other, [piece.outline for piece in found.pieces]))
    paper = cv2.threshold(
        warped(paper, view, flat.shape[1::-1], cv2.BORDER_CONSTANT), 127, 255, cv2.THRESH_BINARY
    )[1]
    contours = outlines(paper)
    if not contours:
        return found
    return Split("backdrop", flat, pieces_within(contours, flat, paper)[0], found.crumbs, True, view)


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
