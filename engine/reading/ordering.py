"""Dealing pages into documents, and ordering each, by a local search for the most likely arrangement."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from engine.reading.affinity import affinity_of, chance_of
from engine.reading.cues import Cues

Run = tuple[int, ...]
"""Pages in reading order, with `GAP` for each that is missing between them."""

GAP = -1
JOINING = -2.6  # log odds, before any evidence, that two pages follow each other
MISSING = -3.0  # for each page that a document lacks: likelier than that a number is misread to suit
LONGEST_GAP = 2  # pages; excerpts that lie further apart are two documents
STARTS = 4  # the likeliest numbers of a document's first page, which are tried
PARTNERS = 7  # of each page, next to which it is tried
HOPELESS = 4.0  # log odds by which a pair may fall short of the neighbours that it has, and still be tried
GAP_COSTS = 0.0, MISSING, MISSING  # by round: at first gaps are free, so that unnumbered pages can fill them


def grouped(pages: Sequence[Cues]) -> list[list[int]]:
    """Each document of two pages or more, in reading order."""
    if len(pages) < 2:
        return []
    odds = RunOdds(pages)
    run_of: list[Run] = [(page,) for page in range(len(pages))]
    likely = odds.likely_pairs()
    for missing in GAP_COSTS:
        total = partial(odds.total, missing=missing)
        neighbours = [pair for run in dict.fromkeys(run_of) for pair in pairwise(_held(run))]
        for a, b in dict.fromkeys(likely + neighbours):
            one, other = run_of[a], run_of[b]
            if odds.hopeless(one, other, a, b):
                continue
            best = max(_moves(one, other, a, b), key=total)
            if total(best) > total({one, other}) + 1e-6:
                for run in best:
                    for page in _held(run):
                        run_of[page] = run
    return [_held(run) for run in dict.fromkeys(run_of) if len(run) > 1]


class RunOdds:
    """The log odds that some pages are a document, in that order, and not strangers."""

    def __init__(self, pages: Sequence[Cues]) -> None:
        self._odds = odds = affinity_of(pages)
        self._read = [page.number for page in pages]
        self._front = [bool(page.roman) for page in pages]
        ratios = np.exp(odds.numbers, dtype=np.float32)
        chances = chance_of(np.arange(ratios.shape[1])).astype(np.float32)
        chances /= chances.sum()
        # That the second's number is one more than the first's, or two.
        onward = ratios[:, 1:-1] + ratios[:, 2:] * math.exp(MISSING / 2)
        counting = np.log((ratios * chances)[:, :-2] @ onward.T)
        self._pairs = odds.alike + odds.before + odds.next + counting + JOINING
        np.fill_diagonal(self._pairs, -np.inf)
        self._scores: dict[Run, float] = {}
        self._likenesses: dict[frozenset[int], float] = {}

    def likely_pairs(self) -> list[tuple[int, int]]:
        """Pages of which the first may lie just before the second, best first."""
        ranks = np.minimum(*((-self._pairs).argsort(axis).argsort(axis) for axis in (0, 1)))
        pairs = np.argwhere((ranks < PARTNERS) & (self._pairs > -HOPELESS))
        return [(a, b) for a, b in pairs[np.argsort(-self._pairs[*pairs.T])].tolist()]

    def hopeless(self, one: Run, other: Run, a: int, b: int) -> bool:
        """Whether a, in one run, or b, in the other, has a far likelier neighbour already."""
        after, before = (*one, GAP)[one.index(a) + 1], (GAP, *other)[other.index(b)]
        held = [self._pairs[pair] for pair in ((a, after), (before, b)) if GAP not in pair]
        return bool(self._pairs[a, b] + HOPELESS < max(held, default=-np.inf))

    def total(self, runs: Iterable[Run], *, missing: float) -> float:
        return sum(self.score(run) + missing * run.count(GAP) for run in runs)

    def score(self, run: Run) -> float:
        if len(run) > 1 and run not in self._scores:
            self._scores[run] = self._weighed(run)
        return self._scores.get(run, 0.0)

    def _weighed(self, run: Run) -> float:
        odds, placed = self._odds, [(place, page) for place, page in enumerate(run) if page != GAP]
        pages = _held(run)
        if any(second - first > LONGEST_GAP + 1 for (first, _), (second, _) in pairwise(placed)):
            return -np.inf
        starts = Counter(number - place for place, page in placed if (number := self._read[page]))
        # Letters on one letterhead are alike, so pages that have no numbers must plainly carry each other on.
        bare = not starts and not any(self._front[page] for page in pages)
        if bare and odds.continued[pages[:-1], pages[1:]].sum() < len(run) - 1:
            return -np.inf
        total = self._likeness(frozenset(pages)) + JOINING * (len(pages) - 1)
        total += odds.before[pages[:-1], pages[1:]].sum() + odds.before[pages[:-2], pages[2:]].sum()
        total += odds.next[pages[:-1], pages[1:]].sum()
        numberings = (self._numbered(placed, start) for start, _ in starts.most_common(STARTS))
        return float(total + max(numberings, default=0))

    def _likeness(self, pages: frozenset[int]) -> float:
        """Pairs are not independent. So the pages are merged, likest first, and each merge counts once."""
        if pages not in self._likenesses:
            rows = sorted(pages)
            alike = squareform(self._odds.alike[np.ix_(rows, rows)], checks=False)
            self._likenesses[pages] = (alike.max() - linkage(alike.max() - alike, "average")[:, 2]).sum()
        return self._likenesses[pages]

    def _numbered(self, placed: list[tuple[int, int]], start: int) -> float:
        numbers, last = self._odds.numbers, self._odds.numbers.shape[1] - 1
        fits = sum(numbers.item(page, min(max(start + place, 0), last)) for place, page in placed)
        return fits + math.log(chance_of(abs(start)))


def _held(run: Run) -> list[int]:
    return [page for page in run if page != GAP]


def _moves(one: Run, other: Run, a: int, b: int) -> Iterator[list[Run]]:
    """What may become of the runs that hold a and b, so that b comes soon after a; or so that they part."""
    yield from _brought(one, other, a, b)
    for runs in _brought(other[::-1], one[::-1], b, a):
        yield [run[::-1] for run in runs]


def _brought(fixed: Run, source: Run, a: int, b: int) -> Iterator[list[Run]]:
    """b's run parts before it; or b moves to just after a: alone, with the pages after it, or with all."""
    at, same = source.index(b), fixed == source
    yield [_trimmed(source[:at]), source[at:], *[fixed] * (not same)]
    if (rival := (*fixed, GAP)[fixed.index(a) + 1]) == b:
        return
    if rival != GAP:
        swapped = {b: rival, rival: b}
        yield [tuple(swapped.get(page, page) for page in run) for run in dict.fromkeys((fixed, source))]
    # The pages that move, b's place among them, and what is left behind.
    choices: list[tuple[Run, int, Run]] = [
        ((b,), 0, _trimmed(source[:at] + source[at + 1 :])),
        ((b,), 0, _trimmed((*source[:at], GAP, *source[at + 1 :]))),
        (source[at:], 0, _trimmed(source[:at])),
        (source, at, ()),
    ]
    for moving, place, left in dict.fromkeys(choices):
        if a not in moving:
            target, others = (left, []) if same else (fixed, [left])
            after = target.index(a) + 1
            yield [target[:after] + moving + target[after:], *others]
            for gap in range(LONGEST_GAP + 1):
                if both := _overlaid(target, moving, after + gap - place):
                    yield [both, *others]


def _overlaid(one: Run, other: Run, shift: int) -> Run:
    """With the other's first page at `shift`. Empty if two pages would have one place."""
    if shift < 0:
        return _overlaid(other, one, -shift)
    places = [*one, *[GAP] * (shift + len(other) - len(one))]
    for at, page in enumerate(other, shift):
        if page != GAP:
            if places[at] != GAP:
                return ()
            places[at] = page
    return tuple(places)


def _trimmed(run: Run) -> Run:
    while run[:1] == (GAP,):
        run = run[1:]
    while run[-1:] == (GAP,):
        run = run[:-1]
    return run
