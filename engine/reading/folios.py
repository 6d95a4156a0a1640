"""Finding a page's printed number, its folio, among the marks in its head and foot."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.reading.rows import LEGIBLE, TERM, Row, left_of, right_of, text_of, top_of
from engine.reading.words import BREAK, Word

IN_PLACE = 2.0  # line pitches between a folio and the end or the middle of its line
SET_APART = 1.5  # line pitches between the text and a head or foot, or between the parts of one
# The chance that a figure in the margin is the folio: alone, alone in an odd place, or among words.
ALONE, ASTRAY, AMONG_WORDS = 0.9, 0.4, 0.1
FIGURE = re.compile(r"\W{0,2}(\d{1,4})\W{0,2}")
COUNTED = re.compile(r"(?:^|\s)(\S*?)\s*(?:/|\s(?:of|von|de|sur|di|van)\s)\s*(\d{0,3})\W*$")  # as in 3 of 7
NAMED = re.compile(r"(?i)\b(?:p|pp|pg|page|seite|p[a\xe1]gina|strona|\u0441\u0442\u0440)\.? ?(\d+)()\W*$")
LOOK_ALIKES = str.maketrans("lI|OoSBZ", "11100582")  # letters that a cut digit is read as
CUT = "\N{HORIZONTAL ELLIPSIS}"
TOUCHING = 6  # pixels between a figure and a hole that may have taken a digit
YEARS = range(1900, 2100)
UNITS = "", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"
NUMERALS = [tens + units for tens in ("", "x", "xx") for units in UNITS]
ROMAN = {numeral: place - len(NUMERALS) for place, numeral in enumerate(NUMERALS) if numeral}
"""Front matter comes before page 1, so its folios count up from below zero."""


class Folio(NamedTuple):
    """One reading of a mark that may be the page's number."""

    number: int
    chance: float
    """That the mark is the folio, even if misread."""
    out_of: int
    """The 7 of "3 of 7", or 0."""
    cut: bool
    """Whether paper is missing just beside it."""
    centred: bool
    top: float


def with_cuts_marked(words: Sequence[Word]) -> list[Word]:
    """With `CUT` after each figure that touches a hole. The words are in reading order."""
    marked = list(words)
    for at, (first, second) in enumerate(pairwise(words)):
        if first.line == second.line and second.box[0] - first.box[2] < TOUCHING:
            for place, word, beside in (at, first, second), (at + 1, second, first):
                if beside.text == BREAK and word.text.isdigit():
                    marked[place] = word._replace(text=word.text + CUT)
    return marked


def folios_in(row: Row, pitch: float, left: float, right: float) -> Iterator[Folio]:
    """`left` and `right` are the margins of the page's text."""
    gaps = [at for at in range(1, len(row)) if row[at].box[0] - row[at - 1].box[2] > SET_APART * pitch]
    for part in (row[start:end] for start, end in pairwise([0, *gaps, len(row)])):
        insets = left_of(part) - left, right - right_of(part)
        centred = abs(insets[0] - insets[1]) < 2 * IN_PLACE * pitch
        in_place = centred or min(map(abs, insets)) < IN_PLACE * pitch
        plain = in_place and part[0].confidence >= LEGIBLE  # a speck lies anywhere, and is hard to read
        for text in dict.fromkeys([text_of(part), " ".join(word.other or word.text for word in part)]):
            words, out_of = text.split(), 0
            if counted := COUNTED.search(text) or NAMED.search(text):
                marks, chance, out_of = [counted[1]], ALONE, int(counted[2] or 0)
            elif text in ROMAN or not TERM.search(text):
                marks, chance = words[:1], ALONE if plain else ASTRAY
            else:
                marks, chance = [words[0], words[-1]], AMONG_WORDS
            for mark in marks:
                if number := ROMAN[text] if text in ROMAN else _figure(mark):
                    yield Folio(number, chance, out_of, CUT in mark, centred, top_of(row))


def _figure(mark: str) -> int:
    """0 if it is none."""
    found = FIGURE.fullmatch(mark.translate(LOOK_ALIKES) if re.search(r"\d", mark) else mark)
    return int(found[1]) if found and int(found[1]) not in YEARS else 0
