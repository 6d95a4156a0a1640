"""What the pieces of one page share, wherever on it they lay: its paper, type and spacing of lines.

The traits are autocorrelations of the ink, which are the same at any shift and either way up. Which of them
tell pages apart is learned from the pile, by linear discriminant analysis of pairs from one page.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.model import Fragment

STROKE_LAGS = 6  # pixels each way, which show the strokes' width and slant
ROW_LAGS, COLUMN_LAGS = 96, 32  # and which show the letters' height and width, and the pitch of the lines
LAYOUT_LAGS = 32  # spread over half the piece's length, which show paragraphs and boxes
GRAIN = 0.12  # of black: anything paler is paper
WELL_INKED = 0.01  # mean squared step between rows of pixels, from which more ink makes traits no surer
AXES = 40  # kept, of those that best tell pages apart
RIDGE = 0.02  # of each trait's variance is added to its noise, so that a few pairs cannot make it exact
PAIRS_AT_ONCE = 4096

TRAITS = (2 * STROKE_LAGS + 1) * (STROKE_LAGS + 1) + 2 * (ROW_LAGS + COLUMN_LAGS) + LAYOUT_LAGS + 4
STYLE = np.dtype([("traits", "<f2", TRAITS), ("weight", "<f4")])
"""A piece's traits, and how far they can be trusted: 0 on blank paper, and 1 where it is well inked."""


class Metric(NamedTuple):
    """Axes along which the well inked pieces of one page have unit variance."""

    centre: np.ndarray
    axes: np.ndarray
    """(TRAITS, AXES)."""
    spread: np.ndarray
    """(AXES,): the variance between pages."""

    @classmethod
    def fitted(cls, first: np.ndarray, second: np.ndarray) -> "Metric":
        """From `STYLE` rows that are, pair by pair, mostly of one page."""
        from scipy import linalg  # here and below, since every command loads this module

        weights = np.minimum(first["weight"], second["weight"])[:, None] + 1e-9
        weights /= weights.sum()
        one, other = first["traits"].astype(np.float32), second["traits"].astype(np.float32)
        centre = (weights * (one + other) / 2).sum(0)
        noise, both = (
            (rows.T @ (weights * rows)).astype(float) / 2 for rows in (one - other, one + other - 2 * centre)
        )
        ridge = (RIDGE + TRAITS / (TRAITS + len(one) + 1) / 4) * np.diag(both) + 1e-9
        ratios, axes = linalg.eigh(both, noise + np.diag(ridge), subset_by_index=(TRAITS - AXES, TRAITS - 1))
        return cls(centre, axes.astype(np.float32), np.maximum(ratios - 1, 1e-3).astype(np.float32) / 2)

    def places(self, styles: np.ndarray) -> np.ndarray:
        """float32 (n, AXES). A blank piece lies at the centre."""
        return (styles["traits"] - self.centre) @ self.axes * (styles["weight"][:, None] > 0)

    def log_ratio(
        self, means: np.ndarray, noises: np.ndarray, one: np.ndarray, other: np.ndarray
    ) -> np.ndarray:
        """That pairs of groups are of one page, not two, given each group's mean place and its variance."""
        ratios = np.zeros(len(one))
        for some in (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(one), PAIRS_AT_ONCE)):
            first, second = (noises[end[some], None].astype(np.float32) for end in (one, other))
            known = self.spread / (self.spread + first)
            given, alone, seen = known * first + second, self.spread + second, means[other[some]]
            surprise = (seen - known * means[one[some]]) ** 2 / given - seen**2 / alone
            ratios[some] = -0.5 * (surprise + np.log(given / alone)).sum(1)
        return ratios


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
    inner = cv2.erode(mask.view(np.uint8), np.ones((5, 5), np.uint8))  # the blade darkens the rim
    ink = np.maximum(1 - GRAIN - grey * np.float32(1 / 255), 0) * inner
    down, across = np.diff(ink, axis=0), np.diff(ink, axis=1)
    if blank or not down.any() or not across.any():
        return np.zeros(TRAITS), 0.0
    parts = [_strokes(down)]
    for steps, axis, lags in (down, 1, ROW_LAGS), (across, 0, COLUMN_LAGS):
        parts += [_correlation(profile, lags) for profile in (steps.sum(axis), np.abs(steps).sum(axis))]
    parts.append(
        _correlation(cv2.resize(ink, (1, 2 * LAYOUT_LAGS), interpolation=cv2.INTER_AREA)[:, 0], LAYOUT_LAGS)
    )
    paper = 1 - np.resize(cv2.mean(picture, inner * (ink == 0))[: 1 if picture.ndim == 2 else 3], 3) / 255
    parts.append(np.array([paper[1], *(paper[::2] - paper[1]), np.vdot(ink, ink) / ink.sum()]))
    return np.concatenate(parts), min(float(np.vdot(down, down)) / ink.size / WELL_INKED, 1)


def _strokes(steps: np.ndarray) -> np.ndarray:
    from scipy import fft

    size = [fft.next_fast_len(side + 2 * STROKE_LAGS, real=True) for side in steps.shape]
    spectrum = fft.rfft2(steps, size)
    lagged = fft.irfft2(spectrum.real**2 + spectrum.imag**2, size)
    return lagged[: STROKE_LAGS + 1, np.arange(-STROKE_LAGS, STROKE_LAGS + 1)].ravel() / lagged[0, 0]


def _correlation(profile: np.ndarray, lags: int) -> np.ndarray:
    profile = profile - profile.mean()
    lagged = np.correlate(np.concatenate([profile, np.zeros(lags, np.float32)]), profile)
    return lagged[1:] / (lagged[0] + 1e-9)
