"""The contact scorer of torn paper: it judges two pieces at any pose, from their stored outlines."""

from functools import cached_property

import numpy as np

from engine.assembly import motions
from engine.model import CONTACTS, Join, Pile, Pose, Side
from engine.torn.best.belief import log_odds
from engine.torn.best.candidates import alignments_of, scored
from engine.torn.best.fit import FINE, fitted
from engine.torn.best.partners import PartnerIndex
from engine.torn.best.tallies import tallied
from engine.torn.outlines import STEP, Outlines
from engine.torn.seams import SHORTEST, overlapping, pairs
from engine.torn.tables import as_joins, best_first, distinct, from_table, to_table
from engine.torn.weights import shipped

BY_HAND = 9  # alignments offered for a join by hand: one for each number key
TRIES_BY_HAND = 60  # rough alignments that they are chosen from


class TornScorer:
    """A `ContactScorer`. `candidates` is the case's table of `JOINS`."""

    prior = -4.0

    def __init__(self, pile: Pile, outlines: Outlines, fray: float, candidates: np.ndarray) -> None:
        self.pile, self.outlines, self.fray, self.candidates = pile, outlines, fray, candidates
        self.weights = shipped("belief")

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Each seam may first settle by a pixel or two, because paper warps and small errors add up."""
        outlines, fray = self.outlines, self.fray
        seams = fitted(outlines, pairs(a, b, motions.from_poses(poses)), fray, schedule=FINE)
        seams, tallies = tallied(outlines, seams, fray)
        touch = seams["length"] >= SHORTEST
        contacts = np.zeros(len(seams), CONTACTS)
        contacts["side"] = Side.TEAR
        contacts["length"] = touch * seams["length"] * STEP * outlines.unit
        contacts["log_odds"] = touch * (log_odds(tallies, fray, self.weights) - self.prior)
        contacts["overlap"] = overlapping(outlines, seams, fray)
        return contacts

    def partners(self, fragment: int, side: Side, count: int) -> np.ndarray:
        """A tear has no sides, so these lie all round the piece."""
        found = scored(self.outlines, self._index.likely_seams(fragment, 2 * count), self.fray, self.weights)
        known = self.candidates[(self.candidates["a"] == fragment) | (self.candidates["b"] == fragment)]
        seams = np.r_[scored(self.outlines, from_table(known), self.fray, self.weights), found]
        seams = best_first(seams)
        seams = seams[distinct(seams, self.pile, per_pair=BY_HAND)][:count]
        swap = seams["a"] != fragment
        seams["b"][swap], seams["a"] = seams["a"][swap], fragment
        seams["motion"][swap] = motions.inverse(seams["motion"][swap])
        return to_table(seams, seams["score"])

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        """The pair's candidates, then a deeper search. Pieces with no edge in common lie side by side."""
        known = self.candidates
        known = from_table(known[np.isin(known["a"], (a, b)) & np.isin(known["b"], (a, b))])
        found = alignments_of(self.outlines, np.array([[a, b]]), self.fray, self.weights, tries=TRIES_BY_HAND)
        seams = np.r_[known, found]
        joins = [join.seen_from(a) for join in as_joins(seams[distinct(seams, self.pile, per_pair=BY_HAND)])]
        return joins or [Join(a, b, Side.TEAR, Pose(float(self.pile.sizes[[a, b], 0].mean())))]

    @cached_property
    def _index(self) -> PartnerIndex:
        return PartnerIndex(self.outlines)
