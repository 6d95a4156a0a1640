"""Long strokes that cross an outline. Where there is little ink, a few of them are all that proves a seam."""

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

WIDEST = 15  # units; what is dark over more than this is shade, or a picture
RIM = 3  # units inside the edge that a shadow may darken
DEPTHS = np.arange(4, 20, 3, dtype=np.float32)  # units inside the edge at which a stroke must show
SLANTS = np.tan(np.radians(np.linspace(-68, 68, 19), dtype=np.float32))  # from square to the edge
FAINT, CLEAR = 5, 15  # grey levels below the paper, between which a stroke comes to count in full
APART = 5  # outline points that hold one stroke at most


def crossings_of(grey: np.ndarray, cover: np.ndarray, rim: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """complex, for each point of the `rim`: the way in which a stroke runs into the paper from there.

    Its length is how clear the stroke is, from 0 to 1. The pictures are uint8, at one pixel to the unit.
    """
    ink = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_BLACKHAT, np.ones((WIDEST, WIDEST), np.uint8))
    ink[cv2.erode(cover, np.ones((2 * RIM + 1, 2 * RIM + 1), np.uint8), borderValue=0) < 128] = 0
    ways = -facing[:, None] * (1 + 1j * SLANTS)
    rays = (rim[:, None] + DEPTHS[:, None, None] * ways).astype(np.complex64)
    seen = np.array([cv2.remap(ink, ray.real.copy(), ray.imag.copy(), cv2.INTER_LINEAR) for ray in rays])
    darkness = np.sort(seen, axis=0)[1]  # the palest is passed over, since a bevel may have taken it
    # The mean settles ties, in favour of the ray that keeps to the middle of the stroke.
    rank = darkness + seen.mean(0)
    best = np.arange(len(rim)), rank.argmax(1)
    peaks = rank[best] == maximum_filter1d(rank[best], APART, mode="wrap")
    clarity = np.interp(darkness[best], (FAINT, CLEAR), (0, 1)) * peaks
    return (clarity * ways[best] / np.abs(ways[best])).astype(np.complex64)
