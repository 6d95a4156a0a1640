"""Reading a page, and going straight to any seam that looks wrong."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.case import Entry, Question
from engine.model import UNPLACED, Join, Side
from shredtui import keymap
from shredtui.agenda import Ballot
from shredtui.desk import Desk
from shredtui.screens.acting import ActingScreen
from shredtui.sheet import Sheet
from shredtui.widgets.page_view import PageView


class PageScreen(ActingScreen, inherit_bindings=False):
    KEYMAP = keymap.PAGE
    BINDINGS = keymap.bindings(KEYMAP)
    picture: PageView

    def __init__(self, desk: Desk, fragment: int, point: np.ndarray) -> None:
        """The cursor starts at `point` in the frame of a placed `fragment`."""
        super().__init__(desk)
        layout = desk.case.layout
        sheet = Sheet(desk, layout, int(layout.pages[fragment]))
        self.picture = PageView(desk, sheet, layout.pose(fragment).apply(point))

    @property
    def _question(self) -> Question | None:
        sheet = self.picture.sheet
        row = sheet.row_near(self.picture.cursor)
        return None if row is None else sheet.question(row)

    @property
    def join_in_view(self) -> Join | None:
        return self.case.upright(question.join)[0] if (question := self._question) else None

    @property
    def fragments_in_view(self) -> list[int]:
        return [self.picture.sheet.fragment_at(self.picture.cursor)]

    @property
    def subject(self) -> object:
        return self.picture.sheet, self.join_in_view, self.fragments_in_view

    def catch_up(self) -> None:
        """Stay on the page that has most of this one's fragments, with the cursor on the same spot of it."""
        view, layout = self.picture, self.case.layout
        old = view.sheet
        if old.layout is layout:
            old.take_stock()
            return
        if not layout.page_count:
            self.action_back()
            return
        pages = layout.pages[old.members]
        page = int(np.bincount(pages[pages != UNPLACED], minlength=1).argmax())
        view.sheet = Sheet(self.desk, layout, page)
        moves = [layout.pose(f) @ old.layout.pose(f).inverse() for f in old.members[pages == page].tolist()]
        if moves:
            spots = np.array([move.apply(view.cursor) for move in moves])
            view.shift(np.median(spots, axis=0) - view.cursor)
        else:
            view.point_at(view.sheet.bounds.mean(0))

    def show(self) -> None:
        self.picture.redraw()
        join, here = self.join_in_view, self.desk.name(self.fragments_in_view[0])
        self.head(f"On {here}. Seam: {self.desk.describe(join)}" if join else f"On {here}", self._question)

    def action_move(self, across: int, down: int) -> None:
        self.picture.move(across, down)
        self.update()

    def action_read(self) -> None:
        self.picture.toggle_reading()
        self.update()

    def action_leaf(self, step: int) -> None:
        view, layout = self.picture, self.picture.sheet.layout
        view.sheet = Sheet(self.desk, layout, (view.sheet.page + step) % layout.page_count)
        view.point_at(view.sheet.bounds.mean(0))
        self.update()

    def action_next_doubt(self) -> None:
        view = self.picture
        rows, here = view.sheet.doubtful.tolist(), view.sheet.row_near(view.cursor)
        if not rows:
            self.say("No seam on this page is doubtful.")
            return
        join = view.sheet.question(rows[(rows.index(here) + 1) % len(rows) if here in rows else 0]).join
        view.point_at(view.sheet.layout.pose(join.a).apply(self.desk.landmark(join.a, join)))
        self.update()

    def action_inspect(self) -> None:
        """From reading size, open on the very spot that the operator was reading."""
        view = self.picture
        if join := self.join_in_view:
            seam = self.desk.seam(join)
            spot = seam.points[seam.nearest(view.sheet.layout.pose(join.a).inverse().apply(view.cursor))]
            self.app.go.inspect(Ballot.on(join, self.case), None if view.shows_whole_page else spot)

    def action_accept(self) -> None:
        self._answer(self.case.accept)

    def action_reject(self) -> None:
        self._answer(self.case.reject)

    def _answer(self, give: Callable[[Join, float], Entry]) -> None:
        if (question := self._question) and self.seen():
            self.commit(partial(give, question.join, question.confidence))

    def action_accept_page(self) -> None:
        self._on_whole_page(self.case.accept_page)

    def action_turn_page(self) -> None:
        """Cut paper can only be upside down. Torn paper can lie on its side too."""
        turn = math.pi / 2 if Side.TEAR in self.case.sides else math.pi
        self._on_whole_page(partial(self.case.turn_page, turn=turn))

    def _on_whole_page(self, decide: Callable[[int], Entry]) -> None:
        sheet = self.picture.sheet
        if self.case.stale or sheet.layout is not self.case.layout:
            self.warn("Not done: the page is being reassembled. Look at it again first.")
        elif self.seen():
            self.commit(partial(decide, sheet.page))
