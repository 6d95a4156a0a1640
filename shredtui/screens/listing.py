"""A screen with a list beside a picture of whatever its cursor is on."""

from shredtui.desk import Desk
from shredtui.screens.acting import ActingScreen
from shredtui.widgets.rows import Rows


class ListScreen(ActingScreen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.rows = Rows(id="list")

    def action_move(self, step: int) -> None:
        self.rows.move_to(self.rows.cursor + step)
        self.update()

    def action_leap(self, screenfuls: int) -> None:
        self.action_move(screenfuls * self.rows.screenful)
