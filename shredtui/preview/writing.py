"""How large the writing is, and so how far a picture can shrink and still be read."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

INK_DEPTH = 40  # grey levels below the paper; anything paler is noise or show-through
NOISE_SPREADS = 5  # generous, since noise that is clipped at white looks smaller from that side
SMALLEST_LETTER, LARGEST_LETTER = 5, 90  # pixels; outside these lie specks, rules and pictures
HAIRLINE = 1.2  # pixels; a thinner stroke is a scratch or the edge of the paper
FEWEST_LETTERS = 4  # a median of fewer is chance
DOTS_PER_LETTER = 7  # the height at which a, e and s can be told apart in greys
DOTS_PER_STROKE = 1.1  # thinner strokes fade, and those of dense scripts run together
DOTS_PER_SPACING = 3.5  # with this much room between them, even thin strokes stay apart
USUAL_SCALE = 1.7  # suits 11-point print at 150 dpi
SCALE_STEPS = 4  # per doubling: coarse, so that the scale holds still from one question to the next


class Writing(NamedTuple):
    """One entry for each letter, in pixels."""

    heights: np.ndarray
    strokes: np.ndarray
    spacings: np.ndarray
    """How far apart its strokes lie: the area of its box over their length."""


def find_ink(grey: np.ndarray) -> np.ndarray:
    """bool, (h, w): what is darker than the paper by more than its noise, and larger than a speck."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    otsu, _ = cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)
    below = np.bincount(smooth[::3, ::3].ravel()).cumsum()
    # These two percentiles lie one standard deviation of noise apart.
    paper, brighter = np.searchsorted(below, below[-1] * np.array([0.6, 0.9]))
    dark = smooth <= min(otsu, paper - max(INK_DEPTH, NOISE_SPREADS * (brighter - paper)))
    return cv2.medianBlur(dark.astype(np.uint8), 3).astype(bool)


def measure_writing(inked: np.ndarray) -> Writing:
    """Take each blot of ink of a plausible size for a letter."""
    ink = inked.astype(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    rim = ink > cv2.erode(ink, cv2.getStructuringElement(cv2.MORPH_CROSS, (2, 2)))
    # An erosion from one side strips one pixel from each stroke's width.
    strokes = stats[:, cv2.CC_STAT_AREA] / np.maximum(np.bincount(labels[rim], minlength=count), 1)
    heights = stats[:, cv2.CC_STAT_HEIGHT]
    letters = (heights >= SMALLEST_LETTER) & (heights <= LARGEST_LETTER) & (strokes > HAIRLINE)
    letters[0] = False
    spacings = heights * stats[:, cv2.CC_STAT_WIDTH] * strokes / stats[:, cv2.CC_STAT_AREA].clip(1)
    return Writing(heights[letters], strokes[letters], spacings[letters])


def reading_scale(writings: Iterable[Writing]) -> float:
    """The most working pixels that one half block can stand for with the letters still legible."""
    heights, strokes, spacings = map(np.concatenate, zip(*writings, strict=True))
    if len(heights) < FEWEST_LETTERS:
        return USUAL_SCALE
    # A cut leaves scraps of a large hand, and those say little of its size. So the larger blots count.
    open_hand = min(
        np.percentile(spacings, 75) / DOTS_PER_SPACING, np.percentile(heights, 75) / DOTS_PER_LETTER
    )
    scale = max(min(np.median(heights) / DOTS_PER_LETTER, np.median(strokes) / DOTS_PER_STROKE), open_hand)
    return float(2 ** (np.round(np.log2(max(scale, 1)) * SCALE_STEPS) / SCALE_STEPS))
