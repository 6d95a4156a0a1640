"""What is left of a page's words once it has been cross-cut, put together and read.

The rates are about those of rebuilt pages. Ink in a margin lies on shreds with blank neighbours, which often
stay loose: so heads lose more than the text does, and a folio is lost most often.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from random import Random
from string import ascii_lowercase, digits

from engine.reading import Word
from training.documents.typesetting import Page

FOLIO = re.compile(r"(Page )?\d+( (/|of) \d+)?")
LOST_IN_TEXT, LOST_IN_MARGIN, LOST_FOLIO = 0.015, 0.05, 0.3  # for each letter; for each letter; as a whole
LOST_AT_EDGE = 0.12  # of the lines' first words, which lie on shreds with a blank side
SHRED = 3  # letters
WRONG_LETTER, WRONG_DIGIT = 0.03, 0.03
WRONG_IN_FOLIO = 2  # times as many: it stands alone, with no word round it to go by
SECOND_READING = 0.4  # of misread words, which the other pass reads rightly
LEAN, STRETCH = 0.012, (0.003, 0.001)  # radians; and across and down
JITTER = 1.0  # pixels
SPECKS = 1  # marks that are taken for words
PARTED = 0.05  # of pages, which come out with a side broken off


def misread(page: Page, rng: Random, harm: float) -> list[Page]:
    """The page, and then any scrap of it. `harm` is 1 for cross-cut paper, and about 0.3 for strips."""
    (left, right), (top, bottom) = (
        (min(own), max(own)) for own in zip(*(w.box[:2] for w in page), strict=True)
    )
    lean, (across, down) = rng.gauss(0, LEAN), (rng.gauss(1, spread) for spread in STRETCH)
    read = []
    for _, group in groupby(page, lambda word: word.line):
        line, rise = list(group), rng.gauss(0, JITTER)
        in_margin = min(line[0].box[1] - top, bottom - line[0].box[1]) < 10
        if in_margin and FOLIO.fullmatch(" ".join(w.text for w in line)) and rng.random() < LOST_FOLIO * harm:
            continue
        for word in line[not in_margin and rng.random() < LOST_AT_EDGE * harm :]:
            folio = in_margin and word.text.isdigit()
            lost = harm * (LOST_IN_MARGIN if in_margin and not folio else LOST_IN_TEXT)
            for part in _spelt(word, rng, lost, (0.3 + 0.7 * harm) * (WRONG_IN_FOLIO if folio else 1)):
                x0, y0, x1, y1 = part.box
                x, y = across * x0 - lean * y0 + rng.gauss(0, JITTER), down * y0 + lean * x0 + rise
                read.append(
                    part._replace(box=(x, y, x + max(1, x1 - x0 + rng.gauss(0, JITTER)), y + y1 - y0))
                )
    for speck in range(round(rng.expovariate(1) * SPECKS * harm)):
        x, y = rng.uniform(left - 100, right + 100), rng.uniform(top - 100, bottom + 100)
        read.append(
            Word(rng.choice("1aie47|~."), rng.random() ** 2, 0, -1 - speck, (x, y, x + 6, y + 10), (0,))
        )
    if rng.random() < PARTED * harm:
        cut = rng.choice([left, right]) * 0.6 + rng.uniform(left, right) * 0.4
        parts = [[word for word in read if (word.box[0] < cut) == side] for side in (False, True)]
        return sorted(parts, key=len, reverse=True)
    return [read]


def _spelt(word: Word, rng: Random, lost: float, harm: float) -> Iterator[Word]:
    """The word as it is read: in two parts, if a shred is missing from its middle."""
    text, (left, top, right, bottom) = word.text, word.box
    spans, letter = [(0, len(text))], (right - left) / len(text)
    if rng.random() < lost * (len(text) + SHRED - 1) / SHRED:
        at = rng.randrange(1 - SHRED, len(text))
        spans = [(0, at), (at + SHRED, len(text))]
    for start, stop in spans:
        if start < stop:
            true = text[start:stop]
            read = "".join(_letter(own, rng, harm) for own in true) or "."
            box = left + start * letter, top, left + stop * letter, bottom
            other = true if read != true and rng.random() < SECOND_READING else ""
            yield word._replace(
                text=read, box=box, other=other, confidence=0.9 if read == true else rng.random()
            )


def _letter(letter: str, rng: Random, harm: float) -> str:
    if rng.random() >= harm * (WRONG_LETTER if letter.isalpha() else WRONG_DIGIT):
        return letter
    return rng.choice([*(digits * 2 if letter.isdigit() else ascii_lowercase), *"S.:'~", *[""] * 6])
