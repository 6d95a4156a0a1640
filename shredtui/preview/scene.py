"""What a picture shows: fragments at poses, in one upright frame."""

from typing import NamedTuple

import numpy as np

from engine.model import UNPLACED, Join, Layout, Pile, Pose
from shredtui.preview.camera import Camera
from shredtui.preview.seam import Seam

Placed = tuple[int, Pose]


class Scene(NamedTuple):
    subject: tuple[Placed, ...] = ()
    surroundings: tuple[Placed, ...] = ()
    """Drawn only where the subject is not."""


def page_scene(layout: Layout, page: int) -> Scene:
    return Scene(tuple((fragment, layout.pose(fragment)) for fragment in layout.members(page).tolist()))


def upright(layout: Layout, join: Join) -> Pose:
    """The turn that shows a the way up that its page has it, or failing that, b's page."""
    if layout.pages[join.a] != UNPLACED:
        return Pose(turn=layout.pose(join.a).turn)
    if layout.pages[join.b] != UNPLACED:
        return Pose(turn=layout.pose(join.b).turn - join.pose.turn)
    return Pose()


def pair_scene(join: Join, frame: Pose) -> Scene:
    """The two fragments alone, with a at `frame`."""
    return Scene(((join.a, frame), (join.b, frame @ join.pose)))


def surrounded(pair: Scene, seam: Seam, layout: Layout, pile: Pile, camera: Camera, *, made: bool) -> Scene:
    """The pair among those of its neighbours that may be in view, so that whole words can be read.

    If the layout has not `made` this join, each fragment brings only the neighbours on its own side.
    """
    (a, at_a), (b, at_b) = pair.subject
    neighbours: list[Placed] = []
    for fragment, at, side in [(a, at_a, 0)] if made else [(a, at_a, -1), (b, at_b, 1)]:
        if layout.pages[fragment] == UNPLACED:
            continue
        members, move = layout.members(layout.pages[fragment]), at @ layout.pose(fragment).inverse()
        centres = move.apply(layout.poses[members, :2])
        reach = (camera.span + np.linalg.norm(pile.sizes[members], axis=1, keepdims=True)) / 2
        near = (np.abs(centres - camera.centre) < reach).all(1)
        own_side = side * (centres - seam.middle) @ seam.normals.mean(0) >= 0
        wanted = members[near & own_side & (members != a) & (members != b)]
        neighbours += [(member, move @ layout.pose(member)) for member in wanted.tolist()]
    return Scene(pair.subject, tuple(neighbours))
