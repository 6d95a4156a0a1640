"""Mending a mask where colour misleads: print of the backdrop's colour, shadows, and marks on the table.

Colour places an edge to a pixel, and the finder network only roughly. So the network never draws an edge.
It only votes on regions that the mask itself proposes: notches in a piece, shadows beside it, separate blots.
"""

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import Backdrop
from engine.intake.recognise import STRIP_ASPECT
from engine.intake.survey import LIT, Survey
from engine.intake.touching import run_width

CLOSER_LOOK = 576  # the network's copy has about this many pixels squared, when it must tell shadows
MENDING_SIDE = 1500  # pixels along the copy on which regions are proposed
BRIDGES = 0.012, 0.04  # of the picture's length: the widths of the notches that are tried in turn
BROAD = 9  # pixels of the survey's copy: between narrower pieces the network may miss the gaps
GROOVE = 2  # pixels; anything thinner between a piece and its hull is the roughness of its edge
RECTANGLE, BITTEN = 0.95, 0.15  # a deep bite out of so good a rectangle is print, even at so low a chance
FLUSH = 0.85  # of a strip's width: shreds laid end to end by hand seldom face each other over so much
CONFUSED = 0.3  # a network that sees paper on so much of the backdrop has misread the scene
SUPPORT = 0.3  # of a piece must differ from the backdrop
SOUND = 0.85  # of its hull: a piece that fills so much needs no other to complete it
SURE = 200  # out of 255: such a chance makes paper of a place, whatever its colour
HOLE = 0.3  # a hole with a greater mean chance is print
SURELY_NOT = 0.25  # a blot with no greater chance of being paper, on average, is not


def without_shadows(mask: np.ndarray, pixels: np.ndarray, backdrop: Backdrop) -> np.ndarray:
    """The mask less what is coloured like a shadow, unless the network sees print there."""
    shadows = cv2.bitwise_and(mask, backdrop.shaded(pixels))
    # Ink is blurred into such greys too, but only thinly.
    if cv2.countNonZero(cv2.erode(shadows, np.ones((3, 3)))) < 0.003 * cv2.countNonZero(mask):
        return mask
    chance = _enlarged(_chance(finder.paper_odds(pixels, CLOSER_LOOK)), mask)
    mask = cv2.subtract(mask, cv2.bitwise_and(shadows, cv2.compare(chance, np.array(128), cv2.CMP_LT)))
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3)))


def with_notches_filled(mask: np.ndarray, pixels: np.ndarray, seen: Survey, *, by_hue: bool) -> np.ndarray:
    """The mask, with the gaps closed that the network takes for print. One made `by_hue` seldom has any."""
    odds = seen.odds
    if (by_hue and not seen.in_colour) or np.mean(odds[seen.bare] > 0) > CONFUSED:
        return mask
    coarse = cv2.resize(mask, odds.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if cv2.countNonZero(cv2.erode(coarse, np.ones((BROAD, BROAD)))) < 0.15 * cv2.countNonZero(coarse):
        if not seen.in_colour and seen.colour.mean() < LIT:
            return mask  # closing has won back the ink, and a vote might add the card in a strip's bend
        odds = finder.paper_odds(pixels, CLOSER_LOOK)
    step = -(-max(mask.shape) // MENDING_SIDE)
    small = np.ascontiguousarray(mask[step // 2 :: step, step // 2 :: step])
    chance = _enlarged(_chance(odds), small)
    rough = 2 * round(max(small.shape) / max(odds.shape)) + 1
    mended = _filled(small, chance)
    missed = cv2.subtract(cv2.compare(chance, np.array(128), cv2.CMP_GT), mended)
    if cv2.erode(missed, np.ones((rough // 2 + 1,) * 2)).any():
        bridged = _supported(_bridged(mended, chance, rough), mended)
        mended = mended if _were_whole(mended, bridged) else bridged
    if mended is small:
        return mask
    added = cv2.subtract(mended, small)
    # One pixel more seals each patch to the paper round it, but must not stand proud of the edge.
    seal = cv2.bitwise_and(cv2.dilate(added, np.ones((3, 3))), cv2.erode(mended, np.ones((3, 3))))
    added = cv2.bitwise_or(added, seal)
    return cv2.bitwise_or(mask, cv2.compare(_enlarged(added, mask), np.array(127), cv2.CMP_GT))


def _bridged(mask: np.ndarray, chance: np.ndarray, rough: int) -> np.ndarray:
    """`rough` is the width, in pixels, of the network's doubt along an edge."""
    groove, square = np.ones((GROOVE + 1,) * 2), np.ones((rough, rough))
    sure = cv2.erode(cv2.compare(chance, np.array(SURE), cv2.CMP_GT), square)
    mask = _filled(mask | sure, chance)
    for bridge in (None, *BRIDGES, None):
        proposal = _hulls(mask) if bridge is None else _closed(mask, bridge * max(mask.shape))
        gaps = cv2.morphologyEx(cv2.subtract(proposal, mask), cv2.MORPH_OPEN, groove)
        mask = _filled(mask | _likely(gaps, chance, 0.5), chance)
    bites = cv2.morphologyEx(cv2.subtract(_hulls(mask, least_fill=RECTANGLE), mask), cv2.MORPH_OPEN, groove)
    deep = _likely(bites, cv2.erode(bites, square), 0.1)
    return _filled(mask | _likely(deep, chance, BITTEN), chance)


def _supported(mended: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Less the blots that the network alone imagines."""
    return _likely(mended, mask, SUPPORT) | mask


def _were_whole(mask: np.ndarray, mended: np.ndarray) -> bool:
    """Whether mending would only tie together pieces that are sound and of a size."""
    before, after = (
        cv2.findContours(m, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0] for m in (mask, mended)
    )
    areas, hulls = (
        np.array([(cv2.contourArea(c), cv2.contourArea(cv2.convexHull(c))) for c in before]).reshape(-1, 2).T
    )
    sound = (areas > SOUND * hulls) & (areas > areas.max(initial=0) / 2)
    left = sum(cv2.contourArea(contour) > areas.max(initial=0) / 2 for contour in after)
    return bool(areas[sound].sum() > SOUND * areas.sum() and left < sound.sum())


def with_bars_bridged(mask: np.ndarray) -> np.ndarray:
    """On black card, a bold rule cuts a strip in two. Join what is flush, if that gives whole strips."""
    width = run_width(mask)
    if not width:
        return mask
    before = _lengths(mask, width)
    if not len(before) or np.mean(np.abs(before / np.median(before) - 1) < 0.05) > 0.7:
        return mask  # whole strips, or a machine's shreds in neat columns
    for along in (1, 0), (0, 1):
        line, across = (
            np.ones(np.maximum(1, np.multiply(way, round(side * width) | 1)))
            for way, side in ((along, 1.2), (along[::-1], FLUSH))
        )
        bars = cv2.morphologyEx(
            cv2.subtract(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, line), mask), cv2.MORPH_OPEN, across
        )
        after = _lengths(mask | bars, width)
        whole = after[after > 0.95 * after.max(initial=0)]
        slim = (
            len(whole)
            and STRIP_ASPECT * width < whole.min()
            and len(whole) * width > 0.5 * cv2.countNonZero(mask) / whole.max()
        )
        if slim and len(after) < len(before) and whole.sum() > 0.7 * after.sum():
            return mask | bars
    return mask


def _lengths(mask: np.ndarray, width: float) -> np.ndarray:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.array([max(cv2.minAreaRect(c)[1]) for c in contours if cv2.contourArea(c) > width**2 / 2])


def is_paper(contour: np.ndarray, odds: np.ndarray, size: tuple[int, ...]) -> bool:
    """Whether the network can believe that a contour, on a scan of this height and width, is a piece."""
    inside = np.zeros(odds.shape, np.uint8)
    cv2.fillPoly(inside, [(contour * np.divide(odds.shape, size[:2])[::-1]).astype(np.int32)], 1)
    return bool(np.mean(1 / (1 + np.exp(-np.clip(odds[inside > 0], -9, 9)))) > SURELY_NOT)


def _chance(odds: np.ndarray) -> np.ndarray:
    """uint8: the probability of paper, out of 255."""
    return (255 / (1 + np.exp(-np.clip(odds, -9, 9)))).astype(np.uint8)


def _enlarged(small: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.resize(small, like.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _filled(mask: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """With the holes filled that are print. Others are backdrop, between pieces that touch."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    holes = cv2.subtract(cv2.drawContours(mask.copy(), contours, -1, 255, cv2.FILLED), mask)
    return mask | _likely(holes, chance, HOLE) if holes.any() else mask


def _hulls(mask: np.ndarray, least_fill: float = 0) -> np.ndarray:
    """The convex hulls that fill at least this share of their tightest rectangles."""
    hulls = np.zeros_like(mask)
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour)
        if cv2.contourArea(hull) >= least_fill * np.prod(cv2.minAreaRect(hull)[1]):
            cv2.fillConvexPoly(hulls, hull, 255)
    return hulls


def _closed(mask: np.ndarray, width: float) -> np.ndarray:
    """Closed with a disc, by distances, which costs the same for any width."""
    near = cv2.distanceTransform(cv2.bitwise_not(mask), cv2.DIST_L2, 5) <= width / 2
    return cv2.compare(
        cv2.distanceTransform(near.view(np.uint8), cv2.DIST_L2, 5), np.array(width / 2), cv2.CMP_GT
    )


def _likely(regions: np.ndarray, chance: np.ndarray, least: float) -> np.ndarray:
    """Those connected regions whose mean chance of being paper is over `least`."""
    count, labels = cv2.connectedComponents(regions, connectivity=4)
    where = np.flatnonzero(regions > 0)
    owners = labels.take(where).astype(np.intp)
    means = np.bincount(owners, chance.take(where), count) / np.maximum(np.bincount(owners, None, count), 1)
    result = np.zeros_like(regions)
    result.put(where[means[owners] > 255 * least], 255)
    return result
