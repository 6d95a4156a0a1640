"""Between the log's words and assembly's: what an entry demands, on both faces of the paper."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from engine.case.contents import Contents
from engine.case.log import Detail, Entry
from engine.model import Border, Constraints, Join, Pile, Pose, Side
from engine.model.pose import wrap

BINDING = ("accept", "accept-page", "reject", "border", "aside")
"""The actions that constrain assembly."""


class Decision(NamedTuple):
    entry: Entry
    demands: Constraints


def write_pose(pose: Pose, case: Contents) -> list[float]:
    return [float(pose.x / case.scale), float(pose.y / case.scale), float(pose.turn)]


def read_pose(values: list[float], case: Contents) -> Pose:
    x, y, turn = values
    return Pose(x * case.scale, y * case.scale, turn)


def write_joins(joins: Iterable[Join], case: Contents) -> list[list[object]]:
    return [[case.names[j.a], case.names[j.b], j.side.name.lower(), *write_pose(j.pose, case)] for j in joins]


def read_joins(detail: Detail, case: Contents) -> list[Join]:
    """The joins that an entry is about, on the face that the operator saw."""
    return [
        Join(case.index(a), case.index(b), Side[side.upper()], read_pose(pose, case))
        for a, b, side, *pose in detail.get("joins", ())
    ]


def on_both_faces(joins: list[Join], pile: Pile) -> tuple[Join, ...]:
    return (*joins, *filter(None, (join.on_the_back(pile) for join in joins)))


def demands_of(action: str, detail: Detail, case: Contents) -> Constraints:
    if action not in BINDING:
        return Constraints()
    if action not in ("border", "aside"):
        joins = on_both_faces(read_joins(detail, case), case.pile)
        return Constraints(rejected=joins) if action == "reject" else Constraints(accepted=joins)
    front = case.index(detail["fragment"])
    back = int(case.pile.backs[front])
    if action == "aside":
        return Constraints(aside=frozenset({front, back} - {-1}))
    borders = Border(front, detail["bearing"]), Border(back, wrap(math.pi - detail["bearing"]))
    return Constraints(borders=borders[: 1 if back < 0 else 2])


def combined(decisions: Iterable[Decision]) -> Constraints:
    """All the demands at once, each join once, in an order that does not depend on the log's."""
    demands = [decision.demands for decision in decisions]
    return Constraints(
        accepted=_distinct(join for each in demands for join in each.accepted),
        rejected=tuple(sorted({_from_first(join) for each in demands for join in each.rejected})),
        borders=tuple(sorted({border for each in demands for border in each.borders})),
        aside=frozenset().union(*(each.aside for each in demands)),
    )


def _from_first(join: Join) -> Join:
    return join.seen_from(min(join.a, join.b))


def _distinct(joins: Iterable[Join]) -> tuple[Join, ...]:
    """Two fragments are accepted in one way at most, so the pair identifies the join."""
    by_pair: dict[tuple[int, int], Join] = {}
    for join in map(_from_first, joins):
        by_pair.setdefault((join.a, join.b), join)
    return tuple(sorted(by_pair.values()))
