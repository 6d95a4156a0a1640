"""The stroke network: a code for each row of an edge, whose products say whether ink runs on across a cut.

It is a small residual network of one-dimensional convolutions, trained by `training.shreds.network`.
"""

from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("network.npz")
DILATIONS = (1, 2, 4, 1)  # in pairs of rows; a code sees 18 rows up and down
CODE = 24
SIGNS = np.repeat(np.array([1, -1], np.float32), CODE // 2)
"""Two facing rows score `(first * SIGNS) @ second`, whichever of them is called the first."""


def stroke_codes(windows: np.ndarray, wear: float) -> np.ndarray:
    """(edges, rows, CODE) for ink windows (edges, rows, DEPTH) with an even number of rows."""
    first, *blocks, last = _layers()
    edges, rows, _ = windows.shape
    inputs = np.pad(windows, ((0, 0), (0, 0), (0, 1)), constant_values=wear)
    units = _convolved(inputs.reshape(edges, rows // 2, -1), first, 1)
    for block, dilation in zip(blocks, DILATIONS, strict=True):
        units += _convolved(np.maximum(units, 0), block, dilation)
    codes = np.maximum(units, 0).reshape(-1, units.shape[-1]) @ last[:-1] + last[-1]
    return codes.reshape(edges, rows, CODE)


def _convolved(units: np.ndarray, layer: np.ndarray, step: int) -> np.ndarray:
    flat = units.reshape(-1, units.shape[-1])
    above, level, below = ((flat @ tap).reshape(*units.shape[:2], -1) for tap in np.split(layer[:-1], 3))
    level += layer[-1]
    level[:, step:] += above[:, :-step]
    level[:, :-step] += below[:, step:]
    return level


@cache
def _layers() -> list[np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return [stored[name].astype(np.float32) for name in stored.files]
