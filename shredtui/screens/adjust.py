"""Nudging or turning one piece on its page. The whole move becomes one decision."""

import math
from functools import partial

import numpy as np

from engine.model import Pose
from engine.model.pose import wrap
from shredtui import keymap
from shredtui.desk import Desk
from shredtui.screens.base import CaseScreen
from shredtui.sheet import Sheet
from shredtui.widgets.page_view import PageView


class AdjustScreen(CaseScreen, inherit_bindings=False):
    KEYMAP = keymap.ADJUST
    BINDINGS = keymap.bindings(KEYMAP)
    picture: PageView

    def __init__(self, desk: Desk, fragment: int, point: np.ndarray) -> None:
        """The view opens at reading size on `point`, in the fragment's frame."""
        super().__init__(desk)
        layout = desk.case.layout
        self._fragment, self._start, self._move = fragment, layout.pose(fragment), Pose()
        self.picture = PageView(
            desk, Sheet(desk, layout, int(layout.pages[fragment])), self._start.apply(point)
        )
        self.picture.toggle_reading()

    def show(self) -> None:
        x, y, turn = self._move
        self.picture.moved = self._fragment, Pose(*np.add(self._start, self._move).tolist())
        self.picture.redraw()
        name = self.desk.name(self._fragment)
        self.head(f"Moving {name}: {x:+.0f} across, {y:+.0f} down, {math.degrees(turn):+.1f} degrees")

    def action_nudge(self, across: int, down: int) -> None:
        self._move = self._move._replace(x=self._move.x + across, y=self._move.y + down)
        self.update()

    def action_turn(self, degrees: float) -> None:
        self._move = self._move._replace(turn=round(wrap(self._move.turn + math.radians(degrees)), 9))
        self.update()

    def action_keep(self) -> None:
        if np.allclose(self._move, 0) or self.decide(partial(self.case.nudge, self._fragment, *self._move)):
            self.action_back()
