"""Ruled lines: pale, straight and evenly spaced. They are not ink, but they say how neighbours line up."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.shreds.outline import Edge

INK_FROM = 0.6  # of the usual stroke's darkness; a ruled line is paler
FAINTEST = 0.04  # and it stands out from the paper by at least this
SLOPES = np.linspace(-0.16, 0.16, 17)
PITCHES = 20, 110  # pixels, from squared paper to wide ruling on a narrow shred
OFF_PITCH = 0.08  # of the pitch: how far a line may lie from where the others put it
RULED_SHARE = 0.2  # of the shreds must show evenly spaced lines, for the pile to count as ruled
SAMPLE = 60


class Lines(NamedTuple):
    """The lines across one shred, in its own frame."""

    y: np.ndarray
    slope: np.ndarray
    darkness: np.ndarray


def pitch_of(inks: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> float:
    """The pile's pitch, or 0 if its paper is not ruled."""
    sample = range(0, len(inks), max(1, len(inks) // SAMPLE))
    gaps = [np.diff(_lines(inks[index], masks[index]).y) for index in sample]
    pitches = np.arange(*PITCHES, 0.5)
    votes = sum((np.abs(gap[:, None] / pitches - 1) < 0.04).sum(0) >= 2 for gap in gaps)
    if np.max(votes) < max(RULED_SHARE * len(sample), 3):
        return 0.0
    every, near = np.concatenate(gaps), pitches[np.argmax(votes)]
    return float(np.median(every[np.abs(every / near - 1) < OFF_PITCH]))


def lines_of(ink: np.ndarray, mask: np.ndarray, pitch: float) -> Lines:
    return _evenly_spaced(_lines(ink, mask), pitch)


def without_lines(ink: np.ndarray, lines: Lines) -> np.ndarray:
    """Near each line, only what is darker than the line is kept."""
    y, x = (axis + 0.5 - size / 2 for axis, size in zip(np.indices(ink.shape), ink.shape, strict=True))
    floor = np.zeros_like(ink)
    for level, slope, dark in zip(*lines, strict=True):
        floor[np.abs(y - level - slope * x) < 3] = min(1.4 * dark + 0.05, INK_FROM)
    return np.maximum(ink - floor, 0) / (1 - floor)


def phases(lines: Lines, pitch: float, edge: Edge, side: int) -> np.ndarray:
    """(samples,), complex: how far each sample lies past a line, as a turn; 0 if the shred has no lines.

    Along a side that is measured in the edge's y, and at an end in its x. Either way, the phases of two
    facing samples cancel if the lines run on.
    """
    if not len(lines.y):
        return np.zeros(len(edge.profile), complex)
    sign = 1 if side < 2 else -1
    if side % 2:
        here, levels = np.full(len(edge.profile), edge.reach), sign * lines.y
    else:
        here, levels = edge.start + np.arange(len(edge.profile)), sign * lines.y + lines.slope * edge.reach
    past = here[:, None] - levels
    turns = (np.exp(2j * np.pi * past / pitch) / (1 + (past / pitch) ** 4)).sum(1)
    return turns / np.maximum(np.abs(turns), 1e-9)


def _lines(ink: np.ndarray, mask: np.ndarray) -> Lines:
    """Every thin pale line that crosses most of the width that strokes leave bare."""
    height, width = ink.shape
    strokes = cv2.dilate((ink > INK_FROM).view(np.uint8), np.ones((5, 5)))
    bare = cv2.erode(mask.view(np.uint8), np.ones((3, 3)), borderValue=0) > strokes
    thin = cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((7, 1))) * bare
    # A mean of square roots favours a line that is there all the way across over a darker dash.
    layers = np.dstack([np.sqrt(thin), bare.astype(np.float32)])
    sums = []
    for slope in SLOPES:
        shear = np.array([[1, 0, 0], [-slope, 1, slope * (width - 1) / 2]])
        sums.append(cv2.reduce(cv2.warpAffine(layers, shear, (width, height)), 1, cv2.REDUCE_SUM)[:, 0])
    total, seen = np.moveaxis(np.array(sums), 2, 0)
    strength = (total / np.maximum(seen, 0.4 * np.median(mask.sum(1)) + 1)) ** 2
    best = strength.max(0)
    tallest = cv2.dilate(best[:, None], np.ones((13, 1)))[:, 0]
    rows = np.flatnonzero((best == tallest) & (best > FAINTEST + 2 * np.median(best)))
    rows = rows[(rows > 0) & (rows < height - 1)]
    near = strength[:, rows[:, None] + [-1, 0, 1]] ** 6
    near /= near.sum((0, 2), keepdims=True)
    return Lines(rows + near.sum(0) @ [-1, 0, 1] + 0.5 - height / 2, SLOPES @ near.sum(2), best[rows])


def _evenly_spaced(lines: Lines, pitch: float) -> Lines:
    """The most lines that are whole pitches apart, each with a slope drawn towards theirs."""
    if not len(lines.y):
        return lines
    apart = (lines.y[:, None] - lines.y) / pitch
    agree = np.abs(apart - np.rint(apart)) < OFF_PITCH
    y, slope, dark = (column[agree[np.argmax(agree @ np.sqrt(lines.darkness))]] for column in lines)
    return Lines(y, (slope + np.median(slope)) / 2, np.maximum(dark, np.median(dark)))
