"""The evidence that pages belong together, as log odds against their being strangers.

The weights were set on pages of software manuals, against strangers that are often in the same template.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from engine.reading.cues import Cues, Measures

# For each of the measures: its spread within a document, in log units; and the odds if it agrees, and if not.
SPREADS = Measures(0.04, 0.06, 0.006, 0.002)
AGREEING, DIFFERING = Measures(0.0, 0.0, 0.3, 1.2), Measures(-0.4, -0.6, -1.5, -1.2)
SAME_HEAD, HEADS_ALIKE = 4.2, (60, 85)  # none of it, and all, when so many percent of their letters agree
TERM_COSINES, SAME_TERMS = (0.015, 0.04, 0.08, 0.2), (-1.7, 0.0, 1.4, 3.9)  # and in straight lines between
MOST_ALIKE = 5.5  # since two documents may share a template and a subject
FAR_CHAPTER = -0.8  # for chapters that are neither the same nor neighbours
OTHER_PLACE = -1.5, -1.5  # if only one of two numbers is at the top; if only one is centred
EARLIER_SECTION, NEXT_SECTION = -0.6, 2.0
RUNS_ON = 0.8  # if one page breaks off in a sentence, and the next runs in
TERMS_RUN_ON, TOP_COSINE = 7.5, 0.4  # for each unit of cosine between a lower half and the next upper half
FACING = 0.6  # for running heads on opposite sides
NEXT_ROMAN = 3.0
# What becomes of a printed number: it is read rightly, gets a wrong digit, loses one, or is past knowing.
RIGHT, WRONG_DIGIT, LOST_DIGIT, GARBLED = 0.7, 0.15, 0.07, 0.05
FRONT_MATTER = 2.5  # for a page with a Roman numeral lying before page 1; half as much against any other
USUAL_LENGTH, LONGEST = 10, 500  # pages: numbers are about equally common up to the one, then ever rarer

Numbers = TypeVar("Numbers", np.ndarray, float)


class Affinity(NamedTuple):
    alike: np.ndarray
    """(n, n): that two pages lie in one document."""
    before: np.ndarray
    """(n, n): further, that the first lies shortly before the second."""
    next: np.ndarray
    """(n, n): further, that it lies just before."""
    continued: np.ndarray
    """bool (n, n): whether the second carries on the first one's sentence, or its numbering of sections."""
    numbers: np.ndarray
    """(n, k): that each page has each number, against a number drawn by `chance_of`. 0 is front matter."""


def affinity_of(pages: Sequence[Cues]) -> Affinity:
    upper, lower = _term_weights(pages)
    places = np.array([page.number_at for page in pages], float)
    alike = _by_measures(pages) + _by_heads(pages) + FAR_CHAPTER * _far_chapters(pages)
    alike += (np.abs(places - places[:, None]) == 1) @ np.array(OTHER_PLACE)
    alike += np.interp(_cosines(*[upper + lower] * 2), TERM_COSINES, SAME_TERMS)
    romans = np.array([page.roman or np.nan for page in pages])
    before = EARLIER_SECTION * (_later_section(pages) | (romans[:, None] > romans))
    runs_on = np.outer([page.breaks_off for page in pages], [page.runs_in for page in pages])
    next_section, sides = _next_section(pages), np.array([page.side for page in pages])
    following = RUNS_ON * runs_on + NEXT_SECTION * next_section
    following += TERMS_RUN_ON * np.minimum(_cosines(lower, upper), TOP_COSINE)
    following += NEXT_ROMAN * (romans[:, None] + 1 == romans) + FACING * (sides[:, None] * sides < 0)
    return Affinity(
        np.minimum(alike, MOST_ALIKE), before, following, runs_on | next_section, _by_numbers(pages)
    )


def chance_of(numbers: Numbers) -> Numbers:
    """That some page has this number."""
    return 1 / (numbers + USUAL_LENGTH) / math.log1p(LONGEST / USUAL_LENGTH)


def _by_numbers(pages: Sequence[Cues]) -> np.ndarray:
    count = max(number for page in pages for number in (0, *page.numbers)) + len(pages) + 100
    spelt, ratios = list(map(str, range(count))), np.zeros((len(pages), count))
    lengths = np.array(list(map(len, spelt)))
    for row, page in zip(ratios, pages, strict=True):
        # At most one figure is the number, so each is weighed against the others, and against none.
        weights = {number: chance / (1 - chance) for number, chance in page.numbers.items()}
        total = 1 + sum(weights.values())
        row += (1 + GARBLED * (total - 1)) / total
        for number, weight in weights.items():
            (slips,) = process.cdist([str(number)], spelt, scorer=Levenshtein.distance)
            longer = lengths - len(str(number))
            read = np.select([longer == 0, longer == 1], [WRONG_DIGIT / 9, LOST_DIGIT]) / lengths
            read[slips != 1] = 0
            read[number], read[0] = RIGHT, 0
            row += weight / total * read / chance_of(number)
    odds = np.log(ratios)
    for row, page in zip(odds, pages, strict=True):
        row[0] += FRONT_MATTER if page.roman else -FRONT_MATTER / 2
    return odds


def _by_measures(pages: Sequence[Cues]) -> np.ndarray:
    odds = np.zeros((len(pages), len(pages)))
    logs = np.log(np.maximum([page.measures for page in pages], 1)).T
    for values, spread, agreeing, differing in zip(logs, SPREADS, AGREEING, DIFFERING, strict=True):
        closeness = np.exp(-np.square((values - values[:, None]) / spread) / 2)
        odds += np.nan_to_num(differing + (agreeing - differing) * closeness)
    return odds


def _by_heads(pages: Sequence[Cues]) -> np.ndarray:
    owners = np.array([number for number, page in enumerate(pages) for _ in page.heads], int)
    heads = [head for page in pages for head in page.heads]
    likeness = np.zeros((len(pages), len(pages)), np.float32)
    np.maximum.at(likeness, (owners[:, None], owners), process.cdist(heads, heads, scorer=fuzz.ratio))
    return np.interp(likeness, HEADS_ALIKE, (0, SAME_HEAD))


def _far_chapters(pages: Sequence[Cues]) -> np.ndarray:
    named = np.zeros((len(pages), 101), np.float32)
    for row, page in zip(named, pages, strict=True):
        row[[section[0] for section in (*page.sections, page.part) if section]] = 1
    same, next_one = (named @ np.roll(named, step, 1).T > 0 for step in (0, 1))
    return (np.outer(named.sum(1), named.sum(1)) > 0) & ~(same | next_one | next_one.T)


def _later_section(pages: Sequence[Cues]) -> np.ndarray:
    # A page lies at the middle one of its headings, since any may be misread; or somewhere in its part.
    spans = [
        [sorted(page.sections)[len(page.sections) // 2]] * 2
        if page.sections
        else [(*page.part, 0), (*page.part, 100)]
        for page in pages
    ]
    ranks = {section: rank for rank, section in enumerate(sorted({end for span in spans for end in span}))}
    lowest, highest = np.array([[ranks[end] for end in span] for span in spans]).T
    return lowest[:, None] > highest


def _next_section(pages: Sequence[Cues]) -> np.ndarray:
    starting: dict[tuple[int, ...], list[int]] = {}
    for number, page in enumerate(pages):
        starting.setdefault(page.sections[0] if page.sections else (), []).append(number)
    following = np.zeros((len(pages), len(pages)), bool)
    for row, page in zip(following, pages, strict=True):
        for last in page.sections[-1:]:
            onward = [(*last[:depth], last[depth] + 1) for depth in range(len(last))]
            for section in (*onward, (*last, 1)):
                row[starting.get(section, [])] = True
    return following


def _term_weights(pages: Sequence[Cues]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """TF-IDF of the upper halves and of the lower."""
    spread = Counter(term for page in pages for term in {*page.terms[0], *page.terms[1]})
    column = {term: number for number, term in enumerate(spread)}
    cells = [
        (2 * row + half, column[term], math.log1p(count) * math.log((len(pages) + 1) / spread[term]))
        for row, page in enumerate(pages)
        for half, terms in enumerate(page.terms)
        for term, count in terms.items()
    ]
    rows, columns, values = np.reshape(cells, (-1, 3)).T
    weights = sparse.csr_array(
        (values, (rows.astype(int), columns.astype(int))), (2 * len(pages), len(column) + 1)
    )
    return weights[::2], weights[1::2]


def _cosines(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
    return (one @ other.T).toarray() / np.sqrt(np.outer((one * one).sum(1), (other * other).sum(1)) + 1e-9)
