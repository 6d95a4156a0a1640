"""A small U-Net that says where the paper is on a reduced copy of a scan or photograph.

It sees the whole scene, so it can tell what no colour can: which of two colours is the card, a shadow from
dark print, a pale sky from the table. `python -m training.finder` fits it on simulated scenes.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

WEIGHTS = "finder.npz"
LEVELS = 5  # each at half the resolution of the last, from a half of the picture's to a thirty-second
GAIN = 10  # stretches faint differences, as of white print on a white table, before they saturate
DETAIL = 7  # pixels across the mean that each pixel is compared with


def features(pixels: np.ndarray) -> np.ndarray:
    """float32, (h, w, 9): each pixel's RGB, and how it differs from those round it and from the border."""
    colours = pixels.astype(np.float32) / 255
    border = np.median(np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]]), axis=0)
    detail = colours - cv2.blur(colours, (DETAIL, DETAIL))
    levels = np.arange(256, dtype=np.float32)[None, :, None] / 255
    apart = cv2.LUT(pixels, np.tanh(GAIN / 2 * (levels - border)))
    return np.concatenate([4 * colours - 2, np.tanh(GAIN * detail), apart], axis=2)


def paper_odds(pixels: np.ndarray, side: int) -> np.ndarray:
    """float32: the log odds of paper, on a copy of the RGB picture with about `side` squared pixels."""
    return predict(reduced(pixels, side))


def reduced(pixels: np.ndarray, side: int) -> np.ndarray:
    """A copy with about `side` squared pixels, whose sides the network can halve at each level."""
    unit, shape = 2**LEVELS, np.array(pixels.shape[1::-1])
    width, height = (unit * np.maximum(1, np.rint(shape * side / np.sqrt(shape.prod()) / unit))).astype(int)
    step = max(1, shape[0] // (3 * width))  # nine samples for each pixel are enough, and quicker than all
    if step > 1:
        pixels = cv2.resize(pixels, (3 * width, 3 * height), interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def predict(pixels: np.ndarray) -> np.ndarray:
    """float32, (h, w): the log odds of paper at each pixel of a picture that `reduced` gave."""
    weights = _weights()

    def dense(name: str, x: np.ndarray) -> np.ndarray:
        flat = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weight"][0] + weights[f"{name}.bias"]
        return flat.reshape(*x.shape[:-1], -1)

    def spatial(name: str, x: np.ndarray) -> np.ndarray:
        return np.maximum(_convolved(x, weights[f"{name}.weight"]) + weights[f"{name}.bias"], 0)

    x, skips = features(pixels), []
    for level in range(LEVELS):
        x = np.maximum(dense(f"halve.{level}", _folded(x)), 0)
        x = x + spatial(f"down.{level}", x)
        skips.append(x)
    x = x + dense("overview", np.concatenate([x.mean((0, 1)), x.max((0, 1))]))
    x = x + spatial("middle", x)
    for level in reversed(range(LEVELS - 1)):
        x = skips[level] + dense(f"double.{level}", x).repeat(2, 0).repeat(2, 1)
        x = spatial(f"up.{level}", x)
    height, width = x.shape[:2]
    return dense("out", x).reshape(height, width, 2, 2).transpose(0, 2, 1, 3).reshape(2 * height, 2 * width)


def _folded(x: np.ndarray) -> np.ndarray:
    """(h / 2, w / 2, 4 c): each square of four pixels as one."""
    height, width = x.shape[0] // 2, x.shape[1] // 2
    return x.reshape(height, 2, width, -1).transpose(0, 2, 1, 3).reshape(height, width, -1)


def _convolved(x: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """A 3x3 convolution with zeros beyond the edge, as nine products of the flattened picture, shifted."""
    height, width, channels = x.shape
    flat, count = np.pad(x, ((1, 2), (1, 1), (0, 0))).reshape(-1, channels), height * (width + 2)
    total = flat[:count] @ kernel[0]
    for tap in range(1, 9):
        total += flat[tap // 3 * (width + 2) + tap % 3 :][:count] @ kernel[tap]
    return total.reshape(height, width + 2, -1)[:, :width]


@cache
def _weights() -> dict[str, np.ndarray]:
    """Each layer's `weight`, (taps, inputs, outputs), and `bias`."""
    with (files("engine.intake") / WEIGHTS).open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
