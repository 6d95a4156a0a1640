"""Contradictions: whether a new decision can stand beside those in force, and if not, with which."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from engine.case.decisions import Decision
from engine.case.geometry import Placed, agrees, contacts, overlapping
from engine.case.groups import Groups
from engine.case.log import Entry
from engine.errors import InputError
from engine.model import Border, Constraints, Join, Pile, Side


class Conflict(NamedTuple):
    reason: str
    entry: Entry | None
    """The decision in the way. None if the new one is impossible by itself."""


class Contradiction(InputError):
    """A decision was refused. `entry` is the earlier one in its way; `dispute` records a disagreement."""

    def __init__(self, conflict: Conflict, dispute: Entry | None = None) -> None:
        self.entry, self.dispute = conflict.entry, dispute
        cited = f"; this contradicts {conflict.entry.citation}" if conflict.entry else ""
        super().__init__(
            conflict.reason + cited + ("; your answer is logged as a dispute" if dispute else "")
        )


class Rules:
    """The decisions in force, indexed by fragment. Every join is listed from both of its fragments."""

    def __init__(self, pile: Pile, names: Sequence[str], decisions: Iterable[Decision] = ()) -> None:
        self.pile, self.names = pile, names
        self.accepted: dict[int, list[tuple[Join, Entry]]] = {}
        self.rejected: dict[int, list[tuple[Join, Entry]]] = {}
        self.borders: dict[int, list[tuple[Border, Entry]]] = {}
        self.aside: dict[int, list[tuple[int, Entry]]] = {}
        self._groups = Groups(len(pile))
        self._ungrouped: set[int] = set()
        for decision in decisions:
            self.add(decision)

    def add(self, decision: Decision) -> None:
        for index, fragment, demand in self._listings(decision.demands):
            index.setdefault(fragment, []).append((demand, decision.entry))
        self._ungrouped.update(join.a for join in decision.demands.accepted)

    def remove(self, decision: Decision) -> None:
        for index, fragment, _ in self._listings(decision.demands):
            if others := [listed for listed in index.pop(fragment, ()) if listed[1] is not decision.entry]:
                index[fragment] = others
        for join in decision.demands.accepted:
            self._ungrouped.update(self._groups.dissolve(join.a))

    def _listings(self, demands: Constraints) -> Iterator[tuple[dict[int, list[Any]], int, object]]:
        for joins, index in ((demands.accepted, self.accepted), (demands.rejected, self.rejected)):
            for join in joins:
                yield from ((index, join.a, join), (index, join.b, join.swapped()))
        yield from ((self.borders, border.fragment, border) for border in demands.borders)
        yield from ((self.aside, fragment, fragment) for fragment in demands.aside)

    @property
    def groups(self) -> Groups:
        """Brought up to date when asked for, so that replaying a long log groups the fragments once."""
        for fragment in sorted(self._ungrouped):
            for join, _ in self.accepted.get(fragment, ()):
                self._groups.join(join)
        self._ungrouped.clear()
        return self._groups

    def answer(self, join: Join) -> Entry | None:
        """The first decision that accepted or rejected this very join."""
        answers = *self.accepted.get(join.a, ()), *self.rejected.get(join.a, ())
        return next((e for other, e in answers if other.b == join.b and other.same_as(join, self.pile)), None)

    def forbidding(self, join: Join) -> Conflict | None:
        """A rejection, a border or a setting aside that rules out this very join."""
        for other, entry in self.rejected.get(join.a, ()):
            if other.b == join.b and other.same_as(join, self.pile):
                return Conflict("that join was rejected", entry)
        for fragment in (join.a, join.b):
            if fragment in self.aside:
                return Conflict(f"{self.names[fragment]} was set aside", self.aside[fragment][0][1])
            for border, entry in self.borders.get(fragment, ()):
                if border.blocks(join):
                    return Conflict(f"that edge of {self.names[fragment]} is the page's border", entry)
        return None

    def conflict(self, demands: Constraints) -> Conflict | None:
        """Why these demands cannot be added, if they cannot."""
        trial = self.groups.copy() if len(demands.accepted) > 1 else self.groups
        for join in demands.accepted:
            if conflict := self.forbidding(join) or self._against_joining(join, trial):
                return conflict
            if trial is not self.groups:
                trial.join(join)
        for join in demands.rejected:
            held = self.groups.between(join.a, join.b)
            if held is not None and agrees(join, held, self.pile):
                return Conflict(f"{self._pair(join.a, join.b)} are held in that join", self._holder(join))
        for border in demands.borders:
            group = self.groups.of(border.fragment)
            if beyond := self._crossing(border, group, self._is_torn(border.fragment)):
                return Conflict(f"{self.names[beyond.b]} is held against that edge", self._holder(beyond))
        for fragment in sorted(demands.aside):
            for join, entry in self.accepted.get(fragment, ()):
                return Conflict(f"{self.names[fragment]} is joined to {self.names[join.b]}", entry)
        return None

    def _against_joining(self, join: Join, groups: Groups) -> Conflict | None:
        held = groups.between(join.a, join.b)
        if held is not None:
            if agrees(join, held, self.pile):
                return None
            return Conflict(f"{self._pair(join.a, join.b)} are held in other places", self._holder(join))
        join = groups.from_larger(join)
        staying, brought = groups.of(join.a), groups.brought(join)
        for fragment in brought:
            if (back := int(self.pile.backs[fragment])) in staying:
                reason = f"{self._pair(fragment, back)} are two faces of one piece"
                return Conflict(reason, self._holder(join, fragment, back))
        # The join's own two fragments lie as the kind of paper aligned them, however ragged they are.
        for these, those in (
            (_without(staying, join.a), brought),
            ({join.a: staying[join.a]}, _without(brought, join.b)),
        ):
            if these and those and (pair := overlapping(these, those, self.pile)):
                return Conflict(f"{self._pair(*pair)} would overlap", self._holder(join, *pair))
        return self._forced(staying, brought, torn=join.side is Side.TEAR)

    def _forced(self, staying: Placed, brought: Placed, *, torn: bool) -> Conflict | None:
        """A forbidden join that two groups would make elsewhere along their seam."""
        for fragment, pose in brought.items():
            for join, entry in self.rejected.get(fragment, ()):
                if join.b in staying and agrees(join, pose.inverse() @ staying[join.b], self.pile):
                    return Conflict(f"it would also join {self._pair(fragment, join.b)}", entry)
        for these, those in ((staying, brought), (brought, staying)):
            for fragment in these.keys() & self.borders.keys():
                for border, entry in self.borders[fragment]:
                    if crossing := self._crossing(border, {**those, fragment: these[fragment]}, torn):
                        return Conflict(f"{self.names[crossing.b]} would lie beyond the page's border", entry)
        return None

    def _crossing(self, border: Border, placed: Placed, torn: bool) -> Join | None:
        fragment = border.fragment
        accepted = [join for join, _ in self.accepted.get(fragment, ())]
        touching = contacts(fragment, placed[fragment], placed, self.pile, torn=torn)
        return next(filter(border.blocks, [*accepted, *touching]), None)

    def _is_torn(self, fragment: int) -> bool:
        return any(join.side is Side.TEAR for join, _ in self.accepted.get(fragment, ()))

    def _holder(self, join: Join, *others: int) -> Entry | None:
        """Of the accepted joins at these fragments, the one that bears most directly on `join`."""
        involved = {join.a, join.b, *others}
        edges = {(join.a, join.side), (join.b, join.swapped().side)}
        holders = [
            holder for fragment in (*others, join.a, join.b) for holder in self.accepted.get(fragment, ())
        ]
        best = max(holders, key=lambda h: (h[0].b in involved, (h[0].a, h[0].side) in edges), default=None)
        return best[1] if best else None

    def _pair(self, a: int, b: int) -> str:
        return f"{self.names[a]} and {self.names[b]}"


def _without(placed: Placed, fragment: int) -> Placed:
    return {other: pose for other, pose in placed.items() if other != fragment}
