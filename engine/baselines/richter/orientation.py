"""A piece's orientation, modulo 90 degrees, from its power spectrum (section 4.1 of the paper)."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

ANGLES = 360  # over half a turn, so half a degree apart
PATCH_SIZES = 256, 192, 128, 96, 64, 32  # pixels, placed from large to small
SIZES_TRIED = 3  # the largest that fit; small patches tell angles apart poorly
PATCH_OVERLAP = 0.4  # the share of a patch that earlier ones of its size may cover
EDGE = 6  # pixels of the piece's rim left out, since the tear says nothing of the text
BAND = 1 / 48, 1 / 4  # cycles per pixel: above changes of lighting, below the pixel grid


class Orientation(NamedTuple):
    angle: float
    """Radians: the direction of the strongest variation, in the piece's own frame."""
    profile: np.ndarray
    """(ANGLES,): the power in each direction, per unit of bandwidth."""
    patch: np.ndarray
    """The square of grey levels that the estimate comes from."""


def orientation_of(grey: np.ndarray, mask: np.ndarray) -> Orientation:
    """The strongest direction over all patches (equation 2). A piece too small for a patch has no power."""
    patches = _patches(grey, mask) or [np.zeros((PATCH_SIZES[-1],) * 2, np.uint8)]
    profiles = np.array([_power_by_direction(patch) for patch in patches])
    patch, direction = np.unravel_index(profiles.argmax(), profiles.shape)
    return Orientation(float(direction * np.pi / ANGLES), profiles[patch], patches[patch])


def _patches(grey: np.ndarray, mask: np.ndarray) -> list[np.ndarray]:
    room = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1] - EDGE
    patches = []
    for size in [size for size in PATCH_SIZES if size // 2 <= room.max()][:SIZES_TRIED]:
        half, apart = size // 2, round(size * (1 - PATCH_OVERLAP))
        free = room >= half
        while free.any():
            y, x = np.unravel_index(free.argmax(), free.shape)
            patches.append(grey[y - half : y + half, x - half : x + half])
            free[: y + apart, max(x - apart, 0) : x + apart] = False
    return patches


def _power_by_direction(patch: np.ndarray) -> np.ndarray:
    """Equation 1, divided by the bandwidth."""
    window, x, y = _sampling(len(patch))
    padded = np.zeros((2 * len(patch),) * 2, np.float32)
    padded[: len(patch), : len(patch)] = (patch - patch.mean()) * window
    spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT)
    power = spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2
    return cv2.remap(power, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP).mean(1) / patch.size


@cache
def _sampling(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A round window that favours no direction, and where the band's polar grid lies in the spectrum."""
    axis = np.linspace(-1, 1, size)
    window = np.cos(np.pi / 2 * np.minimum(np.hypot(axis[:, None], axis), 1))
    grid = np.outer(np.exp(1j * np.pi * np.arange(ANGLES) / ANGLES), np.arange(*(2 * size * np.array(BAND))))
    return window, grid.real.astype(np.float32), grid.imag.astype(np.float32)
