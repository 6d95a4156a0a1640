"""The pieces that are on no page, as pictures: unplaced, set aside, or blank."""

import numpy as np

from engine.model import UNPLACED, Pose
from shredtui import keymap
from shredtui.names import shortened
from shredtui.places import Loose, Page
from shredtui.preview.camera import CELL
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed
from shredtui.screens.base import CaseScreen
from shredtui.views.tiles import Tiles, thumbnail
from shredtui.views.view import inside
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace

MOST_TILES = 36
SHRED_TILE, SQUARE_TILE = (13, 20), (26, 10)
SLENDER = 2  # height over width


class LooseScreen(CaseScreen):
    KEYMAP = keymap.LOOSE

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._tiles, self._loose = Tiles(), list[int]()
        self._usual_size = np.median(self.case.pile.sizes, axis=0)

    def enter(self, place: Loose) -> None:
        """Most writing comes first, and debris last. The cursor stays on its piece while that is listed."""
        case = self.case
        loose = set(np.flatnonzero(case.layout.pages == UNPLACED).tolist()) - case.retired
        aside, ink = case.aside, case.recorder.working.traits["edge_ink"].sum((1, 2), dtype=int)
        self._loose = sorted(loose, key=lambda f: (f in aside, case.pile.blank[f], -ink[f], case.names[f]))
        if place.fragment is not None and place.fragment in loose:
            self._tiles.cursor = self._loose.index(place.fragment)
        self._tiles.move(0, 0, len(self._loose))

    @property
    def place(self) -> Loose:
        return Loose(*self.fragments_in_view)

    @property
    def fragments_in_view(self) -> list[int]:
        return self._loose[self._tiles.cursor : self._tiles.cursor + 1]

    def catch_up(self) -> None:
        self.enter(self.place)

    def show(self) -> None:
        if not self._loose:
            self.head("Every piece is on a page.")
        for fragment in self.fragments_in_view:
            origin = shortened(self.case.fragment(fragment).path, 34)
            count = f"{self._tiles.cursor + 1:,} of {len(self._loose):,} on no page"
            self.head(f"{self.workspace.words.name(fragment)}: from {origin}", aside=count)

    def panels(self, width: int, height: int) -> Panels:
        if not self._loose:
            return []
        across, down = self._usual_size
        smallest = SHRED_TILE if down > SLENDER * across else SQUARE_TILE
        self._tiles.arrange(width, height, smallest, MOST_TILES, len(self._loose))
        return self._tiles.panels(width, height, len(self._loose), self._tile)

    def _tile(self, index: int, width: int, height: int) -> Panel:
        fragment = self._loose[index]
        name = self.workspace.words.name(fragment, width - 4)
        captions = [Caption(name), Caption(self.workspace.words.whereabouts(fragment), bottom=True)]
        placed, selected = Placed.of({fragment: Pose()}), index == self._tiles.cursor
        usual = max(self._usual_size / (CELL * inside(width, height)))  # a scrap is not blown up beyond it
        return thumbnail(self.workspace, placed, (width, height), captions, usual, selected=selected)

    def action_move(self, across: int, down: int) -> None:
        self._tiles.move(across, down, len(self._loose))

    def action_leap(self, screenfuls: int) -> None:
        self.action_move(screenfuls * self._tiles.screenful, 0)

    def action_enlarge(self) -> None:
        for fragment in self.fragments_in_view:
            self.open(Page(fragment, reading=True))

    def action_inspect(self) -> None:
        for fragment in self.fragments_in_view:
            self.going.best_edge(fragment, growing=False)
