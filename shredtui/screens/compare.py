"""Two clusters side by side, each with its own cursor."""

import math

import numpy as np

from engine.model import Join, Pose, Side
from shredtui import keymap
from shredtui.cluster import OpenEdge
from shredtui.places import Compare, Slide
from shredtui.screens.base import CaseScreen
from shredtui.views.page import PageView
from shredtui.views.view import inside, shares
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace, InHand


class CompareScreen(CaseScreen):
    KEYMAP = keymap.COMPARE

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._views, self._active = (PageView(workspace), PageView(workspace)), 1

    def enter(self, place: Compare) -> None:
        self._views[0].enter(place.left)
        self._views[1].enter(place.right)

    @property
    def place(self) -> Compare:
        return Compare(self._views[0].place, self._views[1].place)

    @property
    def view(self) -> PageView:
        return self._views[self._active]

    @property
    def fragments_in_view(self) -> list[int]:
        return [self.view.fragment]

    def catch_up(self) -> None:
        for view in self._views:
            view.catch_up()

    def show(self) -> None:
        self.head("Enter lays the right one beside the left. Cursors on open edges will meet.")

    def panels(self, width: int, height: int) -> Panels:
        """Both have the scale of the active one, or of the larger while they are shown whole."""
        sides = list(zip(self._views, shares(width, 2), strict=True))
        for view, share in sides:
            view.size, view.imposed_scale = inside(share, height), None
            view.reading, view.zoom_steps = self.view.reading, self.view.zoom_steps
        scale = self.view.scale if self.view.reading else max(view.scale for view in self._views)
        for view in self._views:
            view.imposed_scale = scale
        return [[p for view, share in sides for p in view.panels(share, height, selected=view is self.view)]]

    def action_switch(self) -> None:
        self._active = 1 - self._active

    def action_join(self) -> None:
        """The right-hand cluster is picked up, and laid on the light table.

        Two cursors on open edges meet face to face. Otherwise it goes to the right, with the cursors level.
        """
        (a, side, point), (b, other_side, other_point) = (view.edge_at_cursor for view in self._views)
        meeting = all(isinstance(view.target, OpenEdge) for view in self._views)
        if meeting and self.workspace.is_torn(a):
            outlines = (
                (self.workspace.shapes.outline(a), point),
                (self.workspace.shapes.outline(b), other_point),
            )
            (x, y), (other_x, other_y) = (line.normals[line.nearest(np.array(p))] for line, p in outlines)
            turn = math.atan2(y, x) - math.atan2(other_y, other_x) + math.pi
            pose = Pose(*point) @ Pose(turn=turn) @ Pose(*other_point).inverse()
        elif meeting and (side - other_side) % 2 == 0:
            turn = (side - other_side) * math.pi / 2 + math.pi
            pose = Pose(*point) @ Pose(turn=turn) @ Pose(*other_point).inverse()
        else:
            pose, side = self._laid_over(a, b), Side.GAP
        self.workspace.held = InHand(b, alone=False)
        snapping = not (meeting and self.workspace.is_torn(a))
        self.open(Slide(*self._views[0].edge_at_cursor, Join(a, b, side, pose), snapping), instead=True)

    def _laid_over(self, a: int, b: int) -> Pose:
        """Of b from a, with both clusters as they are shown, and the cursors on top of each other."""
        left, right = self._views
        shift = Pose(*(left.cursor - right.cursor))
        pose = left.cluster.placed.pose(a).inverse() @ shift @ right.cluster.placed.pose(b)
        if self.workspace.is_torn(a):
            return pose
        return pose._replace(turn=math.pi * round(pose.turn / math.pi))  # shreds lie parallel
