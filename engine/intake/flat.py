"""Pieces on flat white or black, as a program leaves them when it has cut them out.

Such a backdrop has no grain and no shadows, so whatever differs from it at all is paper: a white cloud on
white, or a dark tree on black.
"""

import cv2
import numpy as np

from engine.intake.finder import border_of
from engine.intake.piece import Piece

FLAT = 2  # levels by which a flat backdrop may vary
FLAT_SHARE = 0.55  # of the picture's border that it takes, though pieces may run off the rest
EXTREME = 4  # levels from pure white or pure black
PLAINLY_PAPER = 40  # levels from the backdrop: more than JPEG's ringing
LEAST_PAPER = 0.03  # of the picture
BROAD = np.ones((7, 7), np.uint8)  # any piece covers such a square somewhere, and ordinary print does not
NEIGHBOURS = np.ones((3, 3), np.uint8)


def off_flat(pixels: np.ndarray, pen: np.ndarray) -> np.ndarray | None:
    """255 where there is paper; None unless the backdrop is flat. Notches narrower than `pen` are ink."""
    border = border_of(pixels)
    border = border.reshape(len(border), -1)
    level = int(np.partition(border[:, 0], len(border) // 2)[len(border) // 2])
    if EXTREME < level < 255 - EXTREME:
        return None
    if np.count_nonzero((np.abs(border - np.int16(level)) <= FLAT).all(1)) < FLAT_SHARE * len(border):
        return None
    distance = cv2.absdiff(pixels, np.full(4, level, float))
    if distance.ndim == 3:
        red, green, blue = cv2.split(distance)
        distance = cv2.max(cv2.max(red, green), blue)
    broad = cv2.erode(distance, BROAD, borderType=cv2.BORDER_CONSTANT, borderValue=[0])
    if level > EXTREME and broad.max() <= FLAT:
        return None  # only print on white, as in most pieces of a grid
    plain = _beyond(distance, PLAINLY_PAPER)
    if cv2.countNonZero(plain) < LEAST_PAPER * plain.size:
        return None
    # Just outside most of the outline there is only backdrop, which shows how much compression disturbs it.
    outside = distance[cv2.dilate(plain, np.ones((7, 7))) > cv2.dilate(plain, np.ones((5, 5)))]
    noise = np.searchsorted(np.bincount(outside).cumsum(), 0.6 * len(outside))
    mask = _beyond(distance, min(FLAT + 5 * int(noise), PLAINLY_PAPER))
    if level <= EXTREME:
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, pen)
    # A blurred edge lies where the picture is half-way from the backdrop to the paper behind it.
    solid = cv2.compare(distance, cv2.dilate(distance, NEIGHBOURS) // 2, cv2.CMP_GE)
    return cv2.erode(mask, NEIGHBOURS) | (mask & solid)


def _beyond(distance: np.ndarray, levels: int) -> np.ndarray:
    return cv2.threshold(distance, levels, 255, cv2.THRESH_BINARY)[1]


def with_clean_rim(piece: Piece) -> np.ndarray:
    """The piece's pixels, with the outermost, which are part backdrop, coloured as those behind them."""
    core = cv2.erode(piece.paper, NEIGHBOURS, None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
    total = cv2.boxFilter(cv2.copyTo(piece.pixels, core), cv2.CV_16U, (3, 3), normalize=False)
    count = cv2.boxFilter(core // 255, -1, (3, 3), normalize=False)
    rim = np.nonzero((piece.paper > core) & (count > 0))
    pixels = piece.pixels.copy()
    pixels[rim] = (total[rim].T // count[rim]).T
    return pixels
