"""Poses in bulk: arrays of shape (..., 3), whose rows are the fields of a `Pose`. They broadcast."""

import numpy as np


def wrapped(angles: np.ndarray) -> np.ndarray:
    """The same angles, between -pi and pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def compose(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Apply `inner`, then `outer`, as `Pose.__matmul__` does."""
    outer, inner = np.asarray(outer, float), np.asarray(inner, float)
    cos, sin = np.cos(outer[..., 2]), np.sin(outer[..., 2])
    x = outer[..., 0] + cos * inner[..., 0] - sin * inner[..., 1]
    y = outer[..., 1] + sin * inner[..., 0] + cos * inner[..., 1]
    return np.stack([x, y, wrapped(outer[..., 2] + inner[..., 2])], -1)


def inverse(poses: np.ndarray) -> np.ndarray:
    poses = np.asarray(poses, float)
    x, y, cos, sin = poses[..., 0], poses[..., 1], np.cos(poses[..., 2]), np.sin(poses[..., 2])
    return np.stack([-cos * x - sin * y, sin * x - cos * y, wrapped(-poses[..., 2])], -1)


def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where `second` lies in the frame of `first`."""
    return compose(inverse(first), second)


def mirrored(poses: np.ndarray) -> np.ndarray:
    """The same poses, seen from the back of the paper."""
    return poses * np.array([-1, 1, -1])
