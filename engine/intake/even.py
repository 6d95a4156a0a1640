"""Evening out paper and ink between sheets, with a level map that keeps every tone distinct."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.chroma import coloured
from engine.intake.blank import NOISE_ROWS, noise_of
from engine.model import Fragment

WHITE = 252  # paper lands just short of 255, so that its lighter grain is not clipped away
DARKEST_PAPER = 110  # a commonest tone below this is a picture or a black page, not paper
PAPER_SPREAD, PAPER_SHARE = 14, 0.45  # paper is a peak: this share of pixels within so many levels
INK_BELOW, INK_SHARE = 0.6, 0.004  # ink is this much darker than paper, and measurable from this share
INK_CORE = 0.2  # the quantile of the ink that stands for the middle of a stroke
COLOURFUL, COLOUR_SHARE = 48, 0.001  # a pile is kept in colour if this share of pixels has such chroma
SAMPLE_PIXELS = 2_000_000  # enough for any level; a bag of shreds has a hundred times more
LEAST_SAMPLE = 100_000  # from each of many sheets


class Levels(NamedTuple):
    paper: np.ndarray
    """(3,): red, green and blue."""
    ink: float | None
    """As a share of the paper's level; None if there is too little ink to tell."""


class Exposure(NamedTuple):
    """What is measured of pieces that were scanned alike."""

    levels: Levels | None
    colourful: bool
    noise: float


class Tones(NamedTuple):
    """How to even the pieces of one exposure."""

    table: np.ndarray
    colour: bool
    """Whether their pictures come out in colour, or grey."""
    noise: float


def exposure_of(fragments: Sequence[Fragment], batch_exposures: int) -> Exposure:
    levels = _levels(_sample(fragments, max(SAMPLE_PIXELS // batch_exposures, LEAST_SAMPLE)))
    table = _table(levels, None)
    colourful = _is_colourful(fragments, table)
    noise = noise_of(
        (_mapped(f.picture[::NOISE_ROWS], table, False), f.mask[::NOISE_ROWS]) for f in fragments
    )
    return Exposure(levels, colourful, noise)


def tones_for(exposures: Sequence[Exposure]) -> list[Tones]:
    """For the exposures of one batch: all get the darkest ink of any, and colour if any has it."""
    inks = [each.levels.ink for each in exposures if each.levels and each.levels.ink is not None]
    darkest, colour = min(inks, default=None), any(each.colourful for each in exposures)
    return [Tones(_table(each.levels, darkest), colour, each.noise) for each in exposures]


def evened(fragment: Fragment, tones: Tones) -> Fragment:
    picture = _mapped(fragment.picture, tones.table, tones.colour)
    return replace(fragment, picture=on_white(picture, fragment.mask))


def on_white(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.copyTo(picture, mask.view(np.uint8), np.full_like(picture, 255))


def _sample(batch: Sequence[Fragment], count: int) -> np.ndarray:
    """(n, 3): about `count` paper pixels, from every fragment alike."""
    step = 1 + int(np.sqrt(sum(fragment.mask.size for fragment in batch) / count))
    parts = [f.picture[::step, ::step][f.mask[::step, ::step]] for f in batch]
    if all(part.ndim == 1 for part in parts):
        return np.repeat(np.concatenate(parts)[:, None], 3, axis=1)
    return np.concatenate([np.broadcast_to(part.T, (3, len(part))).T for part in parts])


def _levels(sample: np.ndarray) -> Levels | None:
    """None if no tone stands out as paper, as in a photograph."""
    if not len(sample):
        return None
    grey = cv2.cvtColor(sample[None], cv2.COLOR_RGB2GRAY)
    counts = np.bincount(grey.ravel(), minlength=256)
    peak = int(np.convolve(counts, [1, 2, 3, 2, 1], "same").argmax())
    near = cv2.inRange(grey, np.array(peak - PAPER_SPREAD), np.array(peak + PAPER_SPREAD))
    lighter = counts[peak + 2 * PAPER_SPREAD :].sum()
    if peak < DARKEST_PAPER or cv2.countNonZero(near) < PAPER_SHARE * grey.size or lighter > grey.size / 5:
        return None
    tint = np.array(cv2.mean(sample[None], near)[:3]) - cv2.mean(grey, near)[0]
    dark = np.cumsum(counts[: int(INK_BELOW * peak)])
    ink = float(np.searchsorted(dark, INK_CORE * dark[-1])) / peak
    return Levels(np.maximum(peak + tint, DARKEST_PAPER), ink if dark[-1] > INK_SHARE * grey.size else None)


def _table(levels: Levels | None, darkest_ink: float | None) -> np.ndarray:
    """(1, 256, 3): straight lines through black, the ink, the paper and white."""
    tones = np.arange(256)
    channels = []
    for paper in levels.paper if levels else [255] * 3:
        white = max(paper, WHITE)
        knots = [(0.0, 0.0), (paper, white), (255.01, 255.01)]
        if levels and levels.ink and darkest_ink is not None:
            knots.insert(1, (levels.ink * paper, darkest_ink * white))
        channels.append(np.interp(tones, *np.array(knots).T))
    return np.rint(np.stack(channels, -1)[None]).astype(np.uint8)


def _is_colourful(fragments: Sequence[Fragment], table: np.ndarray) -> bool:
    lacking = COLOUR_SHARE * sum(np.count_nonzero(fragment.mask) for fragment in fragments)
    for fragment in fragments:
        if fragment.picture.ndim == 3 and lacking >= 0:
            lacking -= np.count_nonzero(coloured(cv2.LUT(fragment.picture, table), COLOURFUL) & fragment.mask)
    return bool(lacking < 0)


def _mapped(picture: np.ndarray, table: np.ndarray, colour: bool) -> np.ndarray:
    picture = cv2.LUT(picture, table if picture.ndim == 3 else table[..., 1])
    if colour != (picture.ndim == 3):
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if colour else cv2.COLOR_RGB2GRAY)
    return picture
