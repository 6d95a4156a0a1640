"""What shows beyond the edge of the card: a scanner's lid or frame, or a table."""

import cv2
import numpy as np

from engine.intake.piece import contours_of

SMALL_SIDE = 900  # pixels; the card's edge is found on a copy of about this size
LEAST_CARD = 0.002  # of the scan: a smaller patch of the card's colour is print, or a glint on the frame
ALONG_A_SIDE = 0.8  # a border runs at least this share of the scan's width or height
BESIDE_CARD = 0.25  # and this share of its inner edge meets bare card, where a piece's would meet paper
LETTERS, LETTER_AREA = 8, 10  # a band with so many dark marks of this size is a strip along the edge
TABLE_SHARE, SURELY_TABLE = 0.04, 0.85  # so broad a band, with so much that is not paper, is a table
LIGHT = 0.8  # of the band's usual tone
RIM = 0.006  # of the scan's length, about 2 mm


def without_border(paper: np.ndarray, pixels: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The mask `paper`, less what lies outside the card. `odds` are the finder network's."""
    step = max(1, max(paper.shape) // SMALL_SIDE)
    card = cv2.bitwise_not(paper[::step, ::step])
    patches = [contour for contour in contours_of(card) if cv2.contourArea(contour) >= LEAST_CARD * card.size]
    if not patches:
        return paper
    beyond = np.full_like(card, 255)
    cv2.fillConvexPoly(beyond, cv2.convexHull(np.concatenate(patches)), 0)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(beyond)
    outside = np.zeros_like(card)
    for label in range(1, count):
        if (boxes[label, 2:4] < ALONG_A_SIDE * np.array(card.shape[::-1])).all():
            continue
        band = (labels == label).view(np.uint8)
        # The card's edge is never quite straight; a sliver left along it would tie strips together.
        wider = cv2.dilate(band, np.ones((5, 5)))
        coarse = cv2.resize(band, odds.shape[::-1], interpolation=cv2.INTER_NEAREST)
        table = coarse.mean() > TABLE_SHARE and np.mean(odds[coarse > 0] < 0) > SURELY_TABLE
        beside_card = card[wider > band].mean() >= 255 * BESIDE_CARD
        if table or (beside_card and not _lettered(pixels[::step, ::step], band)):
            outside[wider > 0] = 1
    if outside.any():
        full = cv2.resize(255 * outside, None, None, step, step, cv2.INTER_NEAREST)
        paper = cv2.subtract(paper, full[: paper.shape[0], : paper.shape[1]])
    return _without_hairlines(paper)


def _lettered(pixels: np.ndarray, band: np.ndarray) -> bool:
    grey = pixels if pixels.ndim == 2 else pixels[..., 1]
    usual = np.median(grey[band > 0])
    light = (grey > LIGHT * usual) * band
    contours, nesting = cv2.findContours(light, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    marks = [c for index, c in enumerate(contours) if nesting[0, index, 3] >= 0]
    return sum(cv2.contourArea(mark) >= LETTER_AREA for mark in marks) >= LETTERS


def _without_hairlines(paper: np.ndarray) -> np.ndarray:
    """Where the card only just ends, a line of lid too thin to be a band joins all that runs off it."""
    rim = max(round(RIM * max(paper.shape)), 1)
    pen = np.ones((rim // 2 | 1,) * 2)
    result = paper.copy()
    for turns in range(4):
        before, after = np.rot90(paper, turns)[: 2 * rim].copy(), np.rot90(result, turns)
        opened = cv2.morphologyEx(before, cv2.MORPH_OPEN, pen, None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
        after[:rim] &= opened[:rim]
    return result
