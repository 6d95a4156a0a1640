"""Mending a mask where colour misleads: print of the backdrop's colour, shadows, and marks on the table.

Colour places an edge to a pixel, and the finder network only roughly. So the network never draws an edge.
It only votes on regions that the mask itself proposes: notches in a piece, shadows beside it, separate blots.
"""

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import Backdrop

CLOSER_LOOK = 576  # the network's copy has about this many pixels squared, when it must tell shadows
MENDING_SIDE = 1500  # pixels along the copy on which regions are proposed
BRIDGES = 0.012, 0.04  # of the picture's length: the widths of the notches that are tried in turn
BROAD = 9  # pixels of the survey's copy: between narrower pieces the network may miss the gaps
GROOVE = 2  # pixels; anything thinner between a piece and its hull is the roughness of its edge
RECTANGLE, BITTEN = 0.95, 0.15  # a deep bite out of so good a rectangle is print, even at so low a chance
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


def with_notches_filled(
    mask: np.ndarray, pixels: np.ndarray, odds: np.ndarray, *, by_hue: bool
) -> np.ndarray:
    """The mask, with the gaps closed that the network takes for print. One made `by_hue` seldom has any."""
    coarse = cv2.resize(mask, odds.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if cv2.countNonZero(cv2.erode(coarse, np.ones((BROAD, BROAD)))) < 0.15 * cv2.countNonZero(coarse):
        if by_hue:
            return mask
        odds = finder.paper_odds(pixels, CLOSER_LOOK)
    step = -(-max(mask.shape) // MENDING_SIDE)
    small = np.ascontiguousarray(mask[step // 2 :: step, step // 2 :: step])
    chance = _enlarged(_chance(odds), small)
    seen = cv2.compare(chance, np.array(128), cv2.CMP_GT)
    rough = 2 * round(max(small.shape) / max(odds.shape)) + 1
    if not cv2.erode(cv2.subtract(seen, _filled(small)), np.ones((rough // 2 + 1,) * 2)).any():
        return mask
    sure = cv2.erode(cv2.compare(chance, np.array(200), cv2.CMP_GT), np.ones((rough, rough)))
    mended = _filled(cv2.bitwise_or(small, sure))
    for bridge in (None, *BRIDGES, None):
        proposal = _hulls(mended) if bridge is None else _closed(mended, bridge * max(small.shape))
        gaps = cv2.morphologyEx(cv2.subtract(proposal, mended), cv2.MORPH_OPEN, np.ones((GROOVE + 1,) * 2))
        mended = _filled(cv2.bitwise_or(mended, _likely(gaps, chance, 0.5)))
    bites = cv2.subtract(_hulls(mended, least_fill=RECTANGLE), mended)
    bites = cv2.morphologyEx(bites, cv2.MORPH_OPEN, np.ones((GROOVE + 1,) * 2))
    deep = _likely(bites, cv2.erode(bites, np.ones((rough, rough))), 0.1)
    mended = _filled(cv2.bitwise_or(mended, _likely(deep, chance, BITTEN)))
    added = cv2.subtract(mended, _filled(small))
    # One pixel more seals each patch to the paper round it, but must not stand proud of the edge.
    added = cv2.bitwise_and(cv2.dilate(added, np.ones((3, 3))), cv2.erode(mended, np.ones((3, 3)))) | added
    return cv2.bitwise_or(mask, cv2.compare(_enlarged(added, mask), np.array(127), cv2.CMP_GT))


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


def _filled(mask: np.ndarray) -> np.ndarray:
    """With its small holes filled. Large ones may be card between pieces that touch."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        c
        for i, c in enumerate(contours)
        if nesting[0, i, 3] >= 0 and len(c) < 200 and cv2.contourArea(c) < 1e-3 * mask.size
    ]
    return cv2.drawContours(mask.copy(), holes, -1, 255, cv2.FILLED)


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
    owners = labels.take(where)
    means = np.bincount(owners, chance.take(where), count) / np.maximum(np.bincount(owners, None, count), 1)
    result = np.zeros_like(regions)
    result.put(where[means[owners] > 255 * least], 255)
    return result
