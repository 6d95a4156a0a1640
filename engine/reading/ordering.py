"""Dealing pages into documents, and ordering each, by a local search for the most likely arrangement."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from engine.reading.affinity import Affinity, Signs
from engine.reading.cues import Cues
from engine.reading.numbering import MISSING, Numbering

Run = tuple[int, ...]
"""Pages in reading order."""
Weights = Mapping[str, Mapping[str, float]]

MOST_ALIKE = 7.0  # log odds; two documents may share a template and a subject
PARTNERS = 7  # of each page, next to which it is tried
HOPELESS = 6.0  # log odds by which a pair may fall short of the neighbours that it has, and still be tried
ROUNDS = 0.5, MISSING, MISSING  # the chance of a missing page: high at first, so that gaps open to be filled


def grouped(pages: Sequence[Cues], weights: Weights | None = None) -> list[list[int]]:
    """Each document of two pages or more, in reading order."""
    if len(pages) < 2:
        return []
    odds = RunOdds(pages, weights or _shipped())
    run_of: list[Run] = [(page,) for page in range(len(pages))]
    likely = odds.likely_pairs()
    for missing in ROUNDS:
        total = partial(odds.total, missing=missing)
        neighbours = [pair for run in dict.fromkeys(run_of) for pair in pairwise(run)]
        for a, b in dict.fromkeys(likely + neighbours):
            one, other = run_of[a], run_of[b]
            if odds.hopeless(one, other, a, b):
                continue
            best = max(moves(one, other, a, b), key=total)
            if total(best) > total({one, other}) + 1e-6:
                for run in best:
                    for page in run:
                        run_of[page] = run
    return [list(run) for run in dict.fromkeys(run_of) if len(run) > 1]


@cache
def _shipped() -> Weights:
    return dict(json.loads(files("engine.nets").joinpath("documents.json").read_bytes()))


def weighed(signs: Signs, weights: Mapping[str, float]) -> np.ndarray:
    return np.asarray(sum(weights[name] * sign for name, sign in signs))


def likeness(together: np.ndarray, pages: Iterable[int]) -> float:
    """Pairs are not independent. So the pages are merged, likest first, and each merge counts once."""
    rows = sorted(pages)
    alike = np.minimum(squareform(together[np.ix_(rows, rows)], checks=False), MOST_ALIKE)
    return float((alike.max() - linkage(alike.max() - alike, "average")[:, 2]).sum())


class RunOdds:
    """The log odds that some pages are a document, in that order, and not strangers."""

    def __init__(self, pages: Sequence[Cues], weights: Weights) -> None:
        affinity, self._pages = Affinity(pages), pages
        together, self._weights = weighed(affinity.together(), weights["together"]), weights["run"]
        self._adjacent = weighed(affinity.adjacent(), weights["adjacent"])
        self._onward = weighed(affinity.onward(), weights["onward"])
        self._numbering = Numbering([page.folios for page in pages])
        self._pairs = self._adjacent + self._onward + self._weights["likeness"] * together
        self._pairs += self._weights["numbering"] * self._numbering.pair_odds()
        np.fill_diagonal(self._pairs, -np.inf)
        self._likeness = cache(partial(likeness, together))
        self._score = cache(self._weighed)

    def likely_pairs(self) -> list[tuple[int, int]]:
        """Pages of which the first may lie just before the second, best first."""
        ranks = np.minimum(*((-self._pairs).argsort(axis).argsort(axis) for axis in (0, 1)))
        pairs = np.argwhere((ranks < PARTNERS) & (self._pairs > -HOPELESS))
        return [(a, b) for a, b in pairs[np.argsort(-self._pairs[*pairs.T])].tolist()]

    def hopeless(self, one: Run, other: Run, a: int, b: int) -> bool:
        """Whether a, in one run, or b, in the other, has a far likelier neighbour already."""
        after, before = one[one.index(a) + 1 :][:1], other[: other.index(b)][-1:]
        held = [*self._pairs[a, list(after)], *self._pairs[list(before), b]]
        return bool(self._pairs[a, b] + HOPELESS < max(held, default=-np.inf))

    def total(self, runs: Iterable[Run], missing: float = MISSING) -> float:
        return sum(self._score(run, missing) for run in runs if len(run) > 1)

    def _weighed(self, run: Run, missing: float) -> float:
        if not any(self._pages[page].folios for page in run) and not self._carries_on(run):
            return -np.inf
        headed = [page for page in run if self._pages[page].sections]
        return (
            self._weights["likeness"] * self._likeness(frozenset(run))
            + self._weights["numbering"] * self._numbering.odds(run, missing)
            + sum(map(self._adjacent.item, pairwise(run)))
            + sum(map(self._onward.item, pairwise(headed)))
        )

    def _carries_on(self, run: Run) -> bool:
        """Letters on one letterhead are alike, so pages without numbers must plainly follow each other."""
        pages = [self._pages[page] for page in run]
        return all(
            (first.breaks_off and second.runs_in) or self._onward[pair] > 0
            for pair, (first, second) in zip(pairwise(run), pairwise(pages), strict=True)
        )


def moves(one: Run, other: Run, a: int, b: int) -> Iterator[list[Run]]:
    """What may become of the runs that hold a and b, so that b comes just after a; or so that they part."""
    yield from _brought(one, other, a, b)
    for runs in _brought(other[::-1], one[::-1], b, a):
        yield [run[::-1] for run in runs]


def _brought(fixed: Run, source: Run, a: int, b: int) -> Iterator[list[Run]]:
    """b's run parts before it; b swaps with the page after a; or b moves, with or without its tail."""
    at, same = source.index(b), fixed == source
    yield [source[:at], source[at:], *[fixed] * (not same)]
    for rival in fixed[fixed.index(a) + 1 :][:1]:
        if rival == b:
            return
        swapped = {b: rival, rival: b}
        yield [tuple(swapped.get(page, page) for page in run) for run in dict.fromkeys((fixed, source))]
    for moving, left in ((b,), source[:at] + source[at + 1 :]), (source[at:], source[:at]):
        if a not in moving:
            target, others = (left, []) if same else (fixed, [left])
            after = target.index(a) + 1
            yield [target[:after] + moving + target[after:], *others]
            yield [target[:after] + moving, target[after:], *others]
