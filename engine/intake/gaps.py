"""Gaps so narrow that the card shows in them only as a pale line."""

import cv2
import numpy as np

from engine.intake.backdrop import Backdrop, bold_pen
from engine.intake.piece import contours_of

BROAD = 0.03  # of the scan's length, about 9 mm: narrower shapes are shreds, which their width parts
SLIT = 2  # pen widths: the least length of a slit; a shorter one is the roughness of an edge
PALE = 20  # of 255: how much more of the card's hue a gap has than the paper on either side
LEAST_PART, MOST_GAP = 0.02, 0.05  # of the shape; lines that take more are print


def with_gaps_opened(paper: np.ndarray, pixels: np.ndarray, card: Backdrop) -> np.ndarray:
    """The mask, less each pale line that runs on from a slit and parts a shape. Ruled lines have no slit."""
    pen, paper = bold_pen(paper), paper.copy()
    for contour in contours_of(paper):
        area = cv2.contourArea(contour)
        if 2 * area <= BROAD * max(paper.shape) * cv2.arcLength(contour, True):
            continue
        x, y, width, height = cv2.boundingRect(contour)
        box = np.s_[y : y + height, x : x + width]
        own = cv2.fillPoly(np.zeros_like(paper[box]), [contour], 255, offset=(-x, -y))
        openings = contours_of(cv2.morphologyEx(own, cv2.MORPH_BLACKHAT, pen))
        slits = [each for each in openings if cv2.arcLength(each, True) > 2 * SLIT * len(pen)]
        if not slits:
            continue
        pale = cv2.morphologyEx(card.share_in(pixels[box]), cv2.MORPH_TOPHAT, pen) > PALE
        lines = cv2.morphologyEx(pale.view(np.uint8), cv2.MORPH_CLOSE, pen)
        labels = cv2.connectedComponents(cv2.drawContours(lines, slits, -1, 1, cv2.FILLED))[1]
        gaps = np.isin(labels, [labels[slit[0, 0, 1], slit[0, 0, 0]] for slit in slits])
        thin = np.count_nonzero(gaps) < MOST_GAP * area
        if thin and sum(cv2.contourArea(part) > LEAST_PART * area for part in contours_of(own * ~gaps)) > 1:
            paper[box][gaps & (own > 0)] = 0
    return paper
