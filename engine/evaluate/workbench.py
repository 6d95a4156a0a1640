"""A simulated operator at the gallery, who picks a place where the writing breaks off and looks for
what fits.
"""

from typing import NamedTuple

import numpy as np

from engine.case import Case, Contradiction, Offer
from engine.case.case import rehearsal
from engine.evaluate.measures import upright_joins
from engine.evaluate.operator import upside_down
from engine.evaluate.oracle import Oracle
from engine.evaluate.truth import MISSING, Pair, Truth
from engine.model import Side
from engine.model.tables import touching

PATIENCE = 48  # offers that the operator looks through before trying another place


class Finish(NamedTuple):
    ranks: list[int | None]
    """For each inked seam that the engine missed, the true neighbour's place in the gallery, from 1."""
    decisions: int
    left: int
    """Inked seams that are still missed."""


def finish_with_gallery(case: Case, truth: Truth, *, limit: int) -> Finish:
    """For cut paper, on a copy of the case. The operator always works outward from the larger cluster."""
    with rehearsal(case, "simulated operator") as copy:
        oracle = Oracle(copy, truth)
        joined = {frozenset(pair) for pair in touching(copy.layout.joins)[["a", "b"]].tolist()}
        missed = [pair for pair in _missed(copy, truth) if frozenset(pair[:2]) not in joined]
        ranks = [found[0] if (found := _look(copy, oracle, pair)) else None for pair in missed]
        passed: set[tuple[int, int]] = set()
        decisions = 0
        while decisions < limit and (missed := _missed(copy, truth)):
            if (page := upside_down(copy, oracle, truth)) == _largest_page(copy):
                copy.turn_page(page)
            elif not _mend_one(copy, oracle, missed, passed):
                if page is None:
                    break
                copy.turn_page(page)
            decisions += 1
        return Finish(ranks, decisions, len(_missed(copy, truth)))


def _missed(case: Case, truth: Truth) -> list[Pair]:
    made = upright_joins(case.layout)
    return [pair for pair in truth.pairs if pair.inked and MISSING not in pair[:2] and pair[:3] not in made]


def _sizes(case: Case) -> np.ndarray:
    """(n,): the size of each fragment's cluster."""
    pages = case.layout.pages
    return np.append(np.bincount(pages + 1)[1:], 1)[pages]


def _largest_page(case: Case) -> int:
    return int(case.layout.pages[_sizes(case).argmax()])


def _look(case: Case, oracle: Oracle, pair: Pair, *, from_smaller: bool = False) -> tuple[int, Offer] | None:
    """The true neighbour's rank and offer, in the gallery of the pair's better placed piece."""
    joins, sizes = case.layout.joins, _sizes(case)
    held = np.bincount(np.r_[joins["a"], joins["b"]], np.tile(joins["confidence"], 2), len(sizes))
    a, b, side = pair.a, pair.b, Side[pair.side.upper()]
    if ((sizes[b], held[b]) > (sizes[a], held[a])) != from_smaller:
        a, b, side = b, a, side.turned(np.pi)
    offers = case.gallery(a, side.turned(oracle.turns[a]), PATIENCE)
    true = (found for found in enumerate(offers, 1) if found[1].join.b == b and oracle.is_true(found[1].join))
    return next(true, None)


def _mend_one(case: Case, oracle: Oracle, missed: list[Pair], passed: set[tuple[int, int]]) -> bool:
    """Large clusters come first, and among those the seams that join two of them."""
    sizes, pages = _sizes(case), case.layout.pages

    def urgency(pair: Pair) -> tuple[int, int]:
        ends = sizes[[pair.a, pair.b]]
        return -ends.max(), -ends.min() * (pages[pair.a] != pages[pair.b])

    for pair in sorted((pair for pair in missed if pair[:2] not in passed), key=urgency):
        found = _look(case, oracle, pair) or _look(case, oracle, pair, from_smaller=True)
        if found and not found[1].made:
            passed.add(pair[:2])
            try:
                case.accept(found[1].join, found[1].confidence, alone=found[1].alone)
            except Contradiction:
                continue
            return True
    return False
