"""Moving between screens. The queue is always at the bottom of the stack, so Escape leads back to it."""

import numpy as np
from textual.app import App

from engine.model import UNPLACED, Join
from shredtui.agenda import Ballot
from shredtui.desk import Desk
from shredtui.screens.adjust import AdjustScreen
from shredtui.screens.base import CaseScreen
from shredtui.screens.history import HistoryScreen
from shredtui.screens.join import JoinScreen
from shredtui.screens.loose import LooseScreen
from shredtui.screens.page import PageScreen
from shredtui.screens.review import ReviewScreen


class Navigator:
    def __init__(self, app: App[None], desk: Desk) -> None:
        self._app, self._desk = app, desk

    def start(self) -> None:
        self._app.push_screen(ReviewScreen(self._desk))

    def inspect(self, ballot: Ballot, spot: np.ndarray | None = None) -> None:
        """Look at a join outside the queue, at `spot` in its first fragment's frame."""
        screen = JoinScreen(self._desk, ballot)
        screen.picture.focus_point = spot
        self._app.push_screen(screen)

    def adjust(self, fragment: int, join: Join | None) -> None:
        self._app.push_screen(AdjustScreen(self._desk, fragment, self._desk.landmark(fragment, join)))

    def find(self, fragment: int, join: Join | None = None) -> None:
        """Show a fragment on its page, at the seam of `join`, or else among the loose pieces."""
        desk = self._desk
        if desk.case.layout.pages[fragment] == UNPLACED:
            self._go(LooseScreen(desk, fragment))
        else:
            self._go(PageScreen(desk, fragment, desk.landmark(fragment, join)))

    def page(self, join: Join | None) -> None:
        """Show the page of a join, or else the first. Like the two below, it leads back from there."""
        pages = self._desk.case.layout.pages
        if isinstance(self._app.screen, PageScreen):
            self._go(None)
        elif placed := [fragment for fragment in (join[:2] if join else ()) if pages[fragment] != UNPLACED]:
            self.find(placed[0], join)
        else:
            self.find(int((pages == 0).argmax()))

    def loose(self) -> None:
        self._go(None if isinstance(self._app.screen, LooseScreen) else LooseScreen(self._desk))

    def history(self) -> None:
        self._go(None if isinstance(self._app.screen, HistoryScreen) else HistoryScreen(self._desk))

    def _go(self, screen: CaseScreen | None) -> None:
        while not isinstance(self._app.screen, ReviewScreen):
            self._app.pop_screen()
        if screen:
            self._app.push_screen(screen)
