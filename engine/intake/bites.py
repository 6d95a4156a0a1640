"""Print of the backdrop's own colour, which takes a bite out of a piece, or cuts a strip in two."""

import cv2
import numpy as np

from engine.intake.litter import RECTANGLE
from engine.intake.piece import contours_of
from engine.intake.recognise import STRIP_ASPECT
from engine.intake.touching import run_width

BITE = 0.08  # the mean chance of paper from which a bite out of a rectangle is print
DEEP = 0.04  # of a rectangle's width: a shallower bite is the roughness of its edge
STROKE, LETTER = 0.2, 1.2  # of a rectangle's width: on black, a bite so narrow and so short is ink
FLUSH = 0.85  # of a strip's width: shreds laid end to end by hand seldom face each other over so much


def bites_of(paper: np.ndarray, chance: np.ndarray, *, on_black: bool) -> np.ndarray:
    """bool: the bites out of rectangular pieces that are likelier to be print than backdrop."""
    mask, bites = paper.view(np.uint8), np.zeros(paper.shape, np.uint8)
    for hull in map(cv2.convexHull, contours_of(mask)):
        (x, y, width, height), sides = cv2.boundingRect(hull), cv2.minAreaRect(hull)[1]
        stiff = max(sides) < STRIP_ASPECT * min(sides)  # a strip bends, and its hull then takes in backdrop
        if not stiff or cv2.contourArea(hull) <= RECTANGLE * np.prod(sides):
            continue
        box = np.s_[y : y + height, x : x + width]
        within: np.ndarray = cv2.fillPoly(np.zeros((height, width), np.uint8), [hull], 1, offset=(-x, -y))
        rough = np.ones((max(3, round(DEEP * min(sides)) | 1),) * 2)
        gaps = cv2.morphologyEx(within & ~mask[box], cv2.MORPH_OPEN, rough)
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(gaps)
        means = np.bincount(labels.ravel(), chance[box].ravel(), count) / boxes[:, cv2.CC_STAT_AREA].clip(1)
        deep, broad = (
            np.isin(range(count), labels[_inner(region, share * min(sides))])
            for region, share in ((within, 2 * DEEP), (gaps, STROKE))
        )
        stroke = ~broad & (boxes[:, 2:4].max(1) < LETTER * min(sides))
        short = boxes[:, 2:4].max(1) < max(sides) / 2  # or it is the gap between two that touch
        printed = deep & short & ((means > BITE) | (stroke & on_black))
        printed[0] = False
        bites[box] |= cv2.dilate(printed[labels].view(np.uint8), np.ones((3, 3))) & within
    return bites > 0


def _inner(region: np.ndarray, side: float) -> np.ndarray:
    """bool: the middles of the squares of this side that fit in the region."""
    return cv2.erode(region, np.ones((round(side) | 1,) * 2), borderValue=[0]) > 0


def with_bars_bridged(mask: np.ndarray) -> np.ndarray:
    """On black card, a bold rule cuts a strip in two. Join what is flush, if that gives whole strips."""
    width = run_width(mask)
    if not width:
        return mask
    before = _lengths(mask, width)
    if not len(before):
        return mask
    alike = np.mean(np.abs(before / np.median(before) - 1) < 0.05)
    if alike == 1 or (alike > 0.7 and np.median(before) < STRIP_ASPECT * width):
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
    contours = contours_of(mask)
    return np.array([max(cv2.minAreaRect(c)[1]) for c in contours if cv2.contourArea(c) > width**2 / 2])
