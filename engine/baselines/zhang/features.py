"""The paper's consensus information (its section 2.2)."""

import cv2
import numpy as np

DIVISIONS = 3  # m in equation 2
SIGMA = 10.0  # pixels; the paper leaves the Gaussian's width open


def z_score(vectors: np.ndarray) -> np.ndarray:
    """Of each edge on its own; a blank edge becomes zeros."""
    centred = vectors - vectors.mean(-1, keepdims=True)
    return centred / np.maximum(centred.std(-1, keepdims=True), 1e-3)


def edge_pixels(band: np.ndarray, length: int) -> np.ndarray:
    """(length,): the outermost pixels of a band of ink (equation 1)."""
    return _fitted(band[:, 0], length)


def consensus(band: np.ndarray, length: int, *, enhanced: bool) -> np.ndarray:
    """The edge's divided pixels beside its text distribution (equations 2 to 4), z-scored."""
    pixels = edge_pixels(band, length)
    if not enhanced:
        return z_score(pixels)
    near = band[:, : int(4 * SIGMA)].astype(np.float32)
    text = _fitted(cv2.GaussianBlur(near, (0, 0), SIGMA)[:, 0], length)
    return z_score(np.concatenate([pixels.repeat(DIVISIONS), text]))


def _fitted(pixels: np.ndarray, length: int) -> np.ndarray:
    return np.pad(pixels[:length], (0, max(length - len(pixels), 0))).astype(np.float32)
