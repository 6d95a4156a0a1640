"""Naming joins as they lie on the upright page, finding them by name, and an edge's alternatives."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.case.geometry import overlapping
from engine.case.queue import Question, ruled_out
from engine.case.view import View
from engine.errors import InputError
from engine.kinds import kind_of_paper
from engine.model import UNPLACED, Join, Side, join_at
from engine.model.pose import wrap

SAME_WAY_UP = np.pi / 4


class Words(NamedTuple):
    """A join as people and layout.json give it: b lies `right` of a, `below` it, or along a `tear`."""

    a: str
    b: str
    side: str


def about_pair(table: np.ndarray, a: int, b: int) -> np.ndarray:
    """bool, (m,): the rows of a `JOINS` table that join these two."""
    return (table["a"] == a) & (table["b"] == b) | (table["a"] == b) & (table["b"] == a)


class Choices(View):
    """The joins that an operator can choose between."""

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides on which this case's fragments meet."""
        return (Side.TEAR,) if self.settings.kind == "torn" else tuple(Side)[:4]

    def upright(self, join: Join) -> tuple[Join, float]:
        """The join seen from its left or upper fragment, and that fragment's turn on the upright page."""
        anchor, turn = self._anchor(join.a, join.b)
        seen = join.seen_from(anchor)
        if seen.side is Side.TEAR:
            return join, turn if join.a == anchor else wrap(turn + seen.pose.turn)
        if seen.side.turned(turn) in (Side.RIGHT, Side.BELOW):
            return seen, turn
        return join.seen_from(seen.b), wrap(turn + seen.pose.turn)

    def _anchor(self, a: int, b: int) -> tuple[int, float]:
        """Of two fragments, the one on the larger page says which way is up. Also its turn."""
        layout = self.layout
        pages = {fragment: layout.pages[fragment] for fragment in sorted((a, b))}
        anchor = max(pages, key=lambda f: pages[f] != UNPLACED and np.count_nonzero(layout.pages == pages[f]))
        return anchor, 0.0 if pages[anchor] == UNPLACED else layout.pose(anchor).turn

    def words(self, join: Join) -> Words:
        join, turn = self.upright(join)
        return Words(self.names[join.a], self.names[join.b], join.side.turned(turn).name.lower())

    def rate(self, join: Join) -> Question:
        """The join with the engine's opinion of it. One that it never proposed has confidence 0."""
        for question in self._known(join.a, join.b):
            if question.join.same_as(join, self.pile):
                return question._replace(join=join)
        return Question(join, 0.0, 0.0, 1.0, made=False)

    def _known(self, a: int, b: int | None = None) -> Iterator[Question]:
        """Every join proposed for a, or for a and b, seen from a: made joins, links, then candidates."""
        layout = self.layout
        for table in (layout.joins, layout.links, None):
            rows = self.evidence.candidates if table is None else table
            rows = rows[(rows["a"] == a) | (rows["b"] == a)]
            rows = rows if b is None else rows[(rows["a"] == b) | (rows["b"] == b)]
            for row in np.lexsort((-rows["score"], -rows["confidence"])).tolist():
                question = Question.at(rows, row, made=table is layout.joins)
                yield question._replace(join=question.join.seen_from(a))

    def alternatives(self, join: Join, count: int = 9) -> list[Question]:
        """What could lie where b does, against a: the join itself and its rivals, best first, seen from a."""
        rivals = (q for q in self._possible(join.a, join.side) if self._compete(q.join, join))
        others = islice((q for q in rivals if not q.join.same_as(join, self.pile)), count - 1)
        return sorted([self.rate(join), *others], key=lambda q: (-q.confidence, -q.score))

    def candidates(self, fragment: int, side: Side | None = None, count: int = 9) -> list[Question]:
        """The best joins for one side (own frame) of a fragment, or for any, that decisions still allow."""
        found = islice(self._possible(fragment, side), count)
        return sorted(found, key=lambda q: (-q.confidence, -q.score))

    def _possible(self, fragment: int, side: Side | None) -> Iterator[Question]:
        seen: list[Join] = []
        for question in self._known(fragment):
            join = question.join
            if side in (None, join.side) and not any(join.same_as(other, self.pile) for other in seen):
                seen.append(join)
                with self.store.lock:
                    possible = not ruled_out(join, self._rules)
                if possible:
                    yield question

    def _compete(self, one: Join, other: Join) -> bool:
        """Whether two joins at one fragment cannot both be true. One edge may have two neighbours."""
        if one.b == other.b or max(abs(one.pose.x - other.pose.x), abs(one.pose.y - other.pose.y)) < 1:
            return True
        return overlapping({one.b: one.pose}, {other.b: other.pose}, self.pile) is not None

    def ways(self, a: int, b: int, side: Side) -> list[Question]:
        """How b can lie on that side of a on the upright page, likeliest first, for a join by hand."""
        self._check_pair(a, b, side)
        anchor, turn = self._anchor(a, b)
        edge = side.turned(-turn if anchor == a else np.pi - turn)
        found: list[Question] = []
        proposed = [q for q in self._known(anchor, a + b - anchor) if q.join.side == edge]
        aligned = self._aligned(anchor, a + b - anchor, edge)
        for question in (*proposed, *map(self.rate, aligned)):
            if not any(question.join.same_as(other.join, self.pile) for other in found):
                found.append(question._replace(join=question.join.seen_from(a)))
        layout = self.layout
        if side is not Side.TEAR and layout.pages[a] == layout.pages[b] != UNPLACED:
            twist = layout.pose(b).turn - layout.pose(a).turn
            found.sort(key=lambda q: abs(wrap(q.join.pose.turn - twist)) > SAME_WAY_UP)
        return found

    def find(self, a: str, b: str, side: str) -> Join:
        """The join that these words mean: the one made, queued or already decided, or else the likeliest."""
        first, second = self.index(a), self.index(b)
        if side.upper() not in Side.__members__:
            raise InputError(f"{side} is not a side; use right, below or tear")
        where = Side[side.upper()]
        self._check_pair(first, second, where)
        if where in (Side.LEFT, Side.ABOVE):
            return self.find(b, a, where.turned(np.pi).name)
        named = {Words(a, b, side.lower())} | ({Words(b, a, "tear")} if where is Side.TEAR else set())
        settled = self._latest()
        joins = settled.layout.joins
        rows = np.flatnonzero(about_pair(joins, first, second))
        with self.store.lock:
            queued = [question.join for question in self._asking(settled, (first, second))]
            rejected = [pair for pair in self._rules.rejected.get(first, ()) if pair[0].b == second]
        for join in (*(join_at(joins, row) for row in rows.tolist()), *queued):
            if self.words(join) in named:
                return join
        for join, entry in rejected:
            if named & {self.words(join), Words(*(entry.detail[key] for key in Words._fields))}:
                return join
        return self.ways(first, second, where)[0].join

    def _among(self, table: np.ndarray, join: Join) -> Join | None:
        """A table's own version of the join, if it has one."""
        rows = np.flatnonzero(about_pair(table, join.a, join.b)).tolist()
        return next((j for row in rows if (j := join_at(table, row)).same_as(join, self.pile)), None)

    def _check_cut(self, join: Join) -> None:
        """Torn pieces can be laid anyhow, but a machine's cuts meet in a few ways only."""
        proposed = self.layout.links, self.evidence.candidates
        if join.side is Side.TEAR or any(self._among(table, join) for table in proposed):
            return
        if not any(join.same_as(way, self.pile) for way in self._aligned(join.a, join.b, join.side)):
            pair = f"{self.names[join.a]} and {self.names[join.b]}"
            raise InputError(f"{pair} cannot have been cut apart that way")

    def _aligned(self, a: int, b: int, side: Side) -> list[Join]:
        return kind_of_paper(self.settings.kind).align(self.pile, self.evidence, self.settings, a, b, side)

    def _check_pair(self, a: int, b: int, side: Side) -> None:
        if a == b:
            raise InputError(f"{self.names[a]} cannot be joined to itself")
        if side not in self.sides:
            allowed = "tear" if Side.TEAR in self.sides else "right or below"
            raise InputError(f"{self.path}: in this case the side of a join is {allowed}")
