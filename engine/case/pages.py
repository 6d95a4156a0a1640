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

QUARTER = math.pi / 2
SAME_PAGE_SHARE = 0.6  # a page with less than this from any first page is new, so its kind turns it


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


def adjusted(assembled: Layout, entries: Iterable[Entry], case: Contents, rules: Rules) -> Layout:
    """The layout after the page turns and nudges among `entries`.

    A fragment's nudges end when a join is accepted that puts it somewhere new, even if that is where it
    was nudged to. A nudge lapses for as long as it would break an accepted join or make a forbidden one.
    """
    layout = replace(assembled, poses=assembled.poses.copy(), joins=assembled.joins.copy())
    nudges: list[Entry] = []
    for entry in entries:
        if entry.action == "nudge":
            nudges.append(entry)
        elif entry.action == "turn-page":
            _turn_page(layout, {case.index(name): turn for name, turn in entry.detail["turns"].items()})
        elif ended := entry.detail.get("ends_nudges_of"):
            nudges = [nudge for nudge in nudges if nudge.detail["fragment"] not in ended]
    for nudge in nudges:
        fragment, move = case.index(nudge.detail["fragment"]), read_pose(nudge.detail["move"], case)
        if layout.pages[fragment] == UNPLACED or against_nudge(layout, fragment, move, rules):
            continue
        layout.poses[fragment] = layout.pose(fragment) @ move
        for row, join in _nudged_joins(layout, fragment, move).items():
            # The engine's confidence was in the join that it made, not in one moved clear of that.
            score, confidence, stake = assembled.joins[["score", "confidence", "stake"]][row].tolist()
            unchanged = agrees(join_at(assembled.joins, row).seen_from(fragment), join.pose, case.pile)
            layout.joins[row] = *join, score, confidence * unchanged, stake
    return layout


def _turn_page(layout: Layout, turns: dict[int, float]) -> None:
    """Turn the largest page that has one of these fragments, until that fragment has its turn."""
    if placed := [fragment for fragment in turns if layout.pages[fragment] != UNPLACED]:
        anchor = max(placed, key=lambda fragment: len(layout.members(layout.pages[fragment])))
        _turn(layout.poses, layout.members(layout.pages[anchor]), turns[anchor] - layout.pose(anchor).turn)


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
