"""Rigid motions of the plane."""

import math
from typing import NamedTuple

import numpy as np


def wrap(angle: float) -> float:
    """The same angle, between -pi and pi."""
    return (angle + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    """Turn by `turn` radians (clockwise on screen) about the origin, then move by (x, y)."""

    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0

    def __matmul__(self, inner: "Pose") -> "Pose":
        """`a @ b` applies b, then a: a's pose on the page @ b's pose from a = b's pose on the page."""
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return Pose(
            self.x + cos * inner.x - sin * inner.y,
            self.y + sin * inner.x + cos * inner.y,
            wrap(self.turn + inner.turn),
        )

    def inverse(self) -> "Pose":
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return Pose(-cos * self.x - sin * self.y, sin * self.x - cos * self.y, wrap(-self.turn))

    def matrix(self) -> np.ndarray:
        """The 3x3 homogeneous matrix."""
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return np.array([[cos, -sin, self.x], [sin, cos, self.y], [0.0, 0.0, 1.0]])

    def apply(self, points: np.ndarray) -> np.ndarray:
        """Move points of shape (..., 2)."""
        matrix = self.matrix()
        return points @ matrix[:2, :2].T + matrix[:2, 2]
