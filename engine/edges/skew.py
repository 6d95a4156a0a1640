"""How far lines of writing are from level. Pictures are uint8 grey on white paper."""

from typing import NamedTuple

import cv2
import numpy as np

BAND = 32  # pixels: so narrow a band of a picture shows its lines as level, even when they lean
LINE_SCALES = 1.0, 6.0  # pixels; rows of ink are compared at the detail between these two blurs
SKEW_STEP = np.radians(0.05)
CLEAR_LINES = 2.0  # the `Skew.clarity` from which a picture has lines to be levelled by


class Skew(NamedTuple):
    angle: float
    """Radians by which the lines are turned clockwise on screen. Turning by minus this levels them."""
    clarity: float
    """How well the bands' rows of ink agree at that angle: about 0 without lines. See `CLEAR_LINES`."""


def text_skew(grey: np.ndarray, *, reach: float = np.radians(8)) -> Skew:
    """The lean of lines of writing that are within `reach` radians of level; 15 degrees at the most."""
    starts = np.arange(0, grey.shape[1], BAND)
    ink = np.add.reduceat(255 - grey, starts, axis=1, dtype=np.float32).T
    return skew_of_bands(ink, np.column_stack([starts, np.zeros(len(starts))]), reach=reach)


def skew_of_bands(ink: np.ndarray, corners: np.ndarray, *, reach: float = np.radians(8)) -> Skew:
    """The same from narrow upright bands: their ink by row (n, rows), and their top middles (n, 2).

    The angle is the one along which the bands' ink adds up to the sharpest profile.
    """
    fine, coarse = (
        cv2.GaussianBlur(ink.astype(np.float32), (0, 1), scale, borderType=cv2.BORDER_REPLICATE)
        for scale in LINE_SCALES
    )
    # The root keeps one black rule from outvoting the text.
    detail = np.sign(fine - coarse) * np.sqrt(np.abs(fine - coarse))
    alone = float((detail**2).sum())
    if alone < 1:
        return Skew(0.0, 0.0)

    def agreement(angle: float) -> float:
        tops = corners[:, 1] - np.tan(angle) * corners[:, 0]
        whole, part = np.divmod(tops - tops.min(), 1)
        rows = (whole.astype(int)[:, None] + np.arange(ink.shape[1])).ravel()
        profile = np.append(np.bincount(rows, (detail * (1 - part[:, None])).ravel()), 0)
        profile[1:] += np.bincount(rows, (detail * part[:, None]).ravel())
        return float(profile @ profile) / alone - 1

    count = int(reach / SKEW_STEP) // 5
    rough = max(5 * SKEW_STEP * np.arange(-count, count + 1), key=agreement)
    angle = max(rough + SKEW_STEP * np.arange(-4, 5), key=agreement)
    return Skew(float(angle), agreement(angle))
