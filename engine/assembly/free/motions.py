"""Poses in bulk. A point is x + iy, and a motion (turn, shift) maps a point z to turn * z + shift.

The length of a turn is a scale. It is 1 but for the pieces of a photograph, while they are being fitted.
"""

import numpy as np


def _joined(turn: np.ndarray, shift: np.ndarray) -> np.ndarray:
    motions = np.empty((*shift.shape, 2), complex)
    motions[..., 0], motions[..., 1] = turn, shift
    return motions


def still(count: int) -> np.ndarray:
    """(count, 2): motions that move nothing."""
    return np.tile(np.array([1, 0], complex), (count, 1))


def from_poses(poses: np.ndarray) -> np.ndarray:
    """(..., 2) motions from (..., 3) rows of `Pose`."""
    x, y, turn = np.moveaxis(np.asarray(poses, float), -1, 0)
    return np.stack([np.exp(1j * turn), x + 1j * y], -1)


def to_poses(motions: np.ndarray) -> np.ndarray:
    return np.stack([motions[..., 1].real, motions[..., 1].imag, np.angle(motions[..., 0])], -1)


def move(motions: np.ndarray, points: np.ndarray) -> np.ndarray:
    return motions[..., 0] * points + motions[..., 1]


def chain(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Apply `inner`, then `outer`."""
    return _joined(outer[..., 0] * inner[..., 0], move(outer, inner[..., 1]))


def inverse(motions: np.ndarray) -> np.ndarray:
    back = 1 / motions[..., 0]
    return _joined(back, -back * motions[..., 1])


def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The second motion, seen from the frame that the first one moves."""
    return chain(inverse(first), second)


def mirrored(motions: np.ndarray) -> np.ndarray:
    """The same motions, seen from the back of the paper, where x runs the other way."""
    return motions.conj() * [1, -1]


def rigid(motions: np.ndarray, pivots: np.ndarray | complex = 0j) -> np.ndarray:
    """The motions without their scale. They still take the `pivots` to the same places."""
    turn = motions[..., 0] / np.abs(motions[..., 0])
    return _joined(turn, move(motions, np.asarray(pivots)) - turn * pivots)


def matching(fixed: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """The motions that best lay (..., n) `moving` points on `fixed` ones, by least squares."""
    fixed_centre, moving_centre = fixed.mean(-1), moving.mean(-1)
    twist = ((fixed - fixed_centre[..., None]) * (moving - moving_centre[..., None]).conj()).sum(-1)
    turn = np.exp(1j * np.angle(twist))
    return np.stack([turn, fixed_centre - turn * moving_centre], -1)


def sums(groups: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """(count,): the sum of the points in each group."""
    return np.bincount(groups, points.real, count) + 1j * np.bincount(groups, points.imag, count)
