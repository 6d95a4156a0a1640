"""What a page's words say of where it belongs: its number, running heads, type, headings and loose ends."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.reading.folios import ALONE, SET_APART, Folio, folios_in, with_cuts_marked
from engine.reading.rows import (
    LEGIBLE,
    TERM,
    Row,
    is_prose,
    left_of,
    letter_width,
    margins_of,
    pitch_of,
    right_of,
    rows_of,
    text_of,
    top_of,
)
from engine.reading.words import BREAK, Word

FEWEST_WORDS = 20  # with fewer, it is a scrap or a margin
FULL_LINE = 0.85  # of the text's width, which a line of prose reaches unless it ends a paragraph
FEWEST_LINES = 4  # of prose, for its type to be measured
CAPITALS = 1.4  # times as wide as small letters
TITLE_SIZE = 1.5  # a chapter's title has letters so much wider than the text's
LONGEST_PLAIN_HEADING = 6  # words; a longer line with no capital after its figure is a sentence running on
END_REACH = 10  # lines: a term counts a third as much for the page's top or bottom when so far from it
FULL_STOP = re.compile(r"[.!?:;\u3002}][\"'\u2019\u201d)\]]*$")
SECTION = re.compile(r"\W?([1-9]\d?(?:[.,]\d{1,2})+)\W? (\w)")  # and its heading's first letter
HEAD_CHAPTER = re.compile(r"(?:^|[^\W\d]{3} )(\d{1,2})(?:\.\d{1,2})*[.:] ?[^\W\d]")
TITLE_CHAPTER = re.compile(r"(?:[^\W\d]{4,} )?(\d{1,2})\b(?!\.\d)")

Section = tuple[int, ...]
"""The number of a heading: (4, 2) for 4.2, or (4,) for a chapter's title."""


class Measures(NamedTuple):
    """In pixels; NaN if unknown. The first three need prose, since listings and tables have their own."""

    pitch: float
    letter: float
    """The width of one."""
    width: float
    """Of the text."""
    drop: float
    """From the running head to the text."""
    height: float
    """From the running head to a folio at the foot."""


class Cues(NamedTuple):
    folios: list[Folio]
    """The likeliest first."""
    folio_at: tuple[float, float]
    """Whether a folio that stands alone is at the top, and whether it is centred. NaN if it has none."""
    heads: list[str]
    """The running head and foot, without their figures."""
    side: int
    """Where the running head stands: -1 on the left, 1 on the right, or else 0."""
    titles: list[str]
    """Its first lines, if they are large."""
    opening: str
    """The first line of its text."""
    measures: Measures
    extent: tuple[float, float]
    """The breadth of its text, and the depth from its first line to its last, in pixels."""
    terms: tuple[dict[str, float], dict[str, float]]
    """Each term's count, with more weight near the page's top; and near its bottom."""
    sections: list[Section]
    chapter: float
    """By its headings and running head. NaN if they name none."""
    runs_in: bool
    """Whether it starts in the middle of a sentence."""
    breaks_off: bool
    """Whether its last line is full, and ends no sentence."""


def cues_of(words: Sequence[Word]) -> Cues | None:
    """None if there is too little to go by."""
    words = list(filter(_is_writing, with_cuts_marked(words)))
    rows = rows_of(words) if len(words) >= FEWEST_WORDS else []
    written = [at for at, row in enumerate(rows) if TERM.search(text_of(row))]
    if len(written) < 3:
        return None
    lines, letter = [rows[at] for at in written], letter_width(words)
    tops = np.array([top_of(line) for line in lines])
    pitch = pitch_of(np.diff(tops))
    titles = [line for line in lines[:3] if _is_title(line, letter)]
    headed, footed = (int(step > SET_APART * pitch) for step in np.diff(tops)[[0, -1]])
    headed *= lines[0] not in titles
    body, heads = lines[headed : len(lines) - footed], lines[:headed] + lines[len(lines) - footed :]
    left, right = margins_of(lines)
    left, right = min([left, *map(left_of, heads)]), max([right, *map(right_of, heads)])
    full = [right_of(line) - left > FULL_LINE * (right - left) for line in body]

    # A formula's rows hold figures too, but lie close together.
    apart = np.diff([top_of(row) for row in rows], prepend=-np.inf, append=np.inf) > SET_APART * pitch
    outside = [rows[at] for at in range(written[headed] if headed else written[0]) if apart[at + 1]]
    outside += [rows[at] for at in range(written[-1] + 1 - footed, len(rows)) if apart[at]]
    folios = [folio for row in outside for folio in folios_in(row, pitch, left, right)]
    folios.sort(key=lambda folio: -folio.chance)
    plain = folios[0] if folios and folios[0].chance == ALONE else None
    at_foot = plain and plain.top > tops[0] + pitch

    numbered = TITLE_CHAPTER.match(text_of(titles[0])) if titles else None
    sections: list[Section] = [(int(numbered[1]),)] if numbered else []
    sections += filter(None, map(_section, body))
    chapters = [int(found[1]) for head in heads if (found := HEAD_CHAPTER.search(text_of(head)))]
    chapters += [section[0] for section in sections]
    return Cues(
        folios=folios,
        folio_at=(not at_foot, plain.centred) if plain else (math.nan, math.nan),
        heads=[terms for head in heads if len(terms := _letters(head)) > len("Page")],
        side=_side(heads[0], left, right) if heads else 0,
        titles=list(map(_letters, titles)),
        opening=text_of(body[0]),
        measures=Measures(
            *_type_of_prose(body, full, right - left),
            drop=tops[1] - tops[0] if headed and not titles else math.nan,
            height=plain.top - tops[0] if headed and plain and at_foot else math.nan,
        ),
        extent=(max(map(right_of, lines)) - min(map(left_of, lines)), top_of(body[-1]) - top_of(body[0])),
        terms=(_terms(body), _terms(body[::-1])),
        sections=sections,
        chapter=max(chapters, key=chapters.count, default=math.nan),
        runs_in=body[0][0].text[0].islower() and (full[0] or bool(FULL_STOP.search(body[0][-1].text))),
        breaks_off=full[-1] and not FULL_STOP.search(body[-1][-1].text),
    )


def _is_writing(word: Word) -> bool:
    pattern = r"[\w/]" if word.confidence >= LEGIBLE else r"\d"
    return word.text != BREAK and bool(re.search(pattern, word.text + word.other))


def _is_title(line: Row, letter: float) -> bool:
    """`letter` is the usual width of one on its page."""
    usual = letter * (CAPITALS if text_of(line).isupper() else 1)
    return letter_width(line) > TITLE_SIZE * usual and not _section(line)


def _letters(row: Row) -> str:
    return " ".join(TERM.findall(text_of(row)))


def _terms(rows: Sequence[Row]) -> dict[str, float]:
    counts = defaultdict[str, float](float)
    for place, row in enumerate(rows):
        for term in TERM.findall(text_of(row).casefold()):
            counts[term] += math.exp(-place / END_REACH)
    return counts


def _section(line: Row) -> Section:
    """Empty unless the line is a numbered heading."""
    found = SECTION.match(text_of(line))
    if not found or not found[2].isalpha() or (found[2].islower() and len(line) > LONGEST_PLAIN_HEADING):
        return ()
    return tuple(map(int, re.split("[.,]", found[1])))


def _type_of_prose(lines: Sequence[Row], full: Sequence[bool], width: float) -> tuple[float, float, float]:
    """Its pitch, the width of a letter, and its `width`."""
    prose = [at for at, line in enumerate(lines[:-1]) if full[at] and is_prose(line)]
    if len(prose) < FEWEST_LINES:
        return math.nan, math.nan, math.nan
    steps = [top_of(lines[at + 1]) - top_of(lines[at]) for at in prose]
    words = [word for at in prose for word in lines[at] if word.text.isalpha()]
    return pitch_of(np.array(steps)), letter_width(words), width


def _side(head: Row, left: float, right: float) -> int:
    words = [word for word in head if TERM.search(word.text)] or head
    lean = (left_of(words) - left) - (right - right_of(words))
    return int(np.sign(lean)) * (abs(lean) > (right - left) / 8)
