"""The engine's maps in the forms that OpenCV's warps take."""

import cv2
import numpy as np


def by_index(matrix: np.ndarray) -> np.ndarray:
    """(2, 3): OpenCV puts a pixel's centre at its index, where the engine puts its corner."""
    return np.column_stack([matrix[:2, :2], matrix[:2, 2] + matrix[:2, :2].sum(1) / 2 - 0.5])


def unbending(to_picture: np.ndarray, bend: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The x and y maps for `cv2.remap` that draw a picture of `len(bend)` rows, as `Fragment` defines it."""
    rows, columns = np.arange(len(bend)), np.arange(width, dtype=np.float32)
    x, y = (
        np.float32(a) * columns + (a * bend + b * rows + c).astype(np.float32)[:, None]
        for a, b, c in cv2.invertAffineTransform(by_index(to_picture))
    )
    return x, y
