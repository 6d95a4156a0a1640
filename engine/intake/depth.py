"""Samples of more than 8 bits, brought down to 8."""

import cv2
import numpy as np

# A 16- or 32-bit file often holds a sensor's narrower range, and no tag need say so. Paper is never dark
# enough to pass for the next range down.
WHITES = (255, 1023, 4095, 65_535, 2**24 - 1, 2**32 - 1)
OVERSHOOT = 1.5  # sharpening leaves floating-point samples above white


def eight_bits(deep: np.ndarray) -> np.ndarray:
    """White is the least of the usual full scales that holds every sample."""
    if deep.dtype == np.uint8:
        return deep
    if deep.dtype.kind == "f":
        deep = np.nan_to_num(deep, nan=0, posinf=0, neginf=0)
        peak = float(np.quantile(deep[::4, ::4], 0.999)) / OVERSHOOT
        white = next((white for white in (1, *WHITES) if peak <= white), peak)
    else:
        peak = int(deep.max())
        white = min(next((white for white in WHITES if peak <= white), peak), np.iinfo(deep.dtype).max)
    samples = deep if deep.dtype == np.uint16 else np.maximum(deep, 0).astype(np.float32)
    return cv2.convertScaleAbs(samples, alpha=255 / white)
