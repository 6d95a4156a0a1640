"""A batch as the editor sees it: one scorer, behind which each part is loaded when it is first needed."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from importlib import import_module

import numpy as np

from engine.assembly.placement import Shapes
from engine.errors import InputError
from engine.kinds import KINDS
from engine.model import CONTACTS, Evidence, Join, Pile, Pose, Settings, Side, join_at
from engine.model.solver import Surroundings
from engine.model.tables import NO_JOINS, stacked
from engine.parts.division import Division, Part
from engine.parts.part import NO_ANSWERS, UNSCORED, JoinIndex, ScoredPart, is_scored

PARTS_KEPT = 12  # in memory: those of the page in hand, and of the next few questions


class OutlineScorer:
    """A `ContactScorer` that sees where outlines touch, and has no opinion on any join."""

    prior = -5.0

    def __init__(self, pile: Pile, *, torn: bool) -> None:
        self.shapes, self._torn = Shapes(pile), torn

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return self.shapes.contacts(a, b, poses, torn=self._torn)

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        return NO_JOINS

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        return NO_JOINS

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        width, height = self.shapes.pile.sizes[[a, b]].mean(0).tolist()
        x, y = {Side.BELOW: (0, height), Side.LEFT: (-width, 0), Side.ABOVE: (0, -height)}.get(
            side, (width, 0)
        )
        return [Join(a, b, side, Pose(x, y))]


class ScoredBatch:
    """The editor's `Scorer`. Fragments that share no part are judged by the shortlist and their outlines."""

    def __init__(
        self, whole: Pile, division: Division, settings: Settings, evidence_of: Callable[[Part], Evidence]
    ) -> None:
        """`settings.kind` is the batch's own."""
        self.division, self._whole, self.settings, self._evidence_of = division, whole, settings, evidence_of
        self.answers = NO_ANSWERS
        """What the parts' scorers should have learned from."""
        self._loaded = lru_cache(PARTS_KEPT)(self._load)
        self._outlines = OutlineScorer(whole, torn=KINDS[settings.kind].torn)
        counts = np.bincount(np.concatenate([np.zeros(0, int), *(part.members for part in division.parts)]))
        self._numbers = np.full((len(whole), counts.max(initial=1)), -1, np.int32)
        """For each fragment, the parts that hold it, and then -1."""
        for number, part in enumerate(division.parts):
            self._numbers[part.members, (self._numbers[part.members] >= 0).sum(1)] = number

    def _load(self, number: int) -> ScoredPart | None:
        part = self.division.parts[number]
        evidence = self._evidence_of(part)
        return ScoredPart(self._whole, part.members, self.settings, evidence) if is_scored(evidence) else None

    def _part(self, number: int) -> ScoredPart | None:
        if part := self._loaded(number):
            part.answers = self.answers
        return part

    @cached_property
    def _across(self) -> JoinIndex:
        return JoinIndex(self.division.across)

    def shared_parts(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(k,): the latest part that holds both of each pair, or -1."""
        own, other = self._numbers[a][:, :, None], self._numbers[b][:, None]
        return np.where(own == other, own, -1).max((1, 2))

    def _parts_of(self, fragments: np.ndarray) -> list[tuple[int, ScoredPart]]:
        numbers = sorted(set(self._numbers[fragments].ravel().tolist()) - {-1})
        return [(number, part) for number in numbers if (part := self._part(number))]

    def _judged_by(self, number: int, joins: np.ndarray) -> np.ndarray:
        """Less the joins that a later part has judged."""
        if not len(joins) or (len(self.division.parts) == 1 and number == 0):
            return joins
        return joins[self.shared_parts(joins["a"], joins["b"]) == number]

    @cached_property
    def prior(self) -> float:
        part = self._part(0) if self.division.parts else None
        return (part.scorer if part else self._outlines).prior

    @property
    def evidence(self) -> Evidence:
        """All the candidates, with the first part's other arrays. It loads every part."""
        tables = [part.candidates.table for part in map(self._part, range(len(self.division.parts))) if part]
        first = self._part(0) if self.division.parts else None
        return Evidence(
            stacked(self.division.across, *tables), (first.evidence if first else UNSCORED).extras
        )

    def warm_up(self) -> None:
        """Do now what the first decision or gallery would otherwise wait for."""
        _ = self.prior, self._across, import_module("scipy.sparse.csgraph"), import_module("shapely")
        if self.division.parts and (part := self._part(0)):
            _ = part.candidates, part.partners(int(part.members[0]), Side.RIGHT, 1, None)

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        found = (self._judged_by(n, part.candidates.at(fragments)) for n, part in self._parts_of(fragments))
        return stacked(NO_JOINS, *found, self._judged_by(-1, self._across.at(fragments)))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        found, shared = np.zeros(len(a), CONTACTS), self.shared_parts(a, b)
        for number in np.unique(shared).tolist():
            part, rows = self._part(number) if number >= 0 else None, shared == number
            found[rows] = (part.contacts if part else self._shortlisted)(a[rows], b[rows], poses[rows])
        return found

    def _shortlisted(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        found, listed = self._outlines.contacts(a, b, poses), self._across.at(np.unique(a))
        pair, row = np.nonzero((a[:, None] == listed["a"]) & (b[:, None] == listed["b"]))
        same = self._outlines.shapes.agree(a[pair], b[pair], poses[pair], listed["pose"][row])
        found["log_odds"][pair[same]] = listed["score"][row[same]] * (found["length"][pair[same]] > 0)
        return found

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        own = np.array([fragment])
        found = [
            self._judged_by(n, part.partners(fragment, side, count, around))
            for n, part in self._parts_of(own)
        ]
        listed = self._judged_by(-1, self._across.at(own))
        table = stacked(NO_JOINS, *found, listed[listed["side"] == side])
        return table[np.argsort(-table["score"], kind="stable")]

    def gains(self, joins: np.ndarray) -> np.ndarray:
        """How far the answers have raised the log odds of these `JOINS`. Only an undivided batch learns."""
        part = self._part(0) if len(self.division.parts) == 1 else None
        return part.gains(joins) if part else np.zeros(len(joins))

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        if not np.isin([a, b], self.division.members).all():
            raise InputError("a piece that was set aside joins nothing")
        number = int(self.shared_parts(np.array([a]), np.array([b]))[0])
        if number >= 0 and (part := self._part(number)):
            return part.align(a, b, side)
        listed = self._across.at(np.array([a]))
        rows = np.flatnonzero((listed["b"] == b) & (listed["side"] == side)).tolist()
        return [*(join_at(listed, row) for row in rows), *self._outlines.align(a, b, side)]
