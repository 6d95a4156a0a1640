"""The pieces that are on no page: unplaced, set aside, or blank."""

from textual.app import ComposeResult

from shredtui import keymap
from shredtui.agenda import Ballot
from shredtui.desk import Desk
from shredtui.screens.listing import ListScreen
from shredtui.widgets.fragment_view import FragmentView
from shredtui.widgets.rows import Row
from shredtui.wording import shortened

ORDER = ("unplaced", "debris", "blank")


class LooseScreen(ListScreen, inherit_bindings=False):
    KEYMAP = keymap.LOOSE
    BINDINGS = keymap.bindings(KEYMAP)
    picture: FragmentView

    def __init__(self, desk: Desk, fragment: int | None = None) -> None:
        super().__init__(desk)
        self.picture = FragmentView(desk)
        self._loose = [] if fragment is None else [fragment]
        self._where: list[str] = []

    def body(self) -> ComposeResult:
        yield self.picture
        yield self.rows

    @property
    def fragments_in_view(self) -> list[int]:
        return self._loose[self.rows.cursor : self.rows.cursor + 1]

    @property
    def subject(self) -> object:
        return self, self.fragments_in_view

    def catch_up(self) -> None:
        """The cursor stays on its piece for as long as that is listed."""
        here, where = self.fragments_in_view, self.desk.whereabouts()
        loose = [fragment for fragment, place in enumerate(where) if place in ORDER]
        self._loose, self._where = (
            sorted(loose, key=lambda f: (ORDER.index(where[f]), self.case.names[f])),
            where,
        )
        if here and here[0] in loose:
            self.rows.cursor = self._loose.index(here[0])

    def show(self) -> None:
        self.rows.show(("On no page", str(len(self._loose))), len(self._loose), self._row)
        fragment = next(iter(self.fragments_in_view), None)
        self.picture.show(fragment)
        if fragment is None:
            self.head("Every piece is on a page.")
        else:
            self.head(f"{self.desk.name(fragment)}: from {shortened(self.case.fragment(fragment).path, 50)}")

    def _row(self, index: int, width: int) -> Row:
        fragment = self._loose[index]
        where = self._where[fragment]
        return shortened(self.case.names[fragment], width - len(where)), where

    def action_inspect(self) -> None:
        for fragment in self.fragments_in_view:
            if candidates := self.case.candidates(fragment):
                self.app.go.inspect(Ballot(candidates[0].join, candidates))
            else:
                self.warn("The engine has no place for this piece. Join it by hand (w).")
