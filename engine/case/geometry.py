"""Whether placed fragments agree with a join, overlap or touch, for any kind of paper."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from engine.model import Join, Pile, Pose, Side

OVERLAP = 0.2  # of the smaller piece: wavy edges and bevels overlap less, a rival for the same place more
REACH = 0.1  # of the narrower piece's width: the gap that a blade or lost fibres can leave in a true join
CONTACT = 0.25  # of that width: a shorter shared edge is a meeting at a corner

Placed = Mapping[int, Pose]


def agrees(join: Join, pose: Pose, pile: Pile) -> bool:
    """Whether b at `pose`, in a's frame, makes this join."""
    slack = pile.sizes[[join.a, join.b]].min(0) / 2
    near = abs(pose.x - join.pose.x) < slack[0] and abs(pose.y - join.pose.y) < slack[1]
    return bool(near) and join.same_as(join._replace(pose=pose), pile)


def overlapping(these: Placed, those: Placed, pile: Pile) -> tuple[int, int] | None:
    """One of these and one of those that lie on top of each other, if any do."""
    for a, b in _boxes_meeting(these, those, pile):
        first, second = _shape(pile, a, these[a]), _shape(pile, b, those[b])
        if first.intersection(second).area > OVERLAP * min(first.area, second.area):
            return a, b
    return None


def contacts(a: int, pose: Pose, others: Placed, pile: Pile, *, torn: bool) -> Iterator[Join]:
    """The joins that fragment a, at `pose`, makes with the others."""
    to_own_frame = pose.inverse()
    for b, other in others.items():
        relative = to_own_frame @ other
        sizes = pile.sizes[[a, b]]
        if b == a or np.hypot(relative.x, relative.y) > np.hypot(*sizes.sum(0)) / 2:
            continue
        width = sizes.min()
        shared = _shape(pile, a, Pose()).buffer(REACH * width).intersection(_shape(pile, b, relative))
        if shared.area > REACH * CONTACT * width**2:
            x, y = np.array(relative[:2]) / sizes.sum(0)
            side = Side.RIGHT.turned(float(np.arctan2(y, x)))
            yield Join(a, b, Side.TEAR if torn else side, relative)


def _shape(pile: Pile, fragment: int, pose: Pose) -> Any:
    import shapely

    corners = pose.apply(pile.polygon(fragment))
    return shapely.make_valid(shapely.Polygon(corners)) if len(corners) > 2 else shapely.Polygon()


def _boxes_meeting(these: Placed, those: Placed, pile: Pile) -> list[tuple[int, int]]:
    """Pairs whose upright bounding boxes share enough area to be worth an exact test."""
    (first, low_a, high_a), (second, low_b, high_b) = _boxes(these, pile), _boxes(those, pile)
    shared = (np.minimum(high_a[:, None], high_b) - np.maximum(low_a[:, None], low_b)).clip(0).prod(-1)
    smaller = np.minimum(pile.sizes[first].prod(1)[:, None], pile.sizes[second].prod(1))
    # A torn piece may fill only a quarter of its picture.
    rows, columns = np.nonzero(shared > OVERLAP * smaller / 4)
    return list(zip(first[rows].tolist(), second[columns].tolist(), strict=True))


def _boxes(placed: Placed, pile: Pile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    fragments, poses = np.array(list(placed)), np.array(list(placed.values()))
    sizes, turns = pile.sizes[fragments], poses[:, 2:]
    half = (np.abs(np.cos(turns)) * sizes + np.abs(np.sin(turns)) * sizes[:, ::-1]) / 2
    return fragments, poses[:, :2] - half, poses[:, :2] + half
