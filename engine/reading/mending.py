"""Closing the seams of a page, so that the letters on them can be read.

A blade or a tear scrapes the ink off a millimetre or so, and the two sides never lie quite in line. A small
convolutional network, which `python -m training.mending` fits to pages of our own making, redraws a narrow
band along each seam. What it draws is a guess: it is shown to Tesseract, and never exported.
"""

import cv2
import numpy as np

from engine.nets import runtime

DPI = 200  # of the pictures that the network takes
BAND = 7  # pixels on either side of a seam that it may change
DILATIONS = 1, 2, 3, 1  # of its 3 x 3 convolutions, which work on cells of 2 x 2 pixels
SLAB = 128  # rows at a time, which stay in the processor's cache
OVERLAP = 2 * sum(DILATIONS)  # rows that one result depends on, above and below
FAINT = 0.25  # a slab with no darker ink near a seam has nothing to mend


def mended(ink: np.ndarray, seams: np.ndarray) -> np.ndarray:
    """`ink` runs from 0 for paper to 1, and `seams` is 1 between pieces and 0 on them. Both are float32."""
    band = band_round(seams)
    result, (height, width) = ink.copy(), ink.shape
    given = np.pad([ink, seams], [(0, 0), (OVERLAP, OVERLAP + height % 2), (0, width % 2)])
    for top in range(0, height, SLAB):
        rows = slice(top, top + SLAB)
        if (inked := np.flatnonzero(((ink[rows] > FAINT) & band[rows]).any(0))).size:
            columns = slice(max(0, inked[0] - 2 * OVERLAP) & ~1, (inked[-1] + 2 * OVERLAP) & ~1)
            part = result[rows, columns]
            change = runtime.run("mending", given[None, :, top : top + SLAB + 2 * OVERLAP, columns])
            change = change[0, OVERLAP:]
            part += change[: part.shape[0], : part.shape[1]] * band[rows, columns]
    return result.clip(0, 1)


def band_round(seams: np.ndarray) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * BAND + 1, 2 * BAND + 1))
    return cv2.dilate((seams > 0.2).view(np.uint8), disc) > 0
