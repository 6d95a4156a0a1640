"""The maps between scans and pictures, also in the forms that OpenCV's warps take."""

import cv2
import numpy as np

from engine.model import Fragment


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


def on_picture(fragment: Fragment, points: np.ndarray) -> np.ndarray:
    """(n, 2): points of the scan, on the fragment's picture."""
    bent = cv2.perspectiveTransform(points[None], _to_picture(fragment))[0]
    return bent - _bend_at(fragment, bent)


def on_scan(fragment: Fragment, points: np.ndarray) -> np.ndarray:
    """(n, 2): points of the fragment's picture, on its scan."""
    bent = points + _bend_at(fragment, points)
    return cv2.perspectiveTransform(bent[None], np.linalg.inv(_to_picture(fragment)))[0]


def _to_picture(fragment: Fragment) -> np.ndarray:
    matrix = np.vstack([fragment.to_picture, [0, 0, 1]])
    return matrix @ fragment.keystone if len(fragment.keystone) else matrix


def _bend_at(fragment: Fragment, points: np.ndarray) -> np.ndarray:
    """(n, 2): how far unbending moved these points of the picture."""
    rows = np.arange(len(fragment.bend)) + 0.5
    return np.outer(np.interp(points[:, 1], rows, fragment.bend) if len(rows) else 0 * points[:, 1], [1, 0])
