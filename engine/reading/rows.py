"""A page's words as level rows, and the measurements of their type."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

import numpy as np

from engine.reading.words import Word, joined
from engine.text import UNSPACED

LEGIBLE = 0.3  # confidence; below it lie rules, dirt and pictures, but also figures that a cut runs through
SAME_STEP = 0.1  # in log units, between two steps from line to line that count as one pitch
SAME_MARGIN = 3.0  # pixels, between the ends of two lines
TERM = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d{UNSPACED}]{{3,}}")

Row = list[Word]


def rows_of(words: Sequence[Word]) -> list[Row]:
    """From the top, and each from the left. Tesseract takes the two ends of a head for two lines."""
    words = sorted(_levelled(words), key=lambda word: word.box[1] + word.box[3])
    height = median(word.box[3] - word.box[1] for word in words)
    breaks = np.flatnonzero(np.diff([word.box[1] + word.box[3] for word in words]) > height) + 1
    ends = [0, *breaks.tolist(), len(words)]
    return [sorted(words[start:end], key=lambda word: word.box[0]) for start, end in pairwise(ends)]


def _levelled(words: Sequence[Word]) -> list[Word]:
    """A page stands as its cuts ran, so the print of one that was fed aslant leans."""
    lines = ([word.box for word in line] for _, line in groupby(words, lambda word: word.line))
    runs = np.array([np.subtract(line[-1], line[0]) for line in lines])
    runs = runs[np.abs(runs[:, 0]) > np.abs(runs[:, 1])]
    lean = float(np.median(runs[:, 1] / runs[:, 0])) if len(runs) else 0.0

    def levelled(left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
        across, down = lean * top, -lean * left
        return left + across, top + down, right + across, bottom + down

    return [word._replace(box=levelled(*word.box)) for word in words]


def text_of(row: Row) -> str:
    return joined(word.text for word in row)


def left_of(row: Row) -> float:
    return row[0].box[0]


def right_of(row: Row) -> float:
    return row[-1].box[2]


def top_of(row: Row) -> float:
    """Steadier than the bottom: nearly every line has tall letters, and not every one has hanging ones."""
    return median(word.box[1] for word in row)


def letter_width(words: Sequence[Word]) -> float:
    return median((word.box[2] - word.box[0]) / len(word.text) for word in words)


def pitch_of(steps: np.ndarray) -> float:
    """The commonest of the short steps between lines. Longer ones lie between paragraphs."""
    steps = np.maximum(steps, 1)
    near = np.abs(np.log(steps / steps[:, None])) < SAME_STEP
    return float(steps[near[((near.sum(1) - 0.9) / steps**2).argmax()]].mean())


def margins_of(rows: Sequence[Row]) -> tuple[float, float]:
    """The left and the right of the text."""
    return -_furthest([-left_of(row) for row in rows]), _furthest([right_of(row) for row in rows])


def _furthest(of_rows: Sequence[float]) -> float:
    """The furthest place at which several rows end. A lone one may be a speck, or overrun."""
    ends = np.array(of_rows)
    near = np.abs(ends - ends[:, None]) < SAME_MARGIN
    shared = near.sum(1) >= min(near.sum(1).max(), 3)
    return float(np.median(ends[near[np.where(shared, ends, -np.inf).argmax()]]))


def is_prose(row: Row) -> bool:
    """Listings are mostly signs, and tables have wide spaces."""
    spaces = [after.box[0] - before.box[2] for before, after in pairwise(row)]
    plain = sum(word.text.isalpha() for word in row) > len(row) / 2
    return plain and max(spaces, default=0) < (right_of(row) - left_of(row)) / 8
