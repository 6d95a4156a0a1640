"""A small U-Net that says where the paper is on a scan or photograph.

Its first look is at a small copy of the whole scene, so it can tell what no colour can: which of two colours
is the card, glare from paper, the floor from the table. Each further look is at a copy twice as fine, and is
given the last one's answer. `python -m training.finder` fits it on simulated scenes.
"""

import cv2
import numpy as np

from engine.nets.runtime import run

UNIT = 32  # the network halves a picture five times, so its sides are multiples of this
SIDE = 256  # a 4 mm shred on A4 is then four pixels across
GAIN = 10  # stretches faint differences, as of white paper on a white lid, before they saturate
DETAIL = 7  # pixels across the mean that each pixel is compared with
COARSE = 8  # pixels of a copy to one of a smooth field
SUREST = 6  # log odds beyond which one look tells the next no more
WAYS = (1, 0), (-1, 1), (-1, 0), (1, 1)  # upright or upside down; and whether transposed
CHANNELS = 12

_STRETCHED = np.rint(127.5 + 127.5 * np.tanh(GAIN * (np.arange(256) - 128) / 255)).astype(np.uint8)
_HALF_STRETCHED = np.rint(127.5 + 127.5 * np.tanh(GAIN / 2 * (np.arange(256) - 128) / 255)).astype(np.uint8)


def features(pixels: np.ndarray, odds: np.ndarray | None) -> np.ndarray:
    """uint8, (h, w, `CHANNELS`): each pixel's RGB, how it differs from those round it and from the
    backdrop, and the last look's `odds`. Without those, the picture's border stands for the backdrop."""
    size = pixels.shape[1::-1]
    if odds is None:
        backdrop = cv2.resize(np.median(border_of(pixels), axis=0).astype(np.uint8)[None, None], size)
        hint: np.ndarray = np.full(size[::-1], 128, np.uint8)
    else:
        small = cv2.resize(pixels, odds.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
        backdrop = cv2.resize(cv2.convertScaleAbs(smooth_field(small, odds < -1, 1)), size)
        hint = cv2.resize(cv2.convertScaleAbs(odds.clip(-SUREST, SUREST), None, 127 / SUREST, 128), size)
    detail = cv2.LUT(cv2.addWeighted(pixels, 1, cv2.blur(pixels, (DETAIL, DETAIL)), -1, 128), _STRETCHED)
    apart = cv2.LUT(cv2.addWeighted(pixels, 1, backdrop, -1, 128), _HALF_STRETCHED)
    red, green, blue = cv2.split(pixels)
    tints = [cv2.LUT(cv2.addWeighted(green, 1, other, -1, 128), _HALF_STRETCHED) for other in (red, blue)]
    return cv2.merge([pixels, detail, apart, *tints, hint])


def first_looks(pixels: np.ndarray, ways: int = 1) -> np.ndarray:
    """float32: the log odds of paper, on a copy of the RGB picture with about `SIDE` squared pixels.

    Looking several `ways` round evens out mistakes.
    """
    shape = np.array(pixels.shape[1::-1])
    small = resized(pixels, *_sides(shape * min(SIDE / np.sqrt(shape.prod()), 1 / 4)))
    coarse = _seen(features(resized(small, *_sides(np.divide(small.shape[1::-1], 2))), None), ways)
    return _seen(features(small, coarse), ways)


def closer_look(pixels: np.ndarray, odds: np.ndarray, ways: int = 1) -> np.ndarray:
    """The log odds on a copy with twice the sides of `odds`."""
    return _seen(features(resized(pixels, 2 * odds.shape[1], 2 * odds.shape[0]), odds), ways)


def border_of(pixels: np.ndarray) -> np.ndarray:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _sides(sides: np.ndarray) -> list[int]:
    return [UNIT * max(1, round(side / UNIT)) for side in sides]


def _seen(inputs: np.ndarray, ways: int) -> np.ndarray:
    total = np.zeros(inputs.shape[:2], np.float32)
    for step, axis in WAYS[:ways]:
        turned = np.ascontiguousarray(inputs[::step, ::step].swapaxes(0, axis))
        total += run("finder", turned[None])[0].swapaxes(0, axis)[::step, ::step]
    return (total / ways).clip(-2 * SUREST, 2 * SUREST)


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """By whole factors, for which OpenCV is quick. Up to nine samples for each pixel are enough."""
    samples = int(np.clip(np.ceil(pixels.shape[1] / width / 1.5), 1, 3))
    pixels = cv2.resize(pixels, (samples * width, samples * height))
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def smooth_field(values: np.ndarray, known: np.ndarray, reach: float) -> np.ndarray:
    """The mean of the `known` values within about `reach` coarse pixels, or else further off."""
    size = known.shape[::-1]
    coarse = max(1, size[0] // COARSE), max(1, size[1] // COARSE)
    total = cv2.resize(cv2.copyTo(values, known.view(np.uint8)), coarse, interpolation=cv2.INTER_AREA)
    count = cv2.resize(known.astype(np.float32), coarse, interpolation=cv2.INTER_AREA)
    total, count = (
        cv2.GaussianBlur(a, (0, 0), reach)
        + 0.01 * cv2.GaussianBlur(a, (0, 0), 3 * reach)
        + 1e-4 * a.mean((0, 1))
        for a in (total, count)
    )
    return cv2.resize((total.T / (count.T + 1e-9)).T.astype(np.float32), size, interpolation=cv2.INTER_LINEAR)
