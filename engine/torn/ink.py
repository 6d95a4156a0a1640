"""Codes for the ink along an edge, from a small convolutional network that runs in NumPy.

Two points on opposite sides of a seam match by the sum of `code_a * SIGNS * code_b`, plus a constant.
Over a dozen points in a row, that adds up to about the log odds that the picture carries on.
"""

import cv2
import numpy as np

from engine.torn.weights import Weights, shipped

DEPTHS = np.array([1.5, 2.5, 3.5, 4.5, 6, 7.5, 9, 11, 13, 16])  # units inside the edge that are read
KERNEL = 5
LAYERS = "first", "second", "third"  # the first reads every unit, and halves that to one code a point
CODE = 16
SIGNS = np.repeat(np.array([1, -1], np.float32), CODE // 2)  # a stroke's slant reverses across a seam


def strips(picture: np.ndarray, points: np.ndarray, inward: np.ndarray) -> np.ndarray:
    """float32, (len(points), 3 * len(DEPTHS)): darkness under complex pixel positions along an edge."""
    inside = (points[:, None] + DEPTHS * inward[:, None]).astype(np.complex64)
    samples = cv2.remap(
        picture, inside.real.copy(), inside.imag.copy(), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    colours = np.broadcast_to(np.atleast_3d(samples), (*inside.shape, 3))
    return 1 - colours.reshape(len(points), -1) / np.float32(255)


def codes(strip: np.ndarray, weights: Weights) -> np.ndarray:
    """(len(strip) / 2, CODE), from the strip that runs right round a piece."""
    values = strip
    for layer in LAYERS:
        centres = np.arange(0, len(values), 2 if layer == LAYERS[0] else 1)
        windows = values.take(centres[:, None] + np.arange(KERNEL) - KERNEL // 2, 0, mode="wrap")
        kernel, bias = (weights[name].astype(np.float32) for name in (layer, f"{layer}_bias"))
        values = np.maximum(windows.reshape(len(centres), -1) @ kernel + bias, 0)
    return values @ weights["output"] + weights["output_bias"]


def matches(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(...,): how well (..., CODE) codes carry on into those that face them."""
    return (one.astype(np.float32) * other) @ SIGNS + offset()


def offset() -> float:
    return float(shipped("ink")["offset"])
