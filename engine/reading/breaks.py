"""Marking where a line of text crosses missing paper, so that it is not read as running on."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from engine.compose import Canvas
from engine.reading.words import BREAK, Word

NARROWEST = 10  # working pixels: a narrower space between two pieces is a seam, and hides no letter


def with_breaks(words: Sequence[Word], canvas: Canvas) -> list[Word]:
    """With a `BREAK` at each hole in a line. A word that was read across one is parted there."""
    parted: list[Word] = []
    for _, own in groupby(words, lambda word: (word.paragraph, word.line)):
        line = list(own)
        for hole in _holes(line, canvas):
            line = _broken(line, *hole)
        parted += line
    return parted


def _holes(line: Sequence[Word], canvas: Canvas) -> list[list[float]]:
    """The left and the right of each stretch without paper, between the line's ends."""
    frame, boxes = canvas.frame, np.array([word.box for word in line])
    xs = np.arange(boxes[:, 0].min(), boxes[:, 2].max())
    order = np.argsort(boxes[:, 0])
    ys = np.interp(xs, boxes[order][:, [0, 2]].mean(1), boxes[order][:, [1, 3]].mean(1))
    pixels = ((np.c_[xs, ys] - frame.corner) * frame.zoom).astype(int)
    columns, rows = pixels.clip(0, np.subtract(frame.size, 1)).T
    ends = np.flatnonzero(np.diff(np.r_[False, canvas.owners[rows, columns] == 0, False])).reshape(-1, 2)
    inner = (np.ptp(ends, axis=1) >= NARROWEST) & (ends[:, 0] > 0) & (ends[:, 1] < len(xs))
    return list(xs[ends[inner]].tolist())


def _broken(line: list[Word], left: float, right: float) -> list[Word]:
    middle = (left + right) / 2
    for place, word in enumerate(line):
        x0, top, x1, bottom = word.box
        mark = word._replace(text=BREAK, confidence=0.0, box=(left, top, right, bottom), other="")
        if x0 < left and right < x1 and len(word.text) > 1:
            letters = round(len(word.text) * (left - x0) / (left - x0 + x1 - right))
            letters = min(max(letters, 1), len(word.text) - 1)
            first = word._replace(text=word.text[:letters], box=(x0, top, left, bottom), other="")
            second = word._replace(text=word.text[letters:], box=(right, top, x1, bottom), other="")
            return [*line[:place], first, mark, second, *line[place + 1 :]]
        if place and (sum(line[place - 1].box[::2]) < 2 * middle) != (x0 + x1 < 2 * middle):
            both = tuple(dict.fromkeys(line[place - 1].fragments + word.fragments))
            return [*line[:place], mark._replace(fragments=both), *line[place:]]
    return line
