"""Solving a batch, and fitting more fragments into one that has been solved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.model import Constraints, Layout, join_table
from engine.model.tables import NO_JOINS, keys_of, once_per_pair, stacked, touching
from engine.parts.division import Division, Part
from engine.parts.grouping import bridged, grouped, members_of
from engine.parts.layouts import improved, open_sides, overlaid, unplaced
from engine.parts.part import outward
from engine.parts.sketches import NO_BRIDGES, Sketches
from engine.parts.workshop import NO_CONSTRAINTS, Workshop

LATER_ROUNDS = 2  # of grouping and solving, after the first
FIRM = 0.9  # the confidence from which a join holds its two pieces in one part for the next round
WORTH_KEEPING = 0.005  # the chance from which a shortlisted join between parts is kept as a candidate
WORTH_ASKING = 0.1  # and from which it is a question, if both its edges are open
LIKELY = 0.5  # and from which it is reason enough to solve a part again
SIZEABLE = 0.03  # of a group: fewer strays from other parts are not such a reason by themselves
CROWDED = 0.6  # of its last part: a smaller group that came out in scraps is solved again alone
MOSTLY_OLD = 0.2  # with a lesser share of new pieces, a group's pages only have their holes filled


class Solved(NamedTuple):
    division: Division
    layout: Layout
    """Over the whole case, with only the batch's fragments placed."""


class Extended(NamedTuple):
    division: Division
    parts: list[Part]
    """The new parts that hold whole pages, and so can be assembled."""
    patches: np.ndarray
    """The new fragments that were scored only against the pieces round the holes which they may fill."""


def solve(
    workshop: Workshop,
    members: np.ndarray,
    constraints: Constraints = NO_CONSTRAINTS,
    earlier: Division | None = None,
) -> Solved:
    """Lay out the `members`. The `earlier` work is not repeated."""
    nothing = unplaced(len(workshop.pile))
    if len(members) <= workshop.largest_part(members):
        reusable = earlier and not earlier.gauge and np.isin(members, earlier.members).all()
        division = earlier if earlier and reusable else Division(members, workshop.scored([members]))
        return Solved(division, overlaid(nothing, workshop.assembled(division.parts, constraints, members)))

    if workshop.pile.blank.all():  # nothing would be grouped, so the kind is shown a few, which it may refuse
        workshop.scored([members[:2]])
    division = _sketched(workshop, members, earlier)
    sketches, everyone = Sketches.of(workshop, replace(division, metric={})), np.ones(len(members), bool)
    accepted = sketches.inward(join_table((join, 0, 1, 1) for join in constraints.accepted))
    listed = sketches.shortlist(sketches.open_sides(accepted), everyone)
    sketches = sketches.taught(listed)
    groups = members_of(_grouped(sketches, listed, accepted, everyone))
    parts = workshop.scored([members[group] for group in groups])
    layout = overlaid(nothing, workshop.assembled(parts, constraints, members))

    # Clusters show their style far better than single pieces do, and few edges are left to compete.
    for _ in range(LATER_ROUNDS):
        made = sketches.inward(touching(layout.joins))
        firm = stacked(accepted, made[made["confidence"] >= FIRM])
        again = sketches.shortlist(sketches.open_sides(firm), everyone)
        sketches = sketches.taught(firm)
        bridges = sketches.bridges(firm, sketches.open_sides(firm))
        likely = again[again["confidence"] >= LIKELY]
        labels = _grouped(sketches, once_per_pair(stacked(again, made)), firm, everyone, bridges)
        chosen = _worth_solving(
            labels, groups, np.c_[[likely["a"], likely["b"]], bridges], layout.pages[members]
        )
        later = workshop.scored([members[group] for group in chosen])
        layout = improved(layout, workshop.assembled(later, constraints, members))
        groups, parts = groups + chosen, parts + later

    division = _with_parts(replace(division, metric=sketches.metric._asdict()), parts)
    across = _across(division, outward(once_per_pair(stacked(listed, again)), members))
    links = stacked(layout.links, _questions(workshop, layout, across))
    return Solved(replace(division, across=across), replace(layout, links=links))


def extend(workshop: Workshop, members: np.ndarray, layout: Layout, earlier: Division | None) -> Extended:
    """Score those of the `members` that the `earlier` division lacks. The `layout`'s pages stay whole."""
    if len(members) <= workshop.largest_part(members):
        parts = workshop.scored([members])
        return Extended(Division(members, parts), parts, members[:0])
    division = _sketched(workshop, members, earlier)
    sketches = Sketches.of(workshop, division)
    new = ~np.isin(members, earlier.members) if earlier else np.ones(len(members), bool)
    made = sketches.inward(touching(layout.joins))
    listed = sketches.shortlist(sketches.open_sides(made), new)
    if new.mean() > MOSTLY_OLD:
        sketches = sketches.taught(stacked(made, listed))
    labels = _grouped(sketches, listed, made, new)
    share = (np.bincount(labels, new) / np.bincount(labels))[labels]
    whole = [group for group in members_of(labels) if share[group[0]] >= MOSTLY_OLD]
    few = np.flatnonzero(new & (share < MOSTLY_OLD))
    patches = _patches(sketches, few[np.argsort(labels[few], kind="stable")], listed)
    parts = workshop.scored([members[group] for group in whole + patches])
    division = _with_parts(replace(division, metric=sketches.metric._asdict()), parts)
    across = _across(division, stacked(division.across, outward(listed, members)))
    return Extended(replace(division, across=across), parts[: len(whole)], members[few])


def _sketched(workshop: Workshop, members: np.ndarray, earlier: Division | None) -> Division:
    """The earlier division, with a sketch of every member."""
    division = replace(earlier, members=members) if earlier else Division(members, [])
    if division.gauge not in workshop.shelf:
        division = replace(division, gauge=workshop.gauged(members), sketches=[], metric={})
    kept = [part for part in division.sketches if part.key in workshop.shelf]
    lacking = np.setdiff1d(members, np.concatenate([members[:0], *(part.members for part in kept)]))
    return replace(division, sketches=kept + workshop.sketched(lacking, division.gauge))


def _grouped(
    sketches: Sketches,
    listed: np.ndarray,
    held: np.ndarray,
    asking: np.ndarray,
    bridges: np.ndarray = NO_BRIDGES,
) -> np.ndarray:
    """Each member's group. The `held` joins, and the two faces of a piece, are never parted."""
    workshop, units = sketches.workshop, sketches.units(held)
    graph, most = sketches.graph(listed), sketches.largest_part
    return grouped(graph, bridged(graph, units, bridges, most), asking, most, workshop.progress)


def _worth_solving(
    labels: np.ndarray, earlier: Sequence[np.ndarray], likely: np.ndarray, pages: np.ndarray
) -> list[np.ndarray]:
    """The groups that could come out better than they did in the `earlier` ones, of which the last counts.

    `likely` (2, k) are pairs of pieces that probably meet.
    """
    homes = np.full(len(labels), len(earlier))
    for number, group in enumerate(earlier):
        homes[group] = number
    (a, b), sizes = likely, np.bincount(homes)
    linked = set(labels[a[(labels[a] == labels[b]) & (homes[a] != homes[b])]].tolist())
    chosen = []
    for group in members_of(labels):
        counts = np.bincount(homes[group])
        mixed = len(group) - counts.max() > SIZEABLE * len(group)
        crowded = len(group) < CROWDED * sizes[counts.argmax()] and len(np.unique(pages[group])) > 1
        if mixed or crowded or labels[group[0]] in linked:
            chosen.append(group)
    return chosen


def _patches(sketches: Sketches, new: np.ndarray, listed: np.ndarray) -> list[np.ndarray]:
    """Runs of the `new` fragments, each with its shortlisted partners and their other faces."""
    listed = listed[listed["confidence"] >= WORTH_KEEPING]
    own, other = np.r_[listed["a"], listed["b"]], np.r_[listed["b"], listed["a"]]
    backs = sketches.workshop.pile.subset(sketches.members).backs
    count = -(-(len(new) + np.isin(own, new).sum()) // sketches.largest_part)
    runs = np.array_split(new, min(count, len(new))) if len(new) else []
    patches = (np.union1d(run, other[np.isin(own, run)]) for run in runs)
    return [np.union1d(patch, backs[patch][backs[patch] >= 0]) for patch in patches]


def _with_parts(division: Division, later: Sequence[Part]) -> Division:
    """With these parts too, and without those whose every member is in a later one."""
    covered, kept = ~np.isin(np.arange(division.members.max() + 1), division.members), []
    for part in reversed([*division.parts, *later]):
        inside = part.members[part.members < len(covered)]
        if not covered[inside].all():
            kept.append(part)
        covered[inside] = True
    return replace(division, parts=kept[::-1])


def _across(division: Division, listed: np.ndarray) -> np.ndarray:
    """Those of the shortlisted joins that no part has judged."""
    listed = listed[listed["confidence"] >= WORTH_KEEPING]
    homes = np.arange(-1, -2 - max(division.members.max(), *(listed[end].max(initial=0) for end in "ab")), -1)
    for number, part in enumerate(division.parts):
        homes[part.members[part.members < len(homes)]] = number
    return listed[homes[listed["a"]] != homes[listed["b"]]] if len(listed) else NO_JOINS


def _questions(workshop: Workshop, layout: Layout, across: np.ndarray) -> np.ndarray:
    likely = across[(across["confidence"] >= WORTH_ASKING) & ~np.isin(keys_of(across), keys_of(layout.joins))]
    room = open_sides(workshop.pile, layout.joins)
    facing = (likely["side"] + 2 - np.rint(likely["pose"][:, 2] / (np.pi / 2)).astype(int)) % 4
    return likely[room[likely["a"], likely["side"] % 4] & room[likely["b"], facing]]
