"""Lettering on the backdrop, such as a watermark, whose letters stand out as pieces do."""

from itertools import compress

import cv2
import numpy as np

from engine.intake.outlines import CRUMB_SIDE

USUAL = 0.2  # of the paper is in pieces no larger than the usual one, which is thus seldom a clump
SMALL, THIN = 0.25, 0.45  # of the usual piece's area and breadth
NEIGHBOURS, REACH = 2, 2.5  # a bold letter has so many others in line with it, within so many of its heights


def without_lettering(contours: list[np.ndarray], side: int) -> list[np.ndarray]:
    """Less what is far smaller than the pieces, and thin or in a close row. `side` is the scan's length."""
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    breadths = 2 * areas / [cv2.arcLength(contour, True) for contour in contours]
    order = np.argsort(areas)
    usual = order[np.searchsorted(areas[order].cumsum(), USUAL * areas.sum())]
    small = areas < SMALL * areas[usual]
    letters = small & (breadths < min(THIN * breadths[usual], CRUMB_SIDE * side))
    boxes = np.array([cv2.boundingRect(contour) for contour in contours])
    middles, sizes = boxes[small, :2] + boxes[small, 2:] / 2, boxes[small, 2:].max(1)
    for index, middle, size in zip(np.flatnonzero(small), middles, sizes, strict=True):
        across, along = np.sort(np.abs(middles - middle) / size, axis=1).T
        in_row = np.count_nonzero((across < 1 / 3) & (along < REACH)) > NEIGHBOURS
        letters[index] |= in_row and breadths[index] < 2 * CRUMB_SIDE * side
    return list(compress(contours, ~letters))
