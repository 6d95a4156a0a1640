"""Telling blank paper from paper with ink, on an evened picture. When in doubt, it is not blank."""

import cv2
import numpy as np

# Specks stay under these counts of pixels at 150 dpi; one small letter passes them.
BLACK, BLACK_PIXELS = 128, 15
GREY, GREY_PIXELS = 160, 30
PALE, PALE_PIXELS = 215, 150  # pencil or a pale picture; counted after smoothing, which fades specks
BARE = 236  # the median tone of blank paper is no darker

NOISY = 7  # levels between neighbouring pixels, at the median; beyond it single pixels prove nothing
SMOOTHING = 1.4  # pixels, about half a stroke: it leaves a fifth of the noise and most of the ink
SIGNIFICANT = 5.0  # standard deviations of the smoothed noise
SIGNIFICANT_PIXELS = 4


def is_blank(grey: np.ndarray, mask: np.ndarray) -> bool:
    """`grey` is white outside `mask`."""
    sample = mask[::3, 1:] & mask[::3, :-1]
    steps = np.abs(np.diff(grey[::3].astype(np.int16)))[sample]
    if not len(steps):
        return True
    noisy = 2 * np.count_nonzero(steps > NOISY) > len(steps)
    if not noisy and (_count(grey, BLACK) >= BLACK_PIXELS or _count(grey, GREY) >= GREY_PIXELS):
        return False
    smooth = cv2.GaussianBlur(grey, (0, 0), SMOOTHING)
    level, lighter = np.quantile(smooth[mask], [0.5, 0.84])
    if not noisy:
        return bool(level >= BARE) and _count(smooth, PALE) < PALE_PIXELS
    # Ink only darkens, so the lighter half measures the noise alone. Clipped at white, noise darkens too.
    spread = 1.2 * (lighter - level) + 0.5
    return (
        bool(level >= BARE - 3 * spread) and _count(smooth, level - SIGNIFICANT * spread) < SIGNIFICANT_PIXELS
    )


def _count(grey: np.ndarray, darker_than: float) -> int:
    return int(np.count_nonzero(grey < darker_than))
