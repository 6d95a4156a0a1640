"""Between the log's words and the engine's: what an entry demands, on both faces of the paper."""

import math
from collections.abc import Iterable

import numpy as np

from engine.case.log import Detail
from engine.case.record import Record, scan_in
from engine.model import Border, Constraints, Join, Pile, Pose, Side
from engine.model.pose import wrap

ACCEPTING = ("accept", "accept-page", "lock")


def write_pose(pose: Pose, record: Record) -> list[float]:
    return [float(pose.x / record.scale), float(pose.y / record.scale), float(pose.turn)]


def read_pose(values: list[float], record: Record) -> Pose:
    x, y, turn = values
    return Pose(x * record.scale, y * record.scale, turn)


def write_joins(joins: Iterable[Join], record: Record) -> list[list[object]]:
    names = record.names
    return [[names[j.a], names[j.b], j.side.name.lower(), *write_pose(j.pose, record)] for j in joins]


def read_joins(detail: Detail, record: Record) -> list[Join]:
    """The joins that an entry is about, on the face that the operator saw."""
    return [
        Join(record.index(a), record.index(b), Side[side.upper()], read_pose(pose, record))
        for a, b, side, *pose in detail.get("joins", ())
    ]


def on_both_faces(joins: list[Join], pile: Pile) -> tuple[Join, ...]:
    return (*joins, *filter(None, (join.on_the_back(pile) for join in joins)))


def faces_of(fragments: Iterable[int], pile: Pile) -> frozenset[int]:
    return frozenset(face for fragment in fragments for face in (fragment, int(pile.backs[fragment]))) - {-1}


def brought_in(detail: Detail, record: Record) -> list[int]:
    """The fragments that came with an `add` or a `recut`."""
    if "lot" in detail:
        return list(range(*record.starts[detail["lot"] : detail["lot"] + 2]))
    scans = [scan_in(row).sha256 for row in detail["scans"]]
    return np.flatnonzero(np.isin(record.scan_of, scans)).tolist()


def demands_of(action: str, detail: Detail, record: Record, *, in_force: bool = True) -> Constraints:
    """An entry that brought in fragments makes its demand when it is not in force: that they stay out."""
    if action in ("add", "recut"):
        retired = map(record.index, detail.get("replaces", ())) if in_force else brought_in(detail, record)
        return Constraints(aside=faces_of(retired, record.pile))
    if not in_force:
        return Constraints()
    if action in (*ACCEPTING, "reject"):
        joins = on_both_faces(read_joins(detail, record), record.pile)
        return Constraints(rejected=joins) if action == "reject" else Constraints(accepted=joins)
    if action == "aside":
        return Constraints(aside=faces_of([record.index(detail["fragment"])], record.pile))
    if action == "border":
        front = record.index(detail["fragment"])
        back = int(record.pile.backs[front])
        borders = Border(front, detail["bearing"]), Border(back, wrap(math.pi - detail["bearing"]))
        return Constraints(borders=borders[: 1 if back < 0 else 2])
    return Constraints()
