"""What a page's words say of where it belongs: its number, running heads, type, headings and loose ends."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from engine.reading.words import Word, joined
from engine.text import UNSPACED

FEWEST_WORDS = 20  # with fewer, it is a scrap or a margin
LEGIBLE = 0.3  # confidence; below it lie rules, dirt and pictures
SAME_STEP = 0.08  # in log units, between two pitches of lines
SAME_MARGIN = 3.0  # pixels, between the ends of two lines
FULL_LINE = 0.85  # of the text's width, which a line of prose reaches unless it ends a paragraph
FEWEST_LINES = 4  # of prose, for its type to be measured
IN_PLACE = 2.0  # line pitches between a page's number and the end or middle of its line
SET_APART = 1.5  # line pitches between the text and a head or foot, or between the parts of one
# The chance that a figure in the margin is the page's number: if it stands alone, alone in an odd place, or
# among words.
ALONE, ASTRAY, AMONG_WORDS = 0.9, 0.4, 0.15
FIGURE = re.compile(r"\W?(\d{1,4})\W?")
COUNTED = re.compile(r"(?:^|\s)(\S*?)\s*(?:/|\s(?:of|von|de|sur|di|van)\s)\s*\d{1,3}\W*$")  # as in 3 of 7
NAMED = re.compile(
    r"\b(?:p|pp|pg|page|seite|p[a\xe1]gina|strona|\u0441\u0442\u0440)\.? ?(\d+)\W*$", re.IGNORECASE
)
UNITS = "", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"
ROMAN = [tens + units for tens in ("", "x", "xx") for units in UNITS]
FULL_STOP = re.compile(r"[.!?:;\u3002}][\"'\u2019\u201d)\]]*$")
SECTION = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.?")
PART = re.compile(r"(?:^|[^\W\d]{4} )(\d{1,2}(?:\.\d{1,2})*)[.:] ?[^\W\d]")  # in a running head
TITLE = re.compile(r"(?:[^\W\d]{4,} )?(\d{1,2})\b(?!\.\d)")  # of a chapter
TITLE_SIZE = 1.3  # a chapter's title has letters so much wider than the text's
TERM = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d{UNSPACED}]{{3,}}")
YEARS = range(1900, 2100)

Row = list[Word]


class Measures(NamedTuple):
    """In pixels. The first three are NaN on a page without prose: listings and tables have their own."""

    pitch: float
    letter: float
    """The width of one."""
    width: float
    """Of the text."""
    height: float
    """From the running head down to a number at the foot. NaN unless it has both."""


class Cues(NamedTuple):
    numbers: dict[int, float]
    """The figures in its margins, each with the chance that it is the page's number, perhaps misread."""
    roman: int
    """Its number in small Roman numerals, as front matter has them, or 0."""
    number_at: tuple[float, float]
    """Whether a number that stands alone is at the top, and whether it is centred. NaN if it has none."""
    heads: list[str]
    """The running head and foot, without their figures."""
    measures: Measures
    terms: tuple[Counter[str], Counter[str]]
    """Of its upper half, and of its lower."""
    sections: list[tuple[int, ...]]
    """The numbers of its headings, such as 4.2, or 4 for a chapter's title."""
    part: tuple[int, ...]
    """The chapter or section that its running head names, if any."""
    side: int
    """Where its running head stands: -1 on the left, 1 on the right, or else 0."""
    opening: str
    """The first line of its text."""
    breaks_off: bool
    """Whether its last line is full, and ends no sentence."""
    runs_in: bool
    """Whether it starts in the middle of a sentence."""

    @property
    def number(self) -> int | None:
        """The likeliest."""
        return max(self.numbers, key=self.numbers.__getitem__, default=None)


class Mark(NamedTuple):
    """What may be the page's number, in a head or foot."""

    text: str
    chance: float
    centred: bool
    baseline: float


def cues_of(words: Sequence[Word]) -> Cues | None:
    """None if there is too little to go by."""
    words = [word for word in words if word.confidence >= LEGIBLE and re.search(r"[\w/]", word.text)]
    rows = _rows(words) if len(words) >= FEWEST_WORDS else []
    written = [at for at, row in enumerate(rows) if TERM.search(_text(row))]
    if len(written) < 3:
        return None
    lines = [rows[at] for at in written]
    steps = np.diff(list(map(_baseline, lines)))
    pitch = _pitch(steps)
    headed, footed = (int(step > SET_APART * pitch) for step in steps[[0, -1]])
    body, margins = lines[headed : len(lines) - footed], lines[:headed] + lines[len(lines) - footed :]
    left = min([-_margin([-line[0].box[0] for line in lines]), *(line[0].box[0] for line in margins)])
    right = max([_margin([line[-1].box[2] for line in lines]), *(line[-1].box[2] for line in margins)])
    full = [line[-1].box[2] - left > FULL_LINE * (right - left) for line in body]

    apart = np.diff(list(map(_baseline, rows)), prepend=-np.inf, append=np.inf) > SET_APART * pitch
    beyond = *range(written[0] + headed), *range(written[-1] + 1 - footed, len(rows))
    # A formula's rows hold figures too, but lie close together.
    outside = [rows[at] for at in beyond if apart[at + (at <= written[0])]]
    marks = sorted(
        (mark for row in outside for mark in _marks(row, pitch, left, right)), key=lambda mark: mark.chance
    )
    figures = {int(found[1]): mark for mark in marks if (found := FIGURE.fullmatch(mark.text))}
    figures = {number: mark for number, mark in figures.items() if number and number not in YEARS}
    plain = next((mark for mark in figures.values() if mark.chance == ALONE), None)
    under_head = plain.baseline - _baseline(lines[0]) if plain else 0
    heads = list(map(_text, margins))
    return Cues(
        numbers={number: mark.chance for number, mark in figures.items()},
        roman=max((ROMAN.index(m.text) for m in marks if m.text in ROMAN and m.chance == ALONE), default=0),
        number_at=(under_head < pitch, plain.centred) if plain else (math.nan, math.nan),
        heads=[terms for head in heads if len(terms := " ".join(TERM.findall(head))) > len("Page")],
        measures=Measures(
            *_type_of_prose(body, full, right - left),
            under_head if headed and under_head > pitch else math.nan,
        ),
        terms=(_terms(body[: len(body) // 2]), _terms(body[len(body) // 2 :])),
        sections=_sections(lines, body, _letter(words)),
        part=max((_parsed(found[1]) for head in heads if (found := PART.search(head))), key=len, default=()),
        side=_side(margins[0], left, right) if margins else 0,
        opening=_text(body[0]),
        breaks_off=full[-1] and not FULL_STOP.search(body[-1][-1].text),
        runs_in=body[0][0].text[0].islower() and (full[0] or bool(FULL_STOP.search(body[0][-1].text))),
    )


def _rows(words: Sequence[Word]) -> list[Row]:
    """From the top, and each from the left. Tesseract takes the two ends of a head for two lines."""
    words = sorted(words, key=lambda word: word.box[1] + word.box[3])
    height = median(word.box[3] - word.box[1] for word in words)
    breaks = np.flatnonzero(np.diff([word.box[1] + word.box[3] for word in words]) > height) + 1
    ends = [0, *breaks.tolist(), len(words)]
    return [sorted(words[start:end], key=lambda word: word.box[0]) for start, end in pairwise(ends)]


def _text(row: Row) -> str:
    return joined(word.text for word in row)


def _terms(rows: Sequence[Row]) -> Counter[str]:
    return Counter(TERM.findall(" ".join(map(_text, rows)).casefold()))


def _baseline(row: Row) -> float:
    """Some words hang below it."""
    return sorted(word.box[3] for word in row)[len(row) // 3]


def _letter(words: Sequence[Word]) -> float:
    return median((word.box[2] - word.box[0]) / len(word.text) for word in words)


def _parsed(section: str) -> tuple[int, ...]:
    return tuple(map(int, section.split(".")))


def _sections(lines: Sequence[Row], body: Sequence[Row], letter: float) -> list[tuple[int, ...]]:
    titles = [TITLE.match(_text(line)) for line in lines[:2] if _letter(line) > TITLE_SIZE * letter]
    headings = [SECTION.fullmatch(line[0].text) for line in body if line[1:] and line[1].text[0].isalpha()]
    return [_parsed(found[1]) for found in titles + headings if found]


def _type_of_prose(lines: Sequence[Row], full: Sequence[bool], width: float) -> tuple[float, float, float]:
    """Its pitch, the width of a letter, and its `width`."""
    prose = [at for at, line in enumerate(lines[:-1]) if full[at] and _is_prose(line)]
    if len(prose) < FEWEST_LINES:
        return math.nan, math.nan, math.nan
    steps = [_baseline(lines[at + 1]) - _baseline(lines[at]) for at in prose]
    words = [word for at in prose for word in lines[at] if word.text.isalpha()]
    return _pitch(np.array(steps)), _letter(words), width


def _is_prose(line: Row) -> bool:
    spaces = [after.box[0] - before.box[2] for before, after in pairwise(line)]
    plain = sum(word.text.isalpha() for word in line) > len(line) / 2
    return plain and max(spaces, default=0) < (line[-1].box[2] - line[0].box[0]) / 8


def _side(line: Row, left: float, right: float) -> int:
    words = [word for word in line if not word.text.isdecimal()]
    lean = (words[0].box[0] - left) - (right - words[-1].box[2])
    return int(np.sign(lean)) * (abs(lean) > (right - left) / 8)


def _pitch(steps: np.ndarray) -> float:
    """The commonest of the short steps between lines. Longer ones lie between paragraphs."""
    steps = np.maximum(steps, 1)
    near = np.abs(np.log(steps / steps[:, None])) < SAME_STEP
    return float(steps[near[((near.sum(1) - 0.9) / steps**3).argmax()]].mean())


def _margin(of_lines: Sequence[float]) -> float:
    """The furthest place at which several lines end. A lone one may be a speck, or overrun."""
    ends = np.array(of_lines)
    near = np.abs(ends - ends[:, None]) < SAME_MARGIN
    shared = near.sum(1) >= min(near.sum(1).max(), 3)
    return float(np.median(ends[near[np.where(shared, ends, -np.inf).argmax()]]))


def _marks(row: Row, pitch: float, left: float, right: float) -> Iterator[Mark]:
    gaps = [at for at in range(1, len(row)) if row[at].box[0] - row[at - 1].box[2] > SET_APART * pitch]
    for part in (row[start:end] for start, end in pairwise([0, *gaps, len(row)])):
        text, inset = _text(part), (part[0].box[0] - left, right - part[-1].box[2])
        centred, at_an_end = (
            abs(inset[0] - inset[1]) < 2 * IN_PLACE * pitch,
            min(map(abs, inset)) < IN_PLACE * pitch,
        )
        if counted := COUNTED.search(text) or NAMED.search(text):
            found = [(counted[1], ALONE)]
        elif text in ROMAN or not TERM.search(text):
            found = [(part[0].text, ALONE if centred or at_an_end else ASTRAY)]  # a speck lies anywhere
        else:
            found = [(part[0].text, AMONG_WORDS), (part[-1].text, AMONG_WORDS)]
        yield from (Mark(*mark, centred, _baseline(row)) for mark in found)
