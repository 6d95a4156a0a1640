"""Every page and cluster as a thumbnail, with its size and doubt."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from engine import reading
from engine.case import Document, Status
from engine.model import Layout
from engine.model.packing import OnDemand
from engine.text import counted
from shredtui import keymap
from shredtui.commands.seeing import after
from shredtui.dialogs.asking import Prompt
from shredtui.places import Compare, Overview, Page
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed
from shredtui.screens.base import CaseScreen
from shredtui.views.tiles import Tiles, thumbnail
from shredtui.widgets.picture import Panels
from shredtui.wording import errors_in
from shredtui.workspace import AppWorkspace

SMALLEST_TILE = 26, 18
MOST_TILES = 24
ORDERS = {"size": "", "doubt": "most doubtful first", "document": "by document"}  # with what the heading says
FIRST_WORDS, WELL_READ = 12, 0.6  # below this confidence, most of what Tesseract reads is dirt


class OverviewScreen(CaseScreen):
    KEYMAP = keymap.OVERVIEW

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._tiles, self._hide_done, self._order = Tiles(), False, "size"
        self._pages: list[int] = []
        self._middles: Sequence[int] = []  # a fragment from each of those pages
        self._proposed: list[Document] = []
        self._doubts = np.zeros(0)
        self._compared: int | None = None
        self._openings: dict[int, str] = {}

    def enter(self, place: Overview) -> None:
        self._hide_done, self._order, self._compared = place.hide_done, place.order, None
        self._list(place.fragment)

    def _list(self, fragment: int | None) -> None:
        """By size, doubt or document. The cursor goes to the fragment's page, if that is listed."""
        case, layout = self.case, self.case.layout
        self._doubts, self._openings = case.remaining.by_page, {}
        ranks = self._doubts if self._order == "doubt" else np.bincount(layout.pages[layout.pages >= 0])
        ordered = np.argsort(-ranks, kind="stable").tolist()
        self._proposed = []
        if self._order == "document":
            self._proposed = reading.proposed_documents(case)
            documents = *case.documents, *self._proposed
            ordered = list(dict.fromkeys([*(page for each in documents for page in each.pages), *ordered]))
        self._pages = [page for page in ordered if not (self._hide_done and case.page_done(page))]
        self._middles = OnDemand(partial(self._middle_of, layout, self._pages), len(self._pages))
        if fragment is not None and layout.pages[fragment] in self._pages:
            self._tiles.cursor = self._pages.index(layout.pages[fragment])
        self._tiles.move(0, 0, len(self._pages))

    @staticmethod
    def _middle_of(layout: Layout, pages: list[int], index: int) -> int:
        members = layout.members(pages[index])
        centres = layout.poses[members, :2]
        return int(members[np.linalg.norm(centres - centres.mean(0), axis=1).argmin()])

    @property
    def place(self) -> Overview:
        return Overview(next(iter(self.fragments_in_view), None), self._hide_done, self._order)

    @property
    def fragments_in_view(self) -> list[int]:
        return list(self._middles[self._tiles.cursor : self._tiles.cursor + 1])

    def catch_up(self) -> None:
        self._list(self.place.fragment)

    def show(self) -> None:
        hidden = self.case.layout.page_count - len(self._pages)
        aside = ", ".join(filter(None, [ORDERS[self._order], f"{hidden} done and hidden" * self._hide_done]))
        if not self._pages:
            self.head("No page is left to show." if hidden else "No two pieces are joined yet.", aside=aside)
            return
        page = self._pages[self._tiles.cursor]
        place = f"{self._tiles.cursor + 1} of {len(self._pages)}"
        self.head(f"{self.workspace.words.page(page)} ({place})", aside=aside)

    def advice(self, status: Status) -> str:
        if not self._pages:
            return ""
        filed = self.workspace.words.filing(page := self._pages[self._tiles.cursor], self._proposed)
        return f"In {filed}" if filed else super().advice(status) or self._opening(page)

    def panels(self, width: int, height: int) -> Panels:
        self._tiles.arrange(width, height, SMALLEST_TILE, MOST_TILES, len(self._pages))
        return self._tiles.panels(width, height, len(self._pages), self._tile)

    def _tile(self, index: int, width: int, height: int) -> Panel:
        page, placed = self._pages[index], Placed.cluster(self.case.layout, self._middles[index])
        state = "compare" if self._middles[index] == self._compared else "done" * self.case.page_done(page)
        captions = [
            Caption(f"{self.workspace.words.page(page)} {self._opening(page)}".rstrip()),
            Caption(state, right=True),
            Caption(counted(len(placed), "piece"), bottom=True),
            Caption(errors_in(self._doubts[page]), bottom=True, right=True),
        ]
        selected, closest = index == self._tiles.cursor, self.workspace.reading_scale(self._middles[index])
        return thumbnail(self.workspace, placed, (width, height), captions, closest, selected=selected)

    def _opening(self, page: int) -> str:
        """Its first words, if a person or the machine has read it."""
        if page not in self._openings:
            typed = [word for each in self.case.transcripts(page) for word in each.text.split()]
            read = (w.text for w in reading.page_words(self.case, page) if w.confidence >= WELL_READ)
            words = " ".join(islice(typed or read, FIRST_WORDS))
            self._openings[page] = words and f'"{words}"'
        return self._openings[page]

    def action_move(self, across: int, down: int) -> None:
        self._tiles.move(across, down, len(self._pages))

    def action_leap(self, screenfuls: int) -> None:
        self.action_move(screenfuls * self._tiles.screenful, 0)

    def action_inspect(self) -> None:
        for fragment in self.fragments_in_view:
            self.open(Page(fragment))

    def action_name(self) -> None:
        if self._pages:
            page = self._pages[self._tiles.cursor]
            title, name = f"A name for page {self.case.page_numbers[page]}", self.case.page_name(page)
            self.decisions.ask(Prompt(title, name, optional=True), partial(self.case.name_page, page))

    def action_done(self) -> None:
        if self._pages and self.decisions.seen():
            page = self._pages[self._tiles.cursor]
            self.decisions.commit(partial(self.case.mark_done, page, not self.case.page_done(page)))

    def action_hide_done(self) -> None:
        self._hide_done = not self._hide_done
        self.catch_up()

    def action_order(self) -> None:
        self._order = after(self._order, list(ORDERS))
        self._tiles.cursor = 0
        self._list(None)

    def action_go_to(self) -> None:
        layout = self.case.layout

        def go(typed: str) -> None:
            if not typed.strip().isdecimal() or len(typed) >= 10:
                self.workspace.warn("A page goes by its number.")
                return
            page = self.case.page_numbered(int(typed))
            self._hide_done = self._hide_done and page in self._pages
            self._list(int(layout.members(page)[0]))

        if layout.page_count:
            self.ask(Prompt("Go to page"), go)

    def action_compare(self) -> None:
        for fragment in self.fragments_in_view:
            if self._compared is None:
                self._compared = fragment
                self.workspace.say("Now press C on the other.")
            elif self._compared == fragment:
                self._compared = None
            else:
                self.open(Compare(Page(self._compared), Page(fragment)))
