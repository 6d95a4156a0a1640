"""Coding an outline with the edge encoder, in the weights that were tuned to tears.

Every outline is read clockwise, so the two edges of a seam run opposite ways. They match by the sum of
`code_a * REVERSED * code_b` over facing points, in nats. `engine.edges.code` describes the code.
"""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates

from engine.edges.code import CODE_UNIT
from engine.edges.surface import WHITE
from engine.edges.unroll import COLUMN_WIDTHS, OUTSIDE, unrolled
from engine.nets.runtime import run

LAP = 24  # points by which an outline is read past each end, so that its first and last codes have context
SQUARING = 5.0  # rows of smoothing for the direction in which the band runs into the paper
COURSE = 30.0  # rows of smoothing for the course that an edge's wiggles are measured from


def features_round(grey: np.ndarray, cover: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(rows, FEATURES): two rows for each of an outline's complex `points`, which are two pixels apart."""
    places = np.arange(-2 * LAP, 2 * (len(points) + LAP + len(points) % 2)) / 2 - 0.25
    rim = map_coordinates(points, [places], order=1, mode="grid-wrap")
    heading = np.unwrap(np.angle(np.gradient(rim)))
    outward = -1j * np.exp(1j * gaussian_filter1d(heading, SQUARING))
    depths = np.arange(OUTSIDE + 0.5 - sum(COLUMN_WIDTHS), OUTSIDE)
    band = (rim[:, None] + depths * outward[:, None]).astype(np.complex64)
    x, y = band.real.copy(), band.imag.copy()
    ink = 1 - cv2.remap(grey, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) / np.float32(WHITE)
    paper = cv2.remap(cover, x, y, cv2.INTER_LINEAR) / np.float32(255)
    bend = np.cumsum(gaussian_filter1d(heading, COURSE) - heading).astype(np.float32)
    return unrolled(ink, paper, np.full(len(rim), len(depths) - OUTSIDE - 0.5, np.float32), bend)


def codes_round(grey: np.ndarray, cover: np.ndarray, points: np.ndarray) -> np.ndarray:
    """int8, (len(points), CODE), in multiples of `CODE_UNIT`."""
    codes = run("encoder-torn", features_round(grey, cover, points)[None])[0, LAP : LAP + len(points)]
    return np.rint(codes / CODE_UNIT).clip(-127, 127).astype(np.int8)
