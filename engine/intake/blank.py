"""Telling blank paper from paper with ink, on an evened picture. When in doubt, it is not blank."""

from collections.abc import Iterable

import cv2
import numpy as np

# Specks stay under these counts of pixels at 150 dpi; one small letter passes them.
BLACK, BLACK_PIXELS = 128, 15
GREY, GREY_PIXELS = 160, 30
PALE, PALE_PIXELS = 215, 150  # pencil or a pale picture; counted after smoothing, which fades specks
BARE = 236  # the mean tone of blank paper is no darker

NOISE_ROWS = 4  # one row in so many is enough to measure the noise
SMOOTHING = 1.4  # pixels, about half a stroke: it leaves a fifth of the noise and most of the ink
# In units of `noise_of`, for Gaussian noise clipped at white:
DEEPEST_NOISE = 10.0  # four standard deviations of one pixel
DEEPEST_SMOOTHED = 1.5  # five, after smoothing

LEAST_INK = 4 * 255  # what stands clear of the noise must add up to more than a speck of four black pixels


def noise_of(pictures: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    """The usual step between neighbouring pixels, on the quieter of these grey pictures and their masks."""
    medians = []
    for grey, mask in pictures:
        steps = np.abs(np.diff(grey.astype(np.int16)))[mask[:, 1:] & mask[:, :-1]]
        medians.append(np.searchsorted(np.bincount(steps).cumsum(), len(steps) / 2))
    return float(np.quantile(medians, 0.25))


def is_blank(grey: np.ndarray, mask: np.ndarray, *, noise: float) -> bool:
    """`grey` is white outside `mask`, and `noise` is the pile's."""
    beyond_noise = 255 - DEEPEST_NOISE * noise
    for tone, pixels in (BLACK, BLACK_PIXELS), (GREY, GREY_PIXELS):
        if _count(grey, min(tone, beyond_noise)) >= pixels:
            return False
    level = float(grey[mask].mean())
    if level < BARE - noise:  # clipping takes the lighter half of the noise, and so darkens the paper
        return False
    # Outside the paper is level too, or the edge would have more of the noise than the middle.
    smooth = cv2.GaussianBlur(
        (grey - np.float32(level)) * mask, (0, 0), SMOOTHING, None, 0, cv2.BORDER_CONSTANT
    )
    if beyond_noise < GREY:
        return bool(-smooth[smooth < -DEEPEST_SMOOTHED * noise].sum() < LEAST_INK)
    return _count(smooth, PALE - 255) < PALE_PIXELS


def _count(grey: np.ndarray, darker_than: float) -> int:
    return int(np.count_nonzero(grey < darker_than))
