"""Whether a join is true, whichever way up its page lies at the moment."""

import math
from collections import defaultdict

import numpy as np

from engine.case import Case
from engine.evaluate.truth import MISSING, TEAR_TURN, Truth
from engine.model import Join, Side, join_at
from engine.model.pose import wrap

AS_SCANNED = 0.5  # the confidence that candidates must muster to show that a piece was scanned upside down


class Oracle:
    """A person sees which way up a shred is. truth.json does not say, so that is inferred once, from the
    way in which the candidates join it to its true neighbours.
    """

    def __init__(self, case: Case, truth: Truth) -> None:
        self._pile, self._truth = case.pile, truth
        self._neighbours: defaultdict[tuple[int, Side], set[int]] = defaultdict(set)
        for pair in truth.pairs:
            if pair.side != "tear" and MISSING not in pair[:2]:
                side = Side[pair.side.upper()]
                self._neighbours[pair.a, side].add(pair.b)
                self._neighbours[pair.b, side.turned(math.pi)].add(pair.a)
        self.turns = self._turns(
            np.concatenate([case.layout.joins, case.recorder.working.evidence.candidates])
        )
        """(n,): the turn, 0 or pi, that stands each cut fragment upright."""

    def _turns(self, joins: np.ndarray) -> np.ndarray:
        votes = np.full(len(self._pile), AS_SCANNED)
        if not (np.abs(joins["pose"][:, 2]) > math.pi / 2).any():
            return np.zeros(len(votes))
        for row in range(len(joins)):
            join = join_at(joins, row)
            for end in (join, join.swapped()):
                upright = end.b in self._neighbours[end.a, end.side]
                inverted = end.b in self._neighbours[end.a, end.side.turned(math.pi)]
                votes[end.a] += (upright - inverted) * joins["confidence"][row]
        return np.where(votes < 0, math.pi, 0.0)

    def is_true(self, join: Join) -> bool | None:
        """None where the truth is silent, as it is about gaps, blank pieces and those that barely touch."""
        if join.side is Side.GAP:
            return None
        if self._truth.corners & {(join.a, join.b, "right"), (join.b, join.a, "right")}:
            return None
        if not self._truth.known.issuperset(join[:2]):
            taken = any(self._true_neighbours(end) for end in (join, join.swapped()))
            return False if taken else None
        if join.side is Side.TEAR:
            return self._is_true_tear(join)
        twist = wrap(self.turns[join.a] + join.pose.turn - self.turns[join.b])
        if join.b not in self._true_neighbours(join) or abs(twist) > math.pi / 2:
            return False
        return self._at_true_height(join) and self._at_true_height(join.swapped())

    def _true_neighbours(self, join: Join) -> set[int]:
        return self._neighbours[join.a, join.side.turned(self.turns[join.a])]

    def _at_true_height(self, join: Join) -> bool:
        """Where an edge has two neighbours, one above the other, b must meet its own end of the edge."""
        top, bottom = self._pile.sizes[[join.a, join.b], 1] / 2
        drop, others = join.pose.y * math.cos(self.turns[join.a]), self._true_neighbours(join)
        if others & self._neighbours[join.b, Side.BELOW] and drop + bottom >= top:
            return False
        return not (others & self._neighbours[join.b, Side.ABOVE] and drop - bottom <= -top)

    def _is_true_tear(self, join: Join) -> bool:
        (page_a, a), (page_b, b) = self._truth.places[join.a], self._truth.places[join.b]
        true = a.inverse() @ b
        outline = self._pile.polygon(join.b)
        seam = outline[np.linalg.norm(true.apply(outline), axis=1).argmin()]
        near = math.dist(true.apply(seam), join.pose.apply(seam)) <= self._truth.tolerance[join.a]
        return page_a == page_b and near and abs(wrap(true.turn - join.pose.turn)) <= TEAR_TURN
