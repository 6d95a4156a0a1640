"""Putting the layouts of parts together, and reading from a layout what is still open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.model import UNPLACED, Layout, Pile, Side
from engine.model.tables import NO_JOINS, pages_of, stacked, swapped
from engine.parts.part import outward

CLOSED = 0.8  # of an edge: with so much of it against neighbours, it has room for no other


class Laid(NamedTuple):
    """A layout whose fragments are numbered by their place in `members`."""

    members: np.ndarray
    layout: Layout


def unplaced(count: int) -> Layout:
    return Layout(np.full(count, UNPLACED, np.int32), np.zeros((count, 3)), NO_JOINS, NO_JOINS)


def overlaid(layout: Layout, parts: Sequence[Laid]) -> Layout:
    """With the members of some separate parts laid out as those have them. The largest page comes first."""
    moved, poses = np.zeros(len(layout.pages), bool), layout.poses.copy()
    for members, own in parts:
        moved[members], poses[members] = True, own.poses
    joins, links = (
        stacked(
            (old := getattr(layout, name))[~moved[old["a"]] & ~moved[old["b"]]],
            *(outward(getattr(own, name), members) for members, own in parts),
        )
        for name in ("joins", "links")
    )
    return Layout(pages_of(len(poses), joins), poses, joins, links)


def improved(layout: Layout, parts: Sequence[Laid]) -> Layout:
    """Overlaid with those of the parts whose joins are expected to hold more true ones than they replace."""
    joins, part_of = layout.joins, np.full(len(layout.pages), len(parts))
    for number, part in enumerate(parts):
        part_of[part.members] = number
    a, b, chances = part_of[joins["a"]], part_of[joins["b"]], joins["confidence"]
    lost = np.bincount(np.r_[a, b], np.r_[chances, chances * (a != b)], len(parts) + 1)
    gained = (part.layout.joins["confidence"].sum() for part in parts)
    return overlaid(layout, [part for part, new, old in zip(parts, gained, lost, strict=False) if new > old])


def side_by_side(layouts: Sequence[Layout]) -> Layout:
    """One layout from those of several batches."""
    pages, poses = layouts[0].pages.copy(), layouts[0].poses.copy()
    for layout in layouts[1:]:
        placed = layout.pages != UNPLACED
        pages[placed], poses[placed] = layout.pages[placed] + pages.max() + 1, layout.poses[placed]
    joins, links = (stacked(*(getattr(layout, name) for layout in layouts)) for name in ("joins", "links"))
    return Layout(pages, poses, joins, links)


def open_sides(pile: Pile, joins: np.ndarray) -> np.ndarray:
    """bool, (n, 4): the sides that these joins leave room on."""
    joins = joins[joins["side"] < Side.TEAR]
    joins = stacked(joins, swapped(joins))
    along, rows = 1 - joins["side"] % 2, np.arange(len(joins))
    own, other = (pile.sizes[joins[end], along] / 2 for end in "ab")
    offsets = joins["pose"][rows, along]
    shared = (np.minimum(own, offsets + other) - np.maximum(-own, offsets - other)).clip(0) / (2 * own)
    return np.bincount(4 * joins["a"] + joins["side"], shared, 4 * len(pile)).reshape(-1, 4) < CLOSED
