"""The decisions in force, indexed by fragment, and the refusal of one that contradicts them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from engine.model import Border, Constraints, Join, Pile, join_at

Demand = TypeVar("Demand")


class Conflict(Exception):
    """An edit cannot be made. `decision` is the log number of the one in its way, if there is one."""

    def __init__(self, reason: str, decision: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.decision = reason, decision


class Demands(dict[int, list[tuple[Demand, int]]]):
    """By fragment: demands of one sort, each with its decision's number."""

    def __init__(self, count: int) -> None:
        self.at = np.zeros(count, bool)
        """Which fragments have any."""

    def rows_between(self, table: np.ndarray) -> np.ndarray:
        """The rows of a `JOINS` table whose two fragments both have some."""
        return np.flatnonzero(self.at.take(table["a"]) & self.at.take(table["b"]))


class Rules:
    """Each join is listed from both of its fragments."""

    def __init__(self, pile: Pile, names: Sequence[str]) -> None:
        self.pile, self.names = pile, names
        self.decisions: dict[int, Constraints] = {}
        self.accepted, self.rejected = Demands[Join](len(pile)), Demands[Join](len(pile))
        self.borders, self.aside = Demands[Border](len(pile)), Demands[int](len(pile))

    def put(self, number: int, demands: Constraints) -> Constraints:
        """Set what a decision demands, and return what it demanded before."""
        before = self.decisions.pop(number, Constraints())
        for index, fragment, _ in self._listings(before):
            if others := [listed for listed in index.pop(fragment, ()) if listed[1] != number]:
                index[fragment] = others
            index.at[fragment] = bool(others)
        for index, fragment, demand in self._listings(demands):
            index.setdefault(fragment, []).append((demand, number))
            index.at[fragment] = True
        if demands != Constraints():
            self.decisions[number] = demands
        return before

    @contextmanager
    def assuming(self, number: int, demands: Constraints) -> Iterator[None]:
        """The rules as they will be once a decision is committed."""
        before = self.put(number, demands)
        try:
            yield
        finally:
            self.put(number, before)

    def _listings(self, demands: Constraints) -> Iterator[tuple[Demands[Any], int, object]]:
        for joins, index in ((demands.accepted, self.accepted), (demands.rejected, self.rejected)):
            for join in joins:
                yield from ((index, join.a, join), (index, join.b, join.swapped()))
        yield from ((self.borders, border.fragment, border) for border in demands.borders)
        yield from ((self.aside, fragment, fragment) for fragment in demands.aside)

    def combined(self) -> Constraints:
        """All the demands at once, each join once, in an order that does not depend on the log's."""
        accepted = {join[:2]: join for listed in self.accepted.values() for join, _ in reversed(listed)}
        rejected = {join for listed in self.rejected.values() for join, _ in listed}
        return Constraints(
            accepted=tuple(sorted(join for join in accepted.values() if join.a < join.b)),
            rejected=tuple(sorted(join for join in rejected if join.a < join.b)),
            borders=tuple(sorted({border for listed in self.borders.values() for border, _ in listed})),
            aside=frozenset(self.aside),
        )

    def answer(self, join: Join) -> int | None:
        """The first decision that accepted or rejected this very join."""
        answers = *self.accepted.get(join.a, ()), *self.rejected.get(join.a, ())
        return next((n for other, n in answers if other.b == join.b and other.same_as(join, self.pile)), None)

    def acceptances(self, table: np.ndarray) -> np.ndarray:
        """(m,): the first decision that accepted each pair of a layout's joins, or 0."""
        numbers = np.zeros(len(table), int)
        rows = self.accepted.rows_between(table)
        numbers[rows] = [
            min((number for join, number in self.accepted[a] if join.b == b), default=0)
            for a, b in zip(table["a"][rows].tolist(), table["b"][rows].tolist(), strict=True)
        ]
        return numbers

    def group(self, fragment: int) -> np.ndarray:
        """The fragments that accepted joins hold rigidly to this one, itself included."""
        found, waiting = {fragment}, [fragment]
        while waiting:
            fresh = {join.b for join, _ in self.accepted.get(waiting.pop(), ())} - found
            found |= fresh
            waiting += fresh
        return np.array(sorted(found))

    def forbidding(self, join: Join) -> Conflict | None:
        """A rejection, a border or a setting aside that rules out this very join."""
        for other, number in self.rejected.get(join.a, ()):
            if other.b == join.b and other.same_as(join, self.pile):
                return Conflict(f"the join of {self.pair(join.a, join.b)} was rejected", number)
        for fragment in (join.a, join.b):
            if fragment in self.aside:
                return Conflict(f"{self.names[fragment]} was set aside", self.aside[fragment][0][1])
            for border, number in self.borders.get(fragment, ()):
                if border.blocks(join):
                    return Conflict(f"that edge of {self.names[fragment]} is the page's border", number)
        return None

    def forbidden(self, table: np.ndarray) -> np.ndarray:
        """bool, (m,): `forbidding`, for the rows of a `JOINS` table."""
        flags = self.once_rejected(table)
        if self.borders or self.aside:
            marked = self.borders.at | self.aside.at
            flags |= marked.take(table["a"]) | marked.take(table["b"])
        rows = np.flatnonzero(flags).tolist()
        flags[rows] = [self.forbidding(join_at(table, row)) is not None for row in rows]
        return flags

    def once_rejected(self, table: np.ndarray) -> np.ndarray:
        """bool, (m,): the rows whose two fragments were rejected on that side, in any alignment."""
        flags = np.zeros(len(table), bool)
        rows = self.rejected.rows_between(table)
        flags[rows] = [
            any(join.b == b and join.side == side for join, _ in self.rejected[a])
            for a, b, side in zip(*(table[name][rows].tolist() for name in ("a", "b", "side")), strict=True)
        ]
        return flags

    def holder(self, join: Join, *others: int) -> int | None:
        """Of the accepted joins at these fragments, the decision that bears most directly on `join`."""
        involved = {join.a, join.b, *others}
        edges = {(join.a, join.side), (join.b, join.swapped().side)}
        holders = [
            holder for fragment in (*others, join.a, join.b) for holder in self.accepted.get(fragment, ())
        ]
        best = max(holders, key=lambda h: (h[0].b in involved, (h[0].a, h[0].side) in edges), default=None)
        return best[1] if best else None

    def pair(self, a: int, b: int) -> str:
        return f"{self.names[a]} and {self.names[b]}"
