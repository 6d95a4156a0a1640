"""Naming joins as they lie on the upright page, finding them by name, and an edge's alternatives."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.case.filters import Filter
from engine.case.queue import Question
from engine.case.recorder import Contradiction, Recorder
from engine.editor.chances import WORTH_ASKING, chances
from engine.editor.edges import Edge, open_edges
from engine.editor.exchanges import Exchange, exchange_at
from engine.editor.gallery import Offer, best_fitting, offers
from engine.editor.gaps import facing_side
from engine.editor.graph import weakest_cut
from engine.editor.moves import obstacle
from engine.errors import InputError
from engine.kinds import FOUR_SIDES, KINDS, Kind
from engine.model import UNPLACED, Join, Pose, Side, join_at, join_table
from engine.model.pose import wrap
from engine.model.poses import between

SAME_WAY_UP = np.pi / 4
FARTHEST = 3000  # working pixels, or half a metre: the widest gap


class Words(NamedTuple):
    """A join as people give it: b lies `right` of a, `below` it, along a `tear`, or across a `gap`."""

    a: str
    b: str
    side: str


class Choices:
    """The joins that an operator can choose between, as the case stands. Use it under the store's lock."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._record, self._ledger = recorder, recorder.record, recorder.ledger
        self._pile, self._layout = recorder.record.pile, recorder.ledger.layout
        self.work = recorder.workspace()
        """For looking things up; it is never edited."""

    def sides_of(self, fragment: int) -> tuple[Side, ...]:
        """The sides on which this fragment meets others."""
        return (Side.TEAR,) if self._kind_of(fragment).torn else FOUR_SIDES

    def facing(self, join: Join) -> Side:
        """The edge of a at which b lies, or beyond which it lies if the join is a gap."""
        if join.side is not Side.GAP:
            return join.side
        return Side.TEAR if self._kind_of(join.a).torn else facing_side(join, self._pile.sizes)

    def upright(self, join: Join) -> tuple[Join, float]:
        """The join seen from its left or upper fragment, and that fragment's turn on the upright page."""
        anchor, turn = self._anchor(join.a, join.b)
        seen = join.seen_from(anchor)
        if (side := self.facing(seen)) is Side.TEAR:
            return join, turn if join.a == anchor else wrap(turn + seen.pose.turn)
        if side.turned(turn) in (Side.RIGHT, Side.BELOW):
            return seen, turn
        return join.seen_from(seen.b), wrap(turn + seen.pose.turn)

    def _anchor(self, a: int, b: int) -> tuple[int, float]:
        """Of two fragments, the one on the larger page says which way is up. Also its turn."""
        anchor = max(sorted((a, b)), key=lambda fragment: len(self.work.cluster(fragment)))
        return anchor, self._layout.pose(anchor).turn

    def words(self, join: Join) -> Words:
        join, turn = self.upright(join)
        return Words(
            self._record.names[join.a], self._record.names[join.b], join.side.turned(turn).name.lower()
        )

    def rate(self, join: Join) -> Question:
        """The join with its probability."""
        return self._rated([self._look_up(join)])[0]

    def _look_up(self, join: Join) -> Question:
        for question in self._known(join.a, join.b):
            if question.join.same_as(join, self._pile):
                return question._replace(join=join)
        return Question(join, 0.0, 0.0, 1.0, made=False)

    def _rated(self, questions: list[Question]) -> list[Question]:
        """A stored candidate's figure is of the pair alone, so it gives way to the join's probability."""
        found = chances(self.work, join_table(question[:4] for question in questions)).tolist()
        return [q if q.made else q._replace(confidence=p) for q, p in zip(questions, found, strict=True)]

    def exchange(self, join: Join) -> Exchange | None:
        return exchange_at(self.work, join)

    def _known(
        self, a: int, b: int | None = None, side: Side | None = None, *, candidates: bool = True
    ) -> Iterator[Question]:
        """Every join proposed for a, or for a and b, seen from a: made joins, links, then candidates."""
        for table in (self.work.joins, self.work.links, None)[: 2 + candidates]:
            rows = table.seen_from([a]) if table else self.work.candidates_at(np.array([a]))
            rows = rows if b is None else rows[rows["b"] == b]
            rows = rows if side is None else rows[rows["side"] == side]
            for row in np.lexsort((-rows["score"], -rows["confidence"])).tolist():
                yield Question.at(rows, row, made=table is self.work.joins)

    def alternatives(self, join: Join, count: int) -> list[Question]:
        """What could lie where b does, against a: the join itself and its rivals, best first, seen from a."""
        rivals = (q for q in self._distinct(join.a, self.facing(join)) if self._compete(q.join, join))
        others = (q for q in rivals if not q.join.same_as(join, self._pile) and self.possible(q))
        return _best_first(self._rated([self._look_up(join), *islice(others, count - 1)]))

    def candidates(self, fragment: int, side: Side | None, count: int) -> list[Question]:
        """The best joins for one side (own frame) of a fragment, or for any, that decisions still allow."""
        found = islice(filter(self.possible, self._distinct(fragment, side)), count)
        return _best_first(self._rated(list(found)))

    def possible(self, question: Question) -> bool:
        return question.made or obstacle(self.work, question.join) is None

    def _distinct(self, fragment: int, side: Side | None) -> Iterator[Question]:
        seen: list[Join] = []
        for question in self._known(fragment, None, side):
            join = question.join
            if not any(join.b == other.b and join.same_as(other, self._pile) for other in seen):
                seen.append(join)
                yield question

    def _compete(self, one: Join, other: Join) -> bool:
        """Whether two joins at one fragment cannot both be true. One edge may have two neighbours.

        What would go into a gap counts as its rival.
        """
        if other.side is Side.GAP:
            other = other._replace(pose=Pose(other.pose.x / 2, other.pose.y / 2, other.pose.turn))
        if one.b == other.b or max(abs(one.pose.x - other.pose.x), abs(one.pose.y - other.pose.y)) < 1:
            return True
        relative = between(np.array([one.pose]), np.array([other.pose]))
        return bool(self.work.shapes.overlap(np.array([one.b]), np.array([other.b]), relative)[0])

    def ways(self, a: int, b: int, side: Side) -> list[Question]:
        """How b can lie on that side of a on the upright page, likeliest first, for a join by hand."""
        self.check_pair(a, b, side)
        anchor, turn = self._anchor(a, b)
        edge = side.turned(-turn if anchor == a else np.pi - turn)
        found: list[Question] = []
        proposed = [q for q in self._known(anchor, a + b - anchor) if q.join.side == edge]
        aligned = self._recorder.scorer_of(a).align(anchor, a + b - anchor, edge)
        for question in (*proposed, *map(self._look_up, aligned)):
            if not any(question.join.same_as(other.join, self._pile) for other in found):
                found.append(question._replace(join=question.join.seen_from(a)))
        layout = self._layout
        if side is not Side.TEAR and layout.pages[a] == layout.pages[b] != UNPLACED:
            twist = layout.pose(b).turn - layout.pose(a).turn
            found.sort(key=lambda q: abs(wrap(q.join.pose.turn - twist)) > SAME_WAY_UP)
        return self._rated(found)

    def find(self, a: str, b: str, side: str) -> Join:
        """The join that these words mean: the one made, queued or already decided, or else the likeliest."""
        first, second = self._record.index(a), self._record.index(b)
        if side.upper() not in Side.__members__:
            raise InputError(f"{side} is not a side; use right, below, tear or gap")
        where = Side[side.upper()]
        self.check_pair(first, second, where)
        if where in (Side.LEFT, Side.ABOVE):
            return self.find(b, a, where.turned(np.pi).name)
        named = {Words(a, b, side.lower())} | ({Words(b, a, side.lower())} if where >= Side.TEAR else set())
        for question in self._known(first, second, candidates=False):
            if self.words(question.join) in named and self.possible(question):
                return question.join
        for join, number in self._ledger.rules.rejected.get(first, ()):
            logged = Words(*(self._ledger.history[number].detail[key] for key in Words._fields))
            if join.b == second and named & {self.words(join), logged}:
                return join
        if where is Side.GAP:
            raise InputError(f"no gap lies between {a} and {b}; the app's light table can place them so")
        ways = self.ways(first, second, where)
        ways = [way for way in ways if self.possible(way)] or ways
        return ways[best_fitting(self.work, join_table(way[:4] for way in ways)) if len(ways) > 1 else 0].join

    def gallery(
        self, fragment: int, side: Side, count: int, only: Filter, near: Sequence[float] | None
    ) -> list[Offer]:
        if side not in self.sides_of(fragment):
            sides = "tear" if side is not Side.TEAR else "right, below, left or above"
            raise InputError(f"{self._record.path}: the side of {self._record.names[fragment]} is {sides}")
        if fragment in self._ledger.rules.aside:
            return []
        traits, batch_of = self._recorder.working.traits, self._ledger.batch_of
        allowed = only.allows(fragment, traits, self._pile.blank, batch_of, self._kind_of(fragment))
        if only.elsewhere:
            allowed[self.work.cluster(fragment)] = False
        point = None if near is None else np.array(near, float)
        return offers(self.work, fragment, side, point, allowed, count)

    def open_edges(self, fragment: int) -> list[Edge]:
        sides = self._kind_of(fragment).sides
        if fragment in self._ledger.rules.aside:
            return []
        return open_edges(self.work, fragment, sides, self._recorder.working.traits["edge_ink"])

    def parted_by(self, join: Join) -> np.ndarray:
        side = weakest_cut(self.work, join.a, join.b) if self.work.together(join.a, join.b) else None
        return np.zeros(0, int) if side is None else side

    def _kind_of(self, fragment: int) -> Kind:
        return KINDS[self._record.kinds[self._ledger.batch_of[fragment]]]

    def on_the_page(self, join: Join) -> Join | None:
        """The layout's own version of the join, if it has it."""
        rows = self.work.joins.seen_from([join.a])
        return join_at(rows[rows["b"] == join.b], 0) if self.work.made(join) else None

    def check_touching(self, join: Join) -> None:
        """Torn pieces can be laid anyhow, but cut ones meet only as a machine could have cut them apart."""
        scorer, pair = self._recorder.scorer_of(join.a), self._ledger.rules.pair(join.a, join.b)
        found = scorer.contacts(np.array([join.a]), np.array([join.b]), np.array([join.pose]))[0]
        slides = self._kind_of(join.a).slides
        if join.side is Side.GAP:
            if math.hypot(*join.pose[:2]) > FARTHEST:
                raise InputError(f"{pair} are too far apart to lie on one page")
            if self.work.shapes.overlap(np.array([join.a]), np.array([join.b]), np.array([join.pose]))[0]:
                raise InputError(f"{pair} would overlap")
            return
        if join.side is Side.TEAR or (slides and found["length"] > 0 and found["side"] == join.side):
            return
        ways = [question.join for question in self._known(join.a, join.b)] + scorer.align(*join[:3])
        if not any(join.same_as(way, self._pile) for way in ways):
            raise InputError(f"{pair} cannot have been cut apart that way")

    def check_pair(self, a: int, b: int, side: Side) -> None:
        names, batch_of = self._record.names, self._ledger.batch_of
        if a == b:
            raise InputError(f"{names[a]} cannot be joined to itself")
        if self._pile.backs[a] == b:
            raise Contradiction(f"{names[a]} and {names[b]} are two faces of one piece")
        if batch_of[a] != batch_of[b]:
            raise InputError(f"{names[a]} and {names[b]} are in different batches; move one of them first")
        if side not in (*self.sides_of(a), Side.GAP):
            allowed = "tear" if Side.TEAR in self.sides_of(a) else "right or below"
            raise InputError(f"{self._record.path}: for these pieces the side of a join is {allowed}")


def _best_first(questions: list[Question]) -> list[Question]:
    """Chances that are too small to ask about are too rough to rank by."""
    return sorted(questions, key=lambda q: (-max(q.confidence, WORTH_ASKING), -q.score))
