"""Marking where a line of text crosses missing paper, so that it is not read as running on."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from engine.compose import Canvas
from engine.reading.words import BREAK, Word

NARROWEST = 10  # working pixels: a narrower space between two pieces is a seam, and hides no letter
WORD_SPACE = 1.5  # times the height of its words: a line that ends so near a hole may go on in it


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
    """The left and the right of each stretch without paper that the line crosses or runs up to.

    Tesseract takes a long hole for the space between two columns, and so ends its lines there.
    """
    frame, boxes = canvas.frame, np.array(sorted(word.box for word in line))
    xs = frame.corner[0] + np.arange(int(frame.extent[0]))
    ys = np.interp(xs, boxes[:, [0, 2]].mean(1), boxes[:, [1, 3]].mean(1))
    pixels = ((np.c_[xs, ys] - frame.corner) * frame.zoom).astype(int)
    columns, rows = pixels.clip(0, np.subtract(frame.size, 1)).T
    ends = np.flatnonzero(np.diff(np.r_[False, canvas.owners[rows, columns] == 0, False])).reshape(-1, 2)
    holes = xs[ends[(np.ptp(ends, axis=1) >= NARROWEST) & (ends[:, 0] > 0) & (ends[:, 1] < len(xs))]]
    reach = WORD_SPACE * np.median(boxes[:, 3] - boxes[:, 1])
    met = (holes[:, 1] > boxes[0, 0] - reach) & (holes[:, 0] < boxes[:, 2].max() + reach)
    return list(holes[met].tolist())


def _broken(line: list[Word], left: float, right: float) -> list[Word]:
    def mark(*beside: Word) -> Word:
        fragments = tuple(dict.fromkeys(fragment for word in beside for fragment in word.fragments))
        box = left, beside[0].box[1], right, beside[0].box[3]
        return beside[0]._replace(text=BREAK, confidence=0.0, box=box, fragments=fragments, other="")

    for place, word in enumerate(line):
        x0, top, x1, bottom = word.box
        if x0 < left and right < x1 and len(word.text) > 1:
            letters = round(len(word.text) * (left - x0) / (left - x0 + x1 - right))
            letters = min(max(letters, 1), len(word.text) - 1)
            first = word._replace(text=word.text[:letters], box=(x0, top, left, bottom), other="")
            second = word._replace(text=word.text[letters:], box=(right, top, x1, bottom), other="")
            return [*line[:place], first, mark(word), second, *line[place + 1 :]]
    middles = [word.box[0] + word.box[2] for word in line]
    onwards = 1 if middles[-1] >= middles[0] else -1  # some scripts run from right to left
    place = sum(onwards * (left + right - middle) > 0 for middle in middles)
    return [*line[:place], mark(*line[max(place - 1, 0) : place + 1]), *line[place:]]
