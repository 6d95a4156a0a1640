"""Telling coloured print from the coloured fringes that a scanner gives to black print."""

import cv2
import numpy as np

PATCH = 5  # pixels; the fringes on the two sides of a stroke have opposite hues, and cancel out over so many
LINE_WIDTH = 2  # pixels: a coloured line so thin must still count


def coloured(picture: np.ndarray, least: int) -> np.ndarray:
    """bool, (h, w): where an RGB picture's channels differ by more than `least` levels, fringes aside."""
    around = _chroma(cv2.blur(picture, (PATCH, PATCH)))
    return (_chroma(picture) > least) & (around >= least * LINE_WIDTH // PATCH)


def _chroma(picture: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)
