"""Scoring and assembling a case batch by batch. A kind sees only its batch, numbered from 0; all else
knows fragments by their index in the whole case.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module

import numpy as np

from engine.editor.shapes import Shapes
from engine.errors import InputError
from engine.kinds import kind_of_paper
from engine.model import (
    CONTACTS,
    UNPLACED,
    Constraints,
    ContactScorer,
    Evidence,
    Fragment,
    Join,
    Layout,
    Pile,
    Pose,
    Settings,
    Side,
)
from engine.model.poses import mirrored
from engine.model.tables import NO_JOINS, matches, stacked, swapped
from engine.work import Progress

UNSCORED = Evidence(NO_JOINS, {})
"""Of a batch with nothing to match, such as a single piece."""


class OutlineScorer:
    """A `ContactScorer` that sees where outlines touch, and has no opinion on any join."""

    prior = -5.0

    def __init__(self, pile: Pile, *, torn: bool) -> None:
        self._shapes, self._torn = Shapes(pile), torn

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return self._shapes.contacts(a, b, poses, torn=self._torn)

    def partners(self, fragment: int, side: Side, count: int, near: np.ndarray | None = None) -> np.ndarray:
        return NO_JOINS

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        return NO_JOINS

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        width, height = self._shapes.pile.sizes[[a, b]].mean(0).tolist()
        x, y = {Side.BELOW: (0, height), Side.LEFT: (-width, 0), Side.ABOVE: (0, -height)}.get(
            side, (width, 0)
        )
        return [Join(a, b, side, Pose(x, y))]


class ScoredBatch:
    """One batch with its evidence. It is the editor's `Scorer`, in the indices of the whole case."""

    def __init__(
        self, whole: Pile, members: np.ndarray, settings: Settings, evidence: Evidence = UNSCORED
    ) -> None:
        """`settings.kind` is the batch's own, and `evidence` numbers fragments by their place in
        `members`.
        """
        self.members, self.settings, self.evidence = members, settings, evidence
        self.pile = whole.subset(members)
        self._local = np.full(len(whole), -1)
        self._local[members] = np.arange(len(members))

    def score(self, fragments: Sequence[Fragment], progress: Progress, accepted: Sequence[Join] = ()) -> None:
        """`fragments` are those of `members`. Call this before anything else, unless evidence was given."""
        whole_case = len(self.members) == len(self._local)
        if whole_case or (~self.pile.blank).sum() > 1:
            kind = kind_of_paper(self.settings.kind)
            self.evidence = kind.propose(
                fragments, self.pile, self.settings, progress, self._within(accepted)
            )

    @property
    def is_scored(self) -> bool:
        return bool(len(self.evidence.candidates) or self.evidence.extras)

    def assemble(self, constraints: Constraints, wanted: np.ndarray, progress: Progress) -> Layout:
        """Lay out those of the members that are `wanted` (bool, over the whole case)."""
        pages, poses = np.full(len(self._local), UNPLACED, np.int32), np.zeros((len(self._local), 3))
        if not self.is_scored:
            return Layout(pages, poses, NO_JOINS, NO_JOINS)
        local, chosen = self._local.tolist(), np.flatnonzero(wanted[self.members])
        own = Constraints(
            self._within(constraints.accepted),
            self._within(constraints.rejected),
            tuple(
                b._replace(fragment=local[b.fragment]) for b in constraints.borders if local[b.fragment] >= 0
            ),
            frozenset(local[fragment] for fragment in constraints.aside) - {-1},
        )
        kind = kind_of_paper(self.settings.kind)
        layout = kind.assemble(self.pile, self.evidence, self.settings, own, chosen, progress)
        pages[self.members], poses[self.members] = layout.pages, layout.poses
        return Layout(pages, poses, self._outward(layout.joins), self._outward(layout.links))

    def _within(self, joins: Sequence[Join]) -> tuple[Join, ...]:
        local = self._local.tolist()
        renumbered = (join._replace(a=local[join.a], b=local[join.b]) for join in joins)
        return tuple(join for join in renumbered if min(join.a, join.b) >= 0)

    def _outward(self, table: np.ndarray) -> np.ndarray:
        table = table.copy()
        table["a"], table["b"] = self.members[table["a"]], self.members[table["b"]]
        return table

    @cached_property
    def _scorer(self) -> ContactScorer:
        if not self.is_scored:
            return OutlineScorer(self.pile, torn=self.settings.kind == "torn")
        return kind_of_paper(self.settings.kind).scorer(self.pile, self.evidence, self.settings)

    @property
    def prior(self) -> float:
        return self._scorer.prior

    @cached_property
    def candidates(self) -> np.ndarray:
        return self._outward(self.evidence.candidates)

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The first fragments of all the candidates and then the second ones, sorted; and their order."""
        ends = np.r_[self.candidates["a"], self.candidates["b"]]
        order = np.argsort(ends, kind="stable")
        return ends[order], order

    def warm_up(self) -> None:
        """Do now what the first decision or gallery would otherwise wait for."""
        _ = self.prior, self._ends, import_module("scipy.sparse.csgraph"), import_module("shapely")
        if hasattr(self._scorer, "partners_at"):
            self.partners(int(self.members[0]), Side.RIGHT, 1, np.zeros(2))

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        ends, order = self._ends
        found, count = order[matches(fragments.astype(ends.dtype), ends)[1]], max(len(self.candidates), 1)
        return swapped(self.candidates.take(found % count), found >= count)

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        if not len(a):
            return np.zeros(0, CONTACTS)
        a, b, backs = self._local[a], self._local[b], self.pile.backs
        found = self._scorer.contacts(a, b, poses)
        if len(rows := np.flatnonzero((backs[a] >= 0) & (backs[b] >= 0) & (found["length"] > 0))):
            behind = self._scorer.contacts(backs[a[rows]], backs[b[rows]], mirrored(poses[rows]))
            found["log_odds"][rows] += behind["log_odds"]
        return found

    def partners(self, fragment: int, side: Side, count: int, near: np.ndarray | None = None) -> np.ndarray:
        """A kind may be able to search again for one point of the edge, `near`."""
        if near is not None and hasattr(self._scorer, "partners_at"):
            return self._outward(self._scorer.partners_at(int(self._local[fragment]), side, near, count))
        return self._outward(self._scorer.partners(int(self._local[fragment]), side, count))

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        if min(self._local[[a, b]]) < 0:
            raise InputError("a piece that was set aside joins nothing")
        ways = self._scorer.align(int(self._local[a]), int(self._local[b]), side)
        return [way._replace(a=int(self.members[way.a]), b=int(self.members[way.b])) for way in ways]


def settings_of(settings: Settings, kind: str) -> Settings:
    """The case's settings, as one of its batches sees them."""
    return replace(settings, kind=kind)


def side_by_side(layouts: Sequence[Layout]) -> Layout:
    """One layout from those of several batches."""
    pages, poses = layouts[0].pages.copy(), layouts[0].poses.copy()
    for layout in layouts[1:]:
        placed = layout.pages != UNPLACED
        pages[placed], poses[placed] = layout.pages[placed] + pages.max() + 1, layout.poses[placed]
    joins, links = (stacked(*(getattr(layout, name) for layout in layouts)) for name in ("joins", "links"))
    return Layout(pages, poses, joins, links)
