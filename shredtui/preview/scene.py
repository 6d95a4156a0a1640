"""What a picture shows: fragments at poses, in one upright frame."""

from typing import NamedTuple

import numpy as np

from engine.model import UNPLACED, Join, Layout, Pile, Pose
from shredtui.preview.seam import Seam

Placed = tuple[int, Pose]


class Scene(NamedTuple):
    subject: tuple[Placed, ...] = ()
    surroundings: tuple[Placed, ...] = ()
    """Drawn only where the subject is not."""

    def corners(self, pile: Pile) -> np.ndarray:
        """(n, 2): the subject's outlines, end to end."""
        return np.concatenate([pose.apply(pile.polygon(fragment)) for fragment, pose in self.subject])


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


def surrounded(pair: Scene, seam: Seam, layout: Layout, *, made: bool) -> Scene:
    """The pair among its neighbours, so that whole words can be read across the seam.

    If the layout has not `made` this join, each fragment brings only the neighbours on its own side.
    """
    (a, at_a), (b, at_b) = pair.subject
    if made:
        neighbours = _page_around(layout, a, at_a)
    else:
        middle, across = seam.middle, seam.normals.mean(0)
        neighbours = [
            (neighbour, pose)
            for fragment, at, side in ((a, at_a, -1), (b, at_b, 1))
            for neighbour, pose in _page_around(layout, fragment, at)
            if side * ((pose.x - middle[0]) * across[0] + (pose.y - middle[1]) * across[1]) > 0
        ]
    return Scene(pair.subject, tuple(placed for placed in neighbours if placed[0] not in (a, b)))


def _page_around(layout: Layout, fragment: int, at: Pose) -> list[Placed]:
    """The fragment's whole page, moved so that the fragment lies `at`."""
    page = int(layout.pages[fragment])
    if page == UNPLACED:
        return []
    move = at @ layout.pose(fragment).inverse()
    return [(member, move @ pose) for member, pose in page_scene(layout, page).subject]
