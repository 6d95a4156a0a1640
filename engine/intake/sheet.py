"""Finding the pieces on a scanner's sheet or in a photograph, with its light and perspective mended.

On plain card, colour traces the edges, if the finder network bears it out. Otherwise the network does.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import SAME_COLOUR, Backdrop, as_rgb, distance
from engine.intake.bites import with_bars_bridged
from engine.intake.border import without_border
from engine.intake.decode import Scan
from engine.intake.gaps import with_gaps_opened
from engine.intake.lettering import without_lettering
from engine.intake.lid import show_on_lid
from engine.intake.outlines import CRUMB_SIDE, Split, are_solid, outlines, pieces_within
from engine.intake.perspective import flattened, view_of_card, view_of_pieces, warped
from engine.intake.piece import SHEET_PIECES
from engine.intake.survey import Survey, survey
from engine.intake.tracing import traced

SPLIT_PIXELS = 40_000_000  # outlines are found at 600 dpi or less; finer would only cost memory
CROWDED = 0.97  # of a sheet: a piece that covers more is the scan itself, whose print passed for card
FRINGE_SIDE = 1400  # the card's colour bleeds in by one pixel for each so many along the scan
GAINS = 0.4, 2.5  # the most that evening the light may darken and brighten
AT_FIRST, AT_LAST = 0.25, 0.8  # the least mean chance of paper in a piece, by the first and the last look
SURE = 1.5  # log odds from which the network disputes what colour says of a pixel
DISPUTED = 0.002  # of the paper: so much dispute is no reason to look closer
MISLED = 0.02  # of the paper: a network that finds so much in bare card is not heeded


def on_sheet(scan: Scan) -> Split | None:
    """None if no pieces stand out from a backdrop."""
    pixels, small = scan.pixels, _at_split_size(scan.pixels)
    for ways in 1, len(finder.WAYS):  # most sheets need only a glance
        odds = finder.first_looks(small, ways)
        seen = survey(small, odds)
        if (paper := _by_colour(small, odds, seen)) is not None:
            break
    if seen is None:
        return None
    backdrop, photograph, closer = seen.backdrop, seen.gain is not None, None
    if paper is None or seen.in_colour or _loses_print(small, paper, odds, backdrop):
        if paper is not None:  # colour still vouches for what it found
            odds = np.where(_sample(paper, odds) > 0, odds.clip(finder.SUREST), odds)
        paper, closer = traced(small, odds, backdrop)
        paper = with_bars_bridged(paper)
    if paper.shape != pixels.shape[:2]:
        paper = cv2.resize(paper, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    shapes = outlines(paper)
    contours = shapes
    if photograph or closer is not None or len(shapes) < SHEET_PIECES:
        contours = [contour for contour in contours if _chance(contour, odds, paper.shape) > AT_FIRST]
    if closer is not None:
        contours = [contour for contour in contours if _chance(contour, closer, paper.shape) > AT_LAST]
    if contours and (photograph or closer is not None):
        contours = without_lettering(contours, max(paper.shape))
    largest = max(map(cv2.contourArea, contours), default=0)
    if not (CRUMB_SIDE * max(paper.shape)) ** 2 <= largest <= CROWDED * paper.size:
        return None
    if backdrop.is_white and not (are_solid(contours) and show_on_lid(contours, pixels, backdrop.colour)):
        return None
    if seen.gain is not None:
        pixels = _levelled(pixels, seen.gain)
    pieces, crumbs = pieces_within(contours, pixels, paper)
    found = Split("backdrop", pixels, pieces, crumbs + len(shapes) - len(contours), photograph)
    # A scanner tags its resolution and has no perspective; a camera cannot know its resolution.
    if (photograph or scan.dpi is None) and small.shape[:2] == paper.shape:
        kept = cv2.min(cv2.drawContours(np.zeros_like(paper), contours, -1, 255, cv2.FILLED), paper)
        found = _faced(found, kept, backdrop.mask(small))
    depth = max(2, round(max(pixels.shape) / FRINGE_SIDE))
    return found._replace(pieces=[backdrop.unmixed(piece, depth=depth) for piece in found.pieces])


def _by_colour(pixels: np.ndarray, odds: np.ndarray, seen: Survey | None) -> np.ndarray | None:
    """The mask of all that lacks the card's colour. None unless it is plain card, and the network agrees."""
    if seen is None or not seen.plain:
        return None
    card, other = seen.backdrop, seen.backdrop.mask(pixels)
    if seen.gain is not None:
        other = cv2.subtract(other, card.shaded(pixels))
    paper = without_border(other, pixels, odds)
    paper = with_bars_bridged(paper) if card.hue is None else with_gaps_opened(paper, pixels, card)
    # What has the paper's very colour is beyond dispute. Glare and the floor seldom have.
    unlike = distance(_sample(pixels, odds), card.paper) > SAME_COLOUR
    return None if _share((_sample(paper, odds) > 0) & (odds < -SURE) & unlike, odds) > DISPUTED else paper


def _loses_print(pixels: np.ndarray, paper: np.ndarray, odds: np.ndarray, card: Backdrop) -> bool:
    """Whether the network sees paper in what has the card's hue but not its colour, or in black on black."""
    sample = _sample(pixels, odds)
    apart = distance(sample, card.local)
    lost = (_sample(paper, odds) == 0) & (odds > SURE)
    on_card = _share(lost & (apart <= SAME_COLOUR), odds)
    if card.hue is None:
        return on_card > DISPUTED
    printed = lost & (apart > SAME_COLOUR) & (card.share_in(sample) > 127)
    return on_card < MISLED and _share(printed, odds) > DISPUTED


def _share(disputed: np.ndarray, odds: np.ndarray) -> float:
    """Of the paper, without what is thin, as edges are."""
    return cv2.countNonZero(cv2.erode(disputed.view(np.uint8), np.ones((3, 3)))) / int(np.sum(odds > 0))


def _sample(picture: np.ndarray, odds: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, odds.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _chance(contour: np.ndarray, odds: np.ndarray, size: tuple[int, ...]) -> float:
    """The network's mean chance of paper within a contour, on a scan of this height and width."""
    points = (contour * np.divide(odds.shape, size)[::-1]).astype(np.int32)
    x, y, width, height = cv2.boundingRect(points)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [points], 1, offset=(-x, -y))
    return float(np.mean(1 + np.tanh(odds[y : y + height, x : x + width][inside > 0] / 2)) / 2)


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
