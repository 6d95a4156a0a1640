"""Pieces as bands of ink: rows run along one edge, and column 0 lies at the cut."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.model import Side

PLAIN = np.arange(255, -1, -1).astype(np.uint8)
"""The ink of each level of brightness, as it is."""
FAINTEST = 4  # levels of ink under which the root curve is straight, on paper without grain
GRAINS = 8  # and so many times the paper's own grain more


def root_curve(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """Like `PLAIN`, but it brings out the faint tip of a stroke, as far as the paper's own grain allows."""
    levels = np.concatenate([picture[::4, ::4].ravel() for picture in pictures])
    toe = FAINTEST + GRAINS * (np.quantile(levels, 0.9) - np.quantile(levels, 0.35))
    curve = np.sqrt(PLAIN + toe) - np.sqrt(toe)
    return np.rint(255 * curve / curve[0]).astype(np.uint8)


def seen_from(side: Side, picture: np.ndarray) -> np.ndarray:
    """The picture with that side as its first column. Rows run down or rightwards."""
    picture = picture.swapaxes(0, 1) if side in (Side.BELOW, Side.ABOVE) else picture
    return picture[:, ::-1] if side in (Side.RIGHT, Side.BELOW) else picture


def bands_of(pictures: Sequence[np.ndarray], side: Side, shape: np.ndarray, to_ink: np.ndarray) -> np.ndarray:
    """uint8 (n, *shape, channels). Each is cropped to the `shape`, or padded with bare paper."""
    bands = np.full((len(pictures), *shape, np.atleast_3d(pictures[0]).shape[2]), 255, np.uint8)
    for band, picture in zip(bands, pictures, strict=True):
        own = seen_from(side, np.atleast_3d(picture))[: shape[0], : shape[1]]
        band[: len(own), : own.shape[1]] = own
    return cv2.LUT(bands.reshape(len(bands), -1), to_ink).reshape(bands.shape)


def shape_at(side: Side, size: np.ndarray) -> np.ndarray:
    """The length and depth of a whole piece's band, given its width and height."""
    return size[[1 - side % 2, side % 2]]


def cell_means(widths: Sequence[int]) -> np.ndarray:
    """(sum of the widths, cells): multiplied by it, pixels become the mean ink of cells, from 0 to 1."""
    return np.repeat(np.diag(1 / (255 * np.array(widths, np.float32))), widths, axis=0)
