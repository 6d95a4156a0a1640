"""Closing the seams of a page, so that the letters on them can be read.

A blade or a tear scrapes the ink off a millimetre or so, and the two sides never lie quite in line. A small
convolutional network, which `python -m training.mending` fits to pages of our own making, redraws a narrow
band along each seam. What it draws is a guess: it is shown to Tesseract, and never exported.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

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
    given = np.pad(np.dstack([ink, seams]), [(OVERLAP, OVERLAP + height % 2), (0, width % 2), (0, 0)])
    for top in range(0, height, SLAB):
        rows = slice(top, top + SLAB)
        if (inked := np.flatnonzero(((ink[rows] > FAINT) & band[rows]).any(0))).size:
            columns = slice(max(0, inked[0] - 2 * OVERLAP) & ~1, (inked[-1] + 2 * OVERLAP) & ~1)
            part = result[rows, columns]
            change = network(given[top : top + SLAB + 2 * OVERLAP, columns])[OVERLAP:]
            part += change[: part.shape[0], : part.shape[1]] * band[rows, columns]
    return result.clip(0, 1)


def band_round(seams: np.ndarray) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * BAND + 1, 2 * BAND + 1))
    return cv2.dilate((seams > 0.2).view(np.uint8), disc) > 0


def network(given: np.ndarray) -> np.ndarray:
    """From ink and seams (h, w, 2), with h and w even, to the ink to add (h, w)."""
    weights, rows, columns = _weights(), given.shape[0] // 2, given.shape[1] // 2
    cells = given.reshape(rows, 2, columns, 2, 2).transpose(0, 2, 4, 1, 3).reshape(rows, columns, 8)
    for layer, dilation in enumerate(DILATIONS):
        found = np.maximum(
            _convolved(cells, weights[f"kernel{layer}"], dilation) + weights[f"bias{layer}"], 0
        )
        cells = cells + found if layer else found
    change = cells @ weights["kernel_out"][0, 0] + weights["bias_out"]
    return change.reshape(rows, columns, 2, 2).transpose(0, 2, 1, 3).reshape(given.shape[:2])


def _convolved(cells: np.ndarray, kernel: np.ndarray, dilation: int) -> np.ndarray:
    """`kernel` is (3, 3, channels in, channels out)."""
    rows, columns = cells.shape[:2]
    padded = np.pad(cells, [(dilation, dilation), (dilation, dilation), (0, 0)])
    total = np.zeros((rows, columns, kernel.shape[3]), np.float32)
    for y, x in np.ndindex(3, 3):
        total += padded[y * dilation :][:rows, x * dilation :][:, :columns] @ kernel[y, x]
    return total


@cache
def _weights() -> dict[str, np.ndarray]:
    with files("engine.reading").joinpath("mending.npz").open("rb") as file:
        return {name: array.astype(np.float32) for name, array in np.load(file).items()}
