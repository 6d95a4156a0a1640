"""Telling blank paper from paper with ink. Specks and scanner noise are not ink."""

import cv2
import numpy as np

INK_DEPTH = 105  # levels below white
INK_PIXELS = 11  # at 150 dpi; a full stop has about this many


def is_blank(grey: np.ndarray, mask: np.ndarray) -> bool:
    return cv2.countNonZero((grey < 255 - INK_DEPTH).view(np.uint8) & mask) < INK_PIXELS
