"""Pages after assembly: keeping their numbers and their way up, and the operator's turns and nudges."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.case.contents import Contents
from engine.case.decisions import read_pose
from engine.case.geometry import agrees
from engine.case.log import Entry
from engine.case.rules import Conflict, Rules
from engine.model import UNPLACED, Join, Layout, Pose, join_at
from engine.model.pose import wrap

QUARTER = math.pi / 2
SAME_PAGE_SHARE = (
    0.6  # with less of it from one first page, a page is new, and its kind knows best which way is up
)


def steadied(layout: Layout, first: Layout) -> Layout:
    """Number and turn each page like the first layout's page that it grew from. Offcuts go last."""
    placed = np.flatnonzero(layout.pages != UNPLACED)
    pairs, counts = np.unique(
        layout.pages[placed].astype(np.int64) * (first.page_count + 1) + first.pages[placed] + 1,
        return_counts=True,
    )
    sizes = np.bincount(layout.pages[placed])
    parents: dict[int, int] = {}
    heirs: dict[int, int] = {}
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        page, parent = divmod(pair, first.page_count + 1)
        if page not in parents:
            parents[page] = parent - 1
            heirs.setdefault(parent - 1, page)
    heirs.pop(UNPLACED, None)
    order = [heirs[parent] for parent in sorted(heirs)]
    order += sorted(parents.keys() - set(order), key=lambda page: (-sizes[page], page))
    numbers = np.full(len(sizes) + 1, UNPLACED, layout.pages.dtype)
    numbers[order] = np.arange(len(order))

    poses = layout.poses.copy()
    quarters = np.round((first.poses[:, 2] - poses[:, 2]) / QUARTER).astype(int) % 4
    for page in np.unique(layout.pages[placed][quarters[placed] != 0]).tolist():
        members = layout.members(page)
        votes = np.bincount(quarters[members][first.pages[members] == parents[page]])
        if parents[page] != UNPLACED and votes.argmax() and votes.max() >= SAME_PAGE_SHARE * len(members):
            _turn(poses, members, int(votes.argmax()) * QUARTER)
    return replace(layout, pages=numbers[layout.pages], poses=poses)


def _turn(poses: np.ndarray, members: np.ndarray, turn: float) -> None:
    poses[members, :2] = Pose(turn=turn).apply(poses[members, :2])
    poses[members, 2] = (poses[members, 2] + turn + math.pi) % math.tau - math.pi


def adjusted(layout: Layout, entries: Iterable[Entry], case: Contents, rules: Rules) -> Layout:
    """The layout after the operator's page turns and nudges.

    A nudge lapses if it would break an accepted join or make a forbidden one. That is also what
    happens once the operator accepts a join as nudged, and assembly itself puts the piece there.
    """
    layout = replace(layout, poses=layout.poses.copy(), joins=layout.joins.copy())
    nudges: dict[int, Pose] = {}
    for entry in entries:
        fragment = case.index(entry.detail["fragment"])
        if layout.pages[fragment] == UNPLACED:
            continue
        if entry.action == "turn-page":
            turn = wrap(entry.detail["turn"] - layout.pose(fragment).turn)
            _turn(layout.poses, layout.members(layout.pages[fragment]), turn)
        else:
            nudges[fragment] = nudges.get(fragment, Pose()) @ read_pose(entry.detail["move"], case)
    for fragment, move in nudges.items():
        if not against_nudge(layout, fragment, move, rules):
            layout.poses[fragment] = layout.pose(fragment) @ move
            for row, join in _nudged_joins(layout, fragment, move).items():
                layout.joins[["a", "b", "side", "pose"]][row] = tuple(join)
    return layout


def against_nudge(layout: Layout, fragment: int, move: Pose, rules: Rules) -> Conflict | None:
    """Why the fragment may not move by `move`, in its own frame."""
    for join in _nudged_joins(layout, fragment, move).values():
        for accepted, entry in rules.accepted.get(fragment, ()):
            if accepted.b == join.b and not agrees(accepted, join.pose, rules.pile):
                return Conflict(f"that would part it from {rules.names[join.b]}", entry)
        if conflict := rules.forbidding(join):
            return conflict
    return None


def _nudged_joins(layout: Layout, fragment: int, move: Pose) -> dict[int, Join]:
    joins = {}
    for row in np.flatnonzero((layout.joins["a"] == fragment) | (layout.joins["b"] == fragment)).tolist():
        join = join_at(layout.joins, row).seen_from(fragment)
        joins[row] = join._replace(side=join.side.turned(-move.turn), pose=move.inverse() @ join.pose)
    return joins
