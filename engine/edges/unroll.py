"""Unrolling an edge: the pixels beside it and its own wiggles, row by row, as the encoder reads them.

Every edge is turned or mirrored so that its paper lies on the left. Rows run down a side, and from left
to right along an end, so the two edges of one cut run the same way.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from engine.model import Side

OUTSIDE = 2  # pixels of the band that lie beyond the rim
COLUMN_WIDTHS = (1,) * 15 + (2,) * 5 + (6,) * 4  # from the rim inwards: far print matters only roughly
RIM_SMOOTHING = 1.5  # pixels; the band follows the rim, but not its pixel steps
WIGGLE_SCALES = 1.5, 4.0, 12.0, 40.0  # pixels; what is longer may be a bend in the paper
NO_PAPER = -0.5  # in the band, where bare paper is 0 and black is 1
STRAYING = 0.2  # of the width: where a side has turned in by more than this, the end has begun
NEAR_THE_RIM = slice(OUTSIDE + 3, 15)  # columns of the band, less those that the blade may have dirtied
INKED, BARE = 0.35, 0.02  # an edge is bare if a lesser share of its rows has ink so dark there

BAND = len(COLUMN_WIDTHS)
SLOPE, PRESENT, IS_END, FACES_BACK = range(BAND + len(WIGGLE_SCALES), BAND + len(WIGGLE_SCALES) + 4)
FEATURES = FACES_BACK + 1

_DEPTHS = (OUTSIDE - 0.5 - np.arange(sum(COLUMN_WIDTHS))).astype(np.float32)
_POOLING = (np.repeat(np.eye(BAND), COLUMN_WIDTHS, axis=0) / COLUMN_WIDTHS).astype(np.float32)


class Surface(NamedTuple):
    """A piece at about 300 dpi. Both pictures are float32, (h, w)."""

    ink: np.ndarray
    """From 0 for bare paper to 1 for black."""
    cover: np.ndarray
    """The share of each pixel that is paper."""
    bend: np.ndarray
    """(h,): how far each row was moved left to straighten the piece."""


class Edge(NamedTuple):
    features: np.ndarray
    """float32, (rows, FEATURES)."""
    start: int
    """The surface's row at which a side begins, or its column at which an end does."""
    rim: np.ndarray
    """(rows,): how far out the paper reaches from the surface's middle."""

    @property
    def bare(self) -> bool:
        return bool(np.mean(self.features[:, NEAR_THE_RIM].max(1) > INKED) < BARE)

    def turned(self, rows: int) -> "Edge":
        """The same edge once its surface, which has so many `rows` along it, is upside down."""
        return Edge(upside_down(self.features), rows - self.start - len(self.rim), self.rim[::-1])


def upside_down(features: np.ndarray) -> np.ndarray:
    """Of edges (..., rows, FEATURES) that are turned by half a turn."""
    turned = features[..., ::-1, :].copy()
    turned[..., SLOPE] *= -1
    turned[..., FACES_BACK] = turned[..., PRESENT] - turned[..., FACES_BACK]
    return turned


def edge_of(surface: Surface, side: Side) -> Edge:
    """One of the four edges of a piece that stands on end."""
    is_end, faces_back = side in (Side.BELOW, Side.ABOVE), side in (Side.LEFT, Side.ABOVE)
    ink, cover = (surface.ink.T, surface.cover.T) if is_end else surface[:2]
    bend = np.zeros(len(ink), np.float32) if is_end else surface.bend
    if faces_back:
        ink, cover, bend = ink[:, ::-1], cover[:, ::-1], -bend
    rim = rim_of(cover)
    rows = _span_of_end(rim) if is_end else _span_of_side(rim, cover)
    features = unrolled(ink[rows], cover[rows], rim[rows], bend[rows])
    features[:, IS_END], features[:, FACES_BACK] = is_end, faces_back
    return Edge(features, rows.start, rim[rows] - cover.shape[1] / 2)


def rim_of(cover: np.ndarray) -> np.ndarray:
    """(h,): where each row's paper ends on the right, to a fraction of a pixel. Holes count as paper."""
    return _rim_of(np.ascontiguousarray(cover, np.float32))


@njit(cache=True, nogil=True)
def _rim_of(cover: np.ndarray) -> np.ndarray:
    rim = np.zeros(len(cover), np.float32)
    for y in range(len(cover)):
        x, most = cover.shape[1], np.float32(0)
        while x and most < 1:
            x -= 1
            most = max(most, cover[y, x])
            rim[y] += most
        rim[y] += x * most
    return rim


def unrolled(ink: np.ndarray, cover: np.ndarray, rim: np.ndarray, bend: np.ndarray) -> np.ndarray:
    """(h, FEATURES) for the right edge of a picture, but for the two flags that say which edge it is."""
    x = _smoothed(rim, RIM_SMOOTHING)[:, None] + _DEPTHS
    y = np.arange(len(rim), dtype=np.float32).repeat(len(_DEPTHS)).reshape(x.shape)
    band = cv2.remap((ink - NO_PAPER) * cover, x, y, cv2.INTER_LINEAR) + NO_PAPER
    features = np.zeros((len(rim), FEATURES), np.float32)
    features[:, :BAND] = band @ _POOLING
    profile = rim + bend
    for column, scale in enumerate(WIGGLE_SCALES, BAND):
        features[:, column] = profile - _smoothed(profile, scale)
    features[1:-1, SLOPE] = profile[2:] - profile[:-2]
    features[:, BAND:PRESENT] = np.arcsinh(features[:, BAND:PRESENT]) / 2
    features[:, PRESENT] = 1
    return features


def _smoothed(profile: np.ndarray, sigma: float) -> np.ndarray:
    kernel = _gaussian(sigma)
    return np.correlate(profile[_reflected(len(profile), len(kernel) // 2)], kernel)


@cache
def _gaussian(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * round(2.5 * sigma) + 1, sigma, cv2.CV_32F)[:, 0]


@lru_cache(maxsize=1024)
def _reflected(rows: int, reach: int) -> np.ndarray:
    return np.pad(np.arange(rows), reach, "symmetric")


def _span_of_side(rim: np.ndarray, cover: np.ndarray) -> slice:
    return _span(rim >= _median(rim) - STRAYING * _median(cover.sum(1)))


def _span_of_end(rim: np.ndarray) -> slice:
    """Columns that only a bulge further up the side reaches are no part of the end."""
    return _span(rim >= _median(rim) - 0.5 * len(rim))


def _span(flags: np.ndarray) -> slice:
    return slice(int(flags.argmax()), len(flags) - int(flags[::-1].argmax()))


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])
