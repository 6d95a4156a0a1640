"""Made-up handwriting, and the ruled paper that it is written on. Sizes are (width, height)."""

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from engine.simulate.pages.documents import PAGE_SIZE

OVERSAMPLE = 3
FRACTION_BITS = 4  # of the coordinates that OpenCV draws through
LETTERS = (
    # The pen's path through each joined-up letter, in x-heights: rightwards, and up from the baseline.
    ((0.5, 0.9), (0.1, 0.5), (0.3, 0.0), (0.8, 0.9), (0.8, 0.1), (1.1, 0.1)),  # a
    ((0.5, 1.4), (0.4, 2.1), (0.15, 1.2), (0.3, 0.0), (0.7, 0.8), (0.9, 0.7)),  # b
    ((0.6, 0.9), (0.15, 0.6), (0.3, 0.0), (0.8, 0.2)),  # c
    ((0.5, 0.9), (0.1, 0.4), (0.4, 0.0), (0.9, 2.0), (0.8, 0.2), (1.1, 0.1)),  # d
    ((0.5, 0.6), (0.4, 1.0), (0.15, 0.5), (0.4, 0.0), (0.7, 0.2)),  # e
    ((0.5, 1.5), (0.4, 2.1), (0.2, 0.5), (0.25, -1.1), (0.5, -0.5), (0.3, 0.1), (0.8, 0.3)),  # f
    ((0.5, 0.9), (0.1, 0.4), (0.4, 0.0), (0.8, 0.9), (0.7, -0.8), (0.3, -1.1), (0.5, -0.3), (1.1, 0.2)),  # g
    ((0.5, 1.5), (0.35, 2.1), (0.2, 0.0), (0.6, 0.9), (0.85, 0.1), (1.1, 0.1)),  # h
    ((0.3, 1.0), (0.3, 0.15), (0.6, 0.1)),  # i
    ((0.5, 1.4), (0.4, 2.1), (0.15, 1.1), (0.4, 0.0), (0.7, 0.2)),  # l
    ((0.2, 0.9), (0.3, 0.0), (0.65, 0.9), (0.8, 0.0), (1.15, 0.9), (1.3, 0.1), (1.6, 0.1)),  # m
    ((0.2, 0.9), (0.3, 0.0), (0.7, 0.9), (0.85, 0.1), (1.1, 0.1)),  # n
    ((0.4, 1.0), (0.1, 0.4), (0.45, 0.0), (0.75, 0.6), (0.45, 0.95), (1.0, 0.8)),  # o
    ((0.25, 1.0), (0.6, 0.85), (0.6, 0.1), (0.9, 0.1)),  # r
    ((0.35, 1.0), (0.6, 0.3), (0.25, 0.0), (0.85, 0.15)),  # s
    ((0.35, 1.8), (0.3, 0.1), (0.6, 0.3), (0.0, 1.1), (0.9, 1.15)),  # t
    ((0.2, 1.0), (0.3, 0.05), (0.75, 1.0), (0.8, 0.1), (1.1, 0.1)),  # u
    ((0.2, 1.0), (0.35, 0.05), (0.8, 1.0), (0.65, -0.8), (0.25, -1.1), (0.5, -0.3), (1.1, 0.2)),  # y
)


def handwritten_page(
    rng: np.random.Generator, *, size: tuple[int, int] = PAGE_SIZE, pitch: float | None = None
) -> np.ndarray:
    """Grey: joined-up words that spell nothing, on lines `pitch` pixels apart."""
    width, height = size
    pitch = pitch or rng.uniform(40, 62)
    x_height, slant, stretch = pitch * rng.uniform(0.25, 0.45), rng.uniform(-0.1, 0.7), rng.uniform(0.9, 1.5)
    pen = round(OVERSAMPLE * np.clip(x_height * rng.uniform(0.1, 0.2), 1.3, 5))
    page = np.full((height * OVERSAMPLE, width * OVERSAMPLE), 255, np.uint8)
    for baseline in np.arange(2 * pitch, height - pitch / 2, pitch):
        x = width * rng.uniform(0.03, 0.08)
        while x < 0.9 * width:
            across, up = _word(rng).T * x_height * rng.uniform(0.85, 1.15)
            path = np.stack([x + stretch * across + slant * up, baseline - up + rng.normal(0, pitch / 25)], 1)
            points = np.rint(path * OVERSAMPLE * 2**FRACTION_BITS).astype(np.int32)
            cv2.polylines(page, [points], False, int(rng.integers(10, 50)), pen, cv2.LINE_8, FRACTION_BITS)
            x += stretch * across.max() + x_height * rng.uniform(0.8, 2)
    return cv2.resize(page, size, interpolation=cv2.INTER_AREA)


def on_ruled_paper(
    page: np.ndarray, *, pitch: float, tint: tuple[int, int, int] = (255, 255, 255)
) -> np.ndarray:
    """RGB: a grey page's ink on tinted paper, with blue lines `pitch` pixels apart and a red margin."""
    height, width = page.shape
    paper = np.full((height, width, 3), tint, np.float32)
    from_line = np.abs((np.arange(height) + pitch / 2) % pitch - pitch / 2)
    lines = np.exp(-((from_line / 0.9) ** 2)) * (np.arange(height) > 1.5 * pitch)
    paper *= 1 - lines[:, None, None] * np.array([0.5, 0.3, 0.1])
    margin = np.exp(-(((np.arange(width) - 0.14 * width) / 0.9) ** 2))
    paper *= 1 - margin[:, None] * np.array([0.05, 0.4, 0.35])
    return np.rint(paper * page[..., None] / 255).astype(np.uint8)


def _word(rng: np.random.Generator) -> np.ndarray:
    """(n, 2): a smooth path through a few letters, none of which is written twice alike."""
    knots = [np.array([[0.0, 0.2]])]
    for letter in rng.integers(len(LETTERS), size=rng.integers(1, 8)):
        shape = np.array(LETTERS[letter]) * rng.uniform(0.8, 1.2, 2)
        knots.append(shape + knots[-1][-1] * (1, 0) + rng.normal(0, 0.06, shape.shape))
    path = np.concatenate(knots)
    return CubicSpline(np.arange(len(path)), path)(np.arange(0, len(path) - 1, 0.125))
