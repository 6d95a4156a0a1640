"""What a page's words say of where it belongs: its number, its running heads, its type and its loose ends."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.reading.words import Word, joined

FEWEST_WORDS = 20  # with fewer, it is a scrap or a margin
LEGIBLE = 0.3  # confidence; below it lie rules, dirt and pictures
SAME_STEP = 0.12  # in log units
SET_APART = 1.5  # line pitches between the text and a head or foot
COUNTED = re.compile(r"(?:^|\s)(\d{1,3})\s*(?:of|/|von|de|sur|di|van)\s*\d{1,3}\W*$")  # as in 3 of 7
AT_AN_END = (
    re.compile(r"(?:^|\s)[-\u2013\u2014(\[]?(\d{1,4})[-\u2013\u2014)\]\s]*$"),
    re.compile(r"^(\d{1,4})\s"),
)
FULL_STOP = re.compile(r"[.!?:;\u3002}][\"'\u2019\u201d)\]]*$")
SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.?")
TERM = re.compile(r"[^\W\d]{3,}")
YEARS = range(1900, 2100)


class Cues(NamedTuple):
    number: int | None
    """As printed on it."""
    number_at: int
    """Which of four places it has: head or foot, and middle or end."""
    heads: list[str]
    """The running head and foot, without their figures."""
    type: tuple[float, float, float]
    """In pixels: the pitch of its lines, the width of a letter, and the width of its text."""
    terms: Counter[str]
    section: tuple[int, ...]
    """Of its first heading with a number such as 4.2, if it has one."""
    opening: str
    """The first line of its text."""
    breaks_off: bool
    """Whether its last line is full, and ends no sentence."""

    @property
    def runs_in(self) -> bool:
        """Whether it starts in the middle of a sentence."""
        return self.opening[:1].islower()


def cues_of(words: Sequence[Word]) -> Cues | None:
    """None if there is too little to go by."""
    words = [word for word in words if word.confidence >= LEGIBLE and re.search(r"[\w/]", word.text)]
    if len(words) < FEWEST_WORDS or len(rows := _rows(words)) < 3:
        return None
    steps = np.diff([np.median([_middle(word) for word in row]) for row in rows])
    alike = np.abs(np.log(steps / steps[:, None])) < SAME_STEP
    pitch = float(np.mean(steps[alike[(alike.sum(1) / steps).argmax()]]))  # the commonest, and not a double
    top, bottom = (joined(word.text for word in rows[end]) for end in (0, -1))
    apart = steps[0] > SET_APART * pitch, steps[-1] > SET_APART * pitch
    edges = [(text, on_top) for text, on_top in ((top, True), (bottom, False)) if apart[not on_top]]
    # A heading may start with a figure too, so a number that stands alone comes first.
    numbers = [(len(text), n, on_top) for text, on_top in edges if (n := _number(text)) is not None]
    _, number, on_top = min(numbers, default=(0, None, False))
    body = rows[int(apart[0]) : len(rows) - int(apart[1])]
    left = np.quantile([row[0].box[0] for row in rows], 0.1)
    width = float(np.quantile([row[-1].box[2] for row in rows], 0.9) - left)
    letter = float(np.median([(word.box[2] - word.box[0]) / len(word.text) for word in words]))
    last, headings = (
        body[-1][-1],
        (SECTION.fullmatch(row[0].text) for row in body if len(row) > 1 and row[1].text[0].isalpha()),
    )
    return Cues(
        number,
        2 * on_top
        + any(
            abs(word.box[2] - left - width / 2) < width / 10
            for word in rows[-(not on_top)]
            if str(number) == word.text.strip("-()[]")
        ),
        [head for text, _ in edges if len(head := " ".join(TERM.findall(text))) > len("Page")],
        (pitch, letter, width),
        Counter(term.casefold() for word in words for term in TERM.findall(word.text)),
        next((tuple(map(int, heading[1].split("."))) for heading in headings if heading), ()),
        joined(word.text for word in body[0]),
        not FULL_STOP.search(last.text) and last.box[2] - left > 0.8 * width,
    )


def _middle(word: Word) -> float:
    return (word.box[1] + word.box[3]) / 2


def _rows(words: Sequence[Word]) -> list[list[Word]]:
    """From the top, and each from the left. Tesseract takes the two ends of a head for two lines."""
    words = sorted(words, key=_middle)
    height = np.median([word.box[3] - word.box[1] for word in words])
    breaks = np.flatnonzero(np.diff(list(map(_middle, words))) > height / 2) + 1
    ends = [0, *breaks.tolist(), len(words)]
    return [sorted(words[start:end], key=lambda word: word.box[0]) for start, end in pairwise(ends)]


def _number(line: str) -> int | None:
    found = (int(match[1]) for pattern in (COUNTED, *AT_AN_END) if (match := pattern.search(line)))
    return next((number for number in found if number not in YEARS), None)
