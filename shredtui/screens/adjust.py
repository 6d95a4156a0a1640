"""Nudging or turning one piece on its page. The whole move becomes one decision."""

import math
from functools import partial

import numpy as np

from engine.model import Pose
from engine.model.pose import wrap
from shredtui import keymap
from shredtui.places import Adjust, Page
from shredtui.preview.panel import Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.screens.base import CaseScreen
from shredtui.views.page import PageView
from shredtui.views.view import inside
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace


class AdjustScreen(CaseScreen):
    KEYMAP = keymap.ADJUST
    _place: Adjust

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._view, self._move = PageView(workspace), Pose()

    def enter(self, place: Adjust) -> None:
        self._place, self._move = place, Pose()
        self._view.enter(Page(place.fragment, place.point, reading=True))

    @property
    def place(self) -> Adjust:
        return self._place

    @property
    def view(self) -> PageView:
        return self._view

    def show(self) -> None:
        x, y, turn = self._move
        name = self.workspace.words.name(self._place.fragment)
        self.head(f"Moving {name}: {x:+.0f} across, {y:+.0f} down, {math.degrees(turn):+.1f} degrees")

    def panels(self, width: int, height: int) -> Panels:
        view, fragment = self._view, self._place.fragment
        view.size, placed = inside(width, height), view.cluster.placed
        moved = Placed.of({fragment: Pose(*np.add(placed.pose(fragment), self._move).tolist())})
        return [[Panel(Scene(moved, placed.without([fragment])), view.camera())]]

    def action_nudge(self, across: int, down: int) -> None:
        self._move = self._move._replace(x=self._move.x + across, y=self._move.y + down)

    def action_turn(self, degrees: float) -> None:
        self._move = self._move._replace(turn=round(wrap(self._move.turn + math.radians(degrees)), 9))

    def action_keep(self) -> None:
        if np.allclose(self._move, 0):
            self.back()
        else:
            self.decisions.commit(partial(self.case.nudge, self._place.fragment, *self._move), self.back)
