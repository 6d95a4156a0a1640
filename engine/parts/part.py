"""One part as its solver sees it. It numbers the part's fragments from 0; all else uses the case's."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from engine.kinds import solver_for
from engine.model import Constraints, ContactScorer, Evidence, Join, Pile, Settings, Side
from engine.model.packing import pack_arrays, unpack_arrays
from engine.model.poses import mirrored
from engine.model.solver import Learner, Surroundings
from engine.model.tables import NO_JOINS, matches, stacked, swapped
from engine.parts.division import within

UNSCORED = Evidence(NO_JOINS, {})
"""Of a part with nothing to match, such as a single piece."""


class Answers(NamedTuple):
    """`JOINS`: what the operators have lately decided."""

    accepted: np.ndarray
    rejected: np.ndarray


NO_ANSWERS = Answers(NO_JOINS, NO_JOINS)


def is_scored(evidence: Evidence) -> bool:
    return bool(len(evidence.candidates) or evidence.extras)


def pack_evidence(evidence: Evidence) -> bytes:
    extras = {f"extra/{name}": array for name, array in evidence.extras.items()}
    return pack_arrays({"candidates": evidence.candidates} | extras)


def unpack_evidence(data: bytes) -> Evidence:
    arrays = unpack_arrays(data)
    return Evidence(arrays["candidates"], within("extra/", arrays))


def outward(table: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A part's `JOINS` in the numbers of the whole case."""
    table = table.copy()
    table["a"], table["b"] = members[table["a"]], members[table["b"]]
    return table


def joins_within(joins: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Those of the `JOINS` that are between the sorted `members`, numbered by their place among them."""
    joins = joins[np.isin(joins["a"], members) & np.isin(joins["b"], members)]
    joins["a"], joins["b"] = (np.searchsorted(members, joins[end]) for end in "ab")
    return joins


def inward(constraints: Constraints, members: np.ndarray) -> Constraints:
    """Those of the constraints that lie within a part, in its own numbers."""
    local = {fragment: number for number, fragment in enumerate(members.tolist())}

    def inside(joins: Sequence[Join]) -> tuple[Join, ...]:
        return tuple(j._replace(a=local[j.a], b=local[j.b]) for j in joins if j.a in local and j.b in local)

    return Constraints(
        inside(constraints.accepted),
        inside(constraints.rejected),
        tuple(b._replace(fragment=local[b.fragment]) for b in constraints.borders if b.fragment in local),
        frozenset(local[fragment] for fragment in constraints.aside if fragment in local),
        inside(constraints.standing),
    )


class JoinIndex:
    """A `JOINS` table that can be looked up by either fragment."""

    def __init__(self, table: np.ndarray) -> None:
        ends = np.r_[table["a"], table["b"]]
        self.table, self._order = table, np.argsort(ends, kind="stable")
        self._ends = ends[self._order]

    def at(self, fragments: np.ndarray) -> np.ndarray:
        """The rows of these fragments, each seen from its fragment."""
        found = self._order[matches(fragments.astype(self._ends.dtype), self._ends)[1]]
        count = max(len(self.table), 1)
        return swapped(self.table.take(found % count), found >= count)


class ScoredPart:
    """A part's contact scorer and candidates, in the numbers of the whole case."""

    def __init__(self, whole: Pile, members: np.ndarray, settings: Settings, evidence: Evidence) -> None:
        self.members, self.evidence = members, evidence
        self._pile, self._settings = whole.subset(members), settings
        self._solver = solver_for(settings)
        self.answers = self._learned = NO_ANSWERS
        """A scorer that can learn does so from these, when it is next needed."""

    @cached_property
    def _scorer(self) -> ContactScorer:
        return self._solver.scorer(self._pile, self.evidence, self._settings)

    @property
    def scorer(self) -> ContactScorer:
        if self.answers is not self._learned and self._solver.LEARNS:
            accepted, rejected = (joins_within(table, self.members) for table in self.answers)
            joins = stacked(accepted, rejected)
            cast(Learner, self._scorer).learn(joins, np.arange(len(joins)) < len(accepted))
        self._learned = self.answers
        return self._scorer

    @cached_property
    def candidates(self) -> JoinIndex:
        return JoinIndex(outward(self.evidence.candidates, self.members))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        (a, b), backs = np.searchsorted(self.members, [a, b]), self._pile.backs
        found = self.scorer.contacts(a, b, poses)
        if len(rows := np.flatnonzero((backs[a] >= 0) & (backs[b] >= 0) & (found["length"] > 0))):
            behind = self.scorer.contacts(backs[a[rows]], backs[b[rows]], mirrored(poses[rows]))
            found["log_odds"][rows] += behind["log_odds"]
        return found

    def partners(self, fragment: int, side: Side, count: int, around: Surroundings | None) -> np.ndarray:
        local = int(np.searchsorted(self.members, fragment))
        if around is not None:
            own = np.isin(around.fragments, self.members)
            around = Surroundings(
                np.searchsorted(self.members, around.fragments[own]), around.poses[own], around.near
            )
        return outward(self.scorer.partners(local, side, count, around), self.members)

    def gains(self, joins: np.ndarray) -> np.ndarray:
        """See `engine.model.solver.Learner`. Joins with a fragment from elsewhere gain nothing."""
        gains = np.zeros(len(joins))
        if self._solver.LEARNS:
            own = np.isin(joins["a"], self.members) & np.isin(joins["b"], self.members)
            gains[own] = cast(Learner, self.scorer).gains(joins_within(joins, self.members))
        return gains

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        one, other = np.searchsorted(self.members, [a, b]).tolist()
        ways = self.scorer.align(one, other, side)
        return [way._replace(a=int(self.members[way.a]), b=int(self.members[way.b])) for way in ways]
