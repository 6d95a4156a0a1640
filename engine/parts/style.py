"""What the pieces of one page share, wherever on it they lay: its paper, type and spacing of lines.

The traits are autocorrelations of the ink, which are the same at any shift and either way up. Which of them
tell pages apart is learned from the pile (see `engine.metric`).
"""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.metric import Metric
from engine.model import Fragment
from engine.strokes import STROKE_TRAITS, ink_of, inner_of, stroke_traits

ROW_LAGS, COLUMN_LAGS = 96, 32  # pixels, which show the letters' height and width, and the pitch of the lines
LAYOUT_LAGS = 32  # spread over half the piece's length, which show paragraphs and boxes

TRAITS = STROKE_TRAITS + 2 * (ROW_LAGS + COLUMN_LAGS) + LAYOUT_LAGS + 4
STYLE = np.dtype([("traits", "<f2", TRAITS), ("weight", "<f4")])
"""A piece's traits, and how far they can be trusted: 0 on blank paper, and 1 where it is well inked."""


def styles_of(fragments: Sequence[Fragment]) -> np.ndarray:
    return np.array(
        [_style(fragment.picture, fragment.mask, fragment.blank) for fragment in fragments], STYLE
    )


def first_metric(sample: Sequence[Fragment]) -> Metric:
    """Before any join is known, two corners of one piece stand for two pieces of one page."""
    views = []
    for fragment in sample:
        (width, height), picture, mask = fragment.size, fragment.picture, fragment.mask
        rows, columns = height - height // 6, width - 2 * width // 5
        corners = np.s_[:rows, :columns], np.s_[-rows:, -columns:]
        views.append([_style(picture[corner], mask[corner], fragment.blank) for corner in corners])
    return Metric.fitted(*np.array(views, STYLE).T)


def _style(picture: np.ndarray, mask: np.ndarray, blank: bool) -> tuple[np.ndarray, float]:
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    ink = ink_of(grey, mask)
    down, across = np.diff(ink, axis=0), np.diff(ink, axis=1)
    if blank or not down.any() or not across.any():
        return np.zeros(TRAITS), 0.0
    strokes, weight = stroke_traits(ink)
    parts = [strokes]
    for steps, axis, lags in (down, 1, ROW_LAGS), (across, 0, COLUMN_LAGS):
        parts += [_correlation(profile, lags) for profile in (steps.sum(axis), np.abs(steps).sum(axis))]
    parts.append(
        _correlation(cv2.resize(ink, (1, 2 * LAYOUT_LAGS), interpolation=cv2.INTER_AREA)[:, 0], LAYOUT_LAGS)
    )
    paper = (
        1
        - np.resize(cv2.mean(picture, inner_of(mask) * (ink == 0))[: 1 if picture.ndim == 2 else 3], 3) / 255
    )
    parts.append(np.array([paper[1], *(paper[::2] - paper[1]), np.vdot(ink, ink) / ink.sum()]))
    return np.concatenate(parts), weight


def _correlation(profile: np.ndarray, lags: int) -> np.ndarray:
    profile = profile - profile.mean()
    lagged = np.correlate(np.concatenate([profile, np.zeros(lags, np.float32)]), profile)
    return lagged[1:] / (lagged[0] + 1e-9)
