"""The signs that two pages belong together, each an (n, n) array. `training.documents` fits their weights."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from engine.reading.cues import Cues, Measures, Section

SPREADS = Measures(0.02, 0.03, 0.005, 0.05, 0.002)  # in log units, between the pages of one document
FAR = 8  # spreads; a greater difference says no more
HEADS_ALIKE = 55, 90  # percent of their letters: as unrelated heads can agree, and as two readings of one do
COSINES = 0.02, 0.45  # unrelated pages share so many terms; and more than so many, only copies of a form do
SCANT = 0.6  # of the usual breadth of text, for a scrap; and of its usual depth, for a short page

Signs = Iterator[tuple[str, np.ndarray]]


class Affinity:
    def __init__(self, pages: Sequence[Cues]) -> None:
        self._pages = pages
        self._tops, self._bottoms = _term_weights(pages)
        self._terms = _shared(*[self._tops + self._bottoms] * 2)
        heads = [page.heads for page in pages]
        self._same_head = _likeness(heads, heads)
        self._titled = _likeness([page.titles for page in pages], heads)
        """The first page's title is the second's running head."""
        self._narrow, self._short = (self._each("extent") < SCANT * np.median(self._each("extent"), axis=0)).T
        self._chapter_steps = _steps(self._each("chapter"))

    def _each(self, cue: str) -> np.ndarray:
        return np.array([getattr(page, cue) for page in self._pages])

    def together(self) -> Signs:
        """That two pages lie in one document."""
        yield "any two", np.ones_like(self._terms)
        yield "terms", self._terms
        yield "same head", self._same_head
        yield "title as head", np.maximum(self._titled, self._titled.T)
        headed = [bool(page.heads) for page in self._pages]
        yield "both headed", np.outer(headed, headed)
        yield "one is a scrap", self._narrow != self._narrow[:, None]
        yield "same chapter", self._chapter_steps == 0
        yield "far chapter", np.abs(self._chapter_steps) > 1
        at_top, centred = (np.abs(_steps(place)) for place in self._each("folio_at").T.astype(float))
        yield "folios alike", (at_top == 0) & (centred == 0)
        yield "folios unlike", (at_top == 1) | (centred == 1)
        logs = np.log(np.maximum(self._each("measures"), 1)).T
        for name, values, spread in zip(Measures._fields, logs, SPREADS, strict=True):
            difference = np.minimum(np.abs(_steps(values)) / spread, FAR)
            yield f"{name} known", np.isfinite(difference)
            yield f"{name} differs", np.nan_to_num(np.log1p(difference**2))

    def adjacent(self) -> Signs:
        """That the first page lies just before the second."""
        breaks_off, runs_in, sides = self._each("breaks_off"), self._each("runs_in"), self._each("side")
        opens, short = np.array([bool(page.titles) for page in self._pages]), self._short
        yield "any two", np.ones_like(self._terms)
        yield "terms", self._terms
        yield "terms run on", _shared(self._bottoms, self._tops)
        yield "sentence runs on", np.outer(breaks_off, runs_in)
        yield "sentence left open", np.outer(breaks_off, ~runs_in)
        yield "sentence from nowhere", np.outer(~breaks_off, runs_in)
        yield "facing heads", np.outer(sides, sides) < 0
        yield "same head", self._same_head
        yield "title, then its head", self._titled
        yield "head, then its title", self._titled.T
        yield "short, then title", np.outer(short, opens)
        yield "short, then no title", np.outer(short, ~opens)
        yield "full, then title", np.outer(~short, opens)
        yield "earlier chapter", self._chapter_steps < 0
        yield "title of the same chapter", (self._chapter_steps == 0) & opens

    def onward(self) -> Signs:
        """That the second is the next page after the first to have numbered headings."""
        sections = [page.sections for page in self._pages]
        ranks = {section: rank for rank, section in enumerate(sorted({s for own in sections for s in own}))}
        # A page lies at the middle one of its headings, since any may be misread.
        steps = _steps(np.array([np.median([ranks[s] for s in own] or np.nan) for own in sections]))
        several = np.array([len(own) > 1 for own in sections])
        yield "earlier section", steps < 0
        yield "earlier by several", (steps < 0) & np.outer(several, several)
        yield "far later section", (steps > 0) & (self._chapter_steps > 1)
        following = [_successors(own[-1]) if own else set() for own in sections]
        yield "next section", _starting(sections, following)
        yield "next but one", _starting(sections, [set().union(*map(_successors, own)) for own in following])


def _steps(values: np.ndarray) -> np.ndarray:
    """From each row's value to each column's."""
    return values - values[:, None]


def _successors(section: Section) -> set[Section]:
    return {(*section, 1), *((*section[:depth], section[depth] + 1) for depth in range(len(section)))}


def _starting(sections: Sequence[list[Section]], wanted: Sequence[set[Section]]) -> np.ndarray:
    """Whether a column's first heading is one that the row wants."""
    firsts = [own[0] if own else () for own in sections]
    return np.array([[first in own for first in firsts] for own in wanted])


def _likeness(rows: Sequence[list[str]], columns: Sequence[list[str]]) -> np.ndarray:
    """From 0 to 1, of the likest pair of their lines."""
    above, beside = ([at for at, own in enumerate(pages) for _ in own] for pages in (rows, columns))
    alike = process.cdist([*chain(*rows)], [*chain(*columns)], scorer=fuzz.ratio, processor=str.casefold)
    best = np.zeros((len(rows), len(columns)), np.float32)
    np.maximum.at(best, np.ix_(above, beside), alike)
    return np.interp(best, HEADS_ALIKE, (0, 1))


def _term_weights(pages: Sequence[Cues]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """TF-IDF of the pages' tops and of their bottoms."""
    spread = Counter(term for page in pages for term in page.terms[0])
    column = {term: number for number, term in enumerate(spread)}
    rarity = {term: math.log((len(pages) + 1) / count) for term, count in spread.items()}
    cells = [
        (2 * row + end, column[term], math.log1p(count) * rarity[term])
        for row, page in enumerate(pages)
        for end, terms in enumerate(page.terms)
        for term, count in terms.items()
    ]
    rows, columns, values = np.reshape(cells, (-1, 3)).T
    weights = sparse.csr_array(
        (values, (rows.astype(int), columns.astype(int))), (2 * len(pages), len(column) + 1)
    )
    return weights[::2], weights[1::2]


def _shared(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
    """How many terms the rows of each have in common, on a logarithmic scale."""
    cosines = (one @ other.T).toarray() / np.sqrt(np.outer((one * one).sum(1), (other * other).sum(1)) + 1e-9)
    return np.log1p(np.minimum(cosines, COSINES[1]) / COSINES[0])
