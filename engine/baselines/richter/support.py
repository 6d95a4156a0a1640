"""Support points: the corners of a polygon that approximates each outline (section 3 of the paper)."""

import cv2
import numpy as np

from engine.torn.outlines import Outlines

PRECISION = 1.2  # units by which the polygon may miss the outline; just above the lost fibres
ADJACENT = 6.0  # units within which a support point has its counterpart on the other piece


def support_points(outlines: Outlines, piece: int) -> np.ndarray:
    """The indices of the outline points that Douglas-Peucker keeps, in order."""
    points = outlines.points[outlines.span(piece)]
    corners = cv2.approxPolyDP(np.c_[points.real, points.imag], PRECISION * outlines.unit, closed=True)
    return outlines.starts[piece] + np.flatnonzero(np.isin(points, corners[:, 0] @ np.array([1, 1j])))


def inliers(on_a: np.ndarray, on_b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Among two pieces' aligned support points, in units: the positions of those that are counterparts."""
    distances = np.abs(on_a[:, None] - on_b)
    i, j = np.arange(len(on_a)), distances.argmin(1)
    mutual = (distances.argmin(0)[j] == i) & (distances[i, j] < ADJACENT)
    return i[mutual], j[mutual]
