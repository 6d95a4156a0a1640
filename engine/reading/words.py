"""Words, and how they follow the pieces that they lie on."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.model import UNPLACED, Layout, Pose
from engine.text import UNSPACED

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the layout's coordinates."""

RUNNING_ON = re.compile(f"[{UNSPACED}\u3001-\u303f\uff01-\uff60]")  # with their full-width punctuation
BREAK = "[gap]"  # stands as a word wherever a line crosses missing paper
STILL_TOGETHER = 2.0  # working pixels by which a word's pieces may have moved apart


class Word(NamedTuple):
    """A word as a machine read it."""

    text: str
    confidence: float
    """Tesseract's own, from 0 to 1. It is not a probability."""
    paragraph: int
    line: int
    """Both are counted through the page, and only tell one from another."""
    box: Box
    fragments: tuple[int, ...]
    """Those under the word, the one with most of it first."""
    other: str = ""
    """A second reading of the same place, if that differs. Only search uses it."""

    @property
    def corners(self) -> np.ndarray:
        """(2, 2): the top left and the bottom right."""
        return np.reshape(self.box, (2, 2))


def followed(word: Word, then: Mapping[int, Pose], layout: Layout) -> Word | None:
    """The word where it lies now, or None if its pieces have parted. `then` are the poses it was read at."""
    first = word.fragments[0]
    page = layout.pages[first]
    if page == UNPLACED:
        return word if len(word.fragments) == 1 else None
    if any(layout.pages[index] != page for index in word.fragments):
        return None
    if all(layout.pose(index) == then[index] for index in word.fragments):
        return word
    corners = np.array(word.box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    moved = np.array([(layout.pose(i) @ then[i].inverse()).apply(corners) for i in word.fragments])
    if np.abs(moved - moved[0]).max() > STILL_TOGETHER:
        return None
    return word._replace(box=(*moved[0].min(0).tolist(), *moved[0].max(0).tolist()))


def spellings(words: Sequence[Word]) -> list[Sequence[Word]]:
    """The words as they stand, and then with their second readings, if they have any."""
    if not any(word.other for word in words):
        return [words]
    return [words, [word._replace(text=word.other or word.text) for word in words]]


def box_round(words: Sequence[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def runs_on(first: str, second: str) -> bool:
    """Whether two of Tesseract's words are written with no space between them, as in Chinese."""
    ends = [bool(RUNNING_ON.match(letter)) for letter in (first[-1:], second[:1])]
    return all(ends) or (any(ends) and not (first[-1:] + second[:1]).isalpha())


def joined(words: Iterable[str]) -> str:
    text = ""
    for word in words:
        text += word if not text or runs_on(text, word) else f" {word}"
    return text


def as_lines(words: Sequence[Word]) -> list[str]:
    """Plain lines, with an empty one between paragraphs."""
    lines = []
    for _, paragraph in groupby(words, lambda word: word.paragraph):
        lines += [joined(word.text for word in line) for _, line in groupby(paragraph, lambda w: w.line)]
        lines.append("")
    return lines[:-1]
