"""Pieces and whole clusters for one place on a page, each drawn where it would lie."""

import math
from itertools import filterfalse

import numpy as np

from engine.case import Filter, Offer, Status
from engine.model import UNPLACED, Join
from engine.text import counted
from shredtui import keymap
from shredtui.cluster import OpenEdge
from shredtui.dialogs.asking import Picker
from shredtui.offers import Offers, filter_choices
from shredtui.places import Gallery, Page, Slide, point_of
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import NOTHING, Placed
from shredtui.screens.base import CaseScreen
from shredtui.views.edge import EdgeView
from shredtui.views.tiles import Tiles
from shredtui.views.view import inside
from shredtui.widgets.picture import Panels
from shredtui.wording import percent
from shredtui.workspace import AppWorkspace, InHand

MOST_TILES = 18
SAME_PLACE = 20  # pixels from a stretch of edge that was passed over
# The fewest columns and rows that hold a word across the seam, and three lines along an upright one.
UPRIGHT_TILE, LEVEL_TILE = (26, 26), (38, 10)


class GalleryScreen(CaseScreen):
    KEYMAP = keymap.GALLERY
    _offers: Offers

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._view, self._tiles, self._only = EdgeView(workspace), Tiles(), Filter()
        self._growing = self._enlarged = False
        self._passed: list[tuple[int, int, np.ndarray]] = []

    def enter(self, place: Gallery) -> None:
        self._growing, self._enlarged, self._passed = place.growing, False, []
        self._view.turn = 0.0
        self._view.enter(place.fragment, place.side, np.array(place.point))
        self._list(place.selected)
        self._stand_up()

    def _stand_up(self) -> None:
        """An unplaced piece has no way up of its own, so it takes that of the pages offered for it."""
        layout = self.case.layout
        if self._view.cluster.page == UNPLACED and not self.workspace.is_torn(self._view.edge.fragment):
            joins = [offer.join for offer in self._offers.listed if layout.pages[offer.join.b] != UNPLACED]
            agreement = sum(math.cos(layout.pose(join.b).turn - join.pose.turn) for join in joins)
            self._view.turn = math.pi if agreement < 0 else 0.0

    def _list(self, selected: int = 0) -> None:
        fragment, side, point, _ = self._view.edge
        self._offers = Offers(self.case, fragment, side, point_of(point), self._only)
        self._go_to(selected)
        self.caught_up()

    def _go_to(self, index: int) -> None:
        self._offers.fetch(index + self._tiles.screenful + 1 if index >= self._tiles.screenful else 0)
        self._tiles.cursor = max(min(index, len(self._offers.listed) - 1), 0)

    @property
    def place(self) -> Gallery:
        edge = self._view.edge
        return Gallery(edge.fragment, edge.side, point_of(edge.point), self._growing, self._tiles.cursor)

    @property
    def view(self) -> EdgeView:
        return self._view

    @property
    def _offer(self) -> Offer | None:
        return self._offers.listed[self._tiles.cursor] if self._offers.listed else None

    @property
    def subject(self) -> object:
        """The screenful: an operator who moves to a picture on it and accepts has seen that picture."""
        return self._offers, self._tiles.cursor if self._enlarged else self._tiles.first

    @property
    def join_in_view(self) -> Join | None:
        return self._offer.join if self._offer else None

    @property
    def fragments_in_view(self) -> list[int]:
        return super().fragments_in_view or [self._view.edge.fragment]

    def catch_up(self) -> None:
        self._view.catch_up()
        self._list(self._tiles.cursor)

    def show(self) -> None:
        offers, offer = self._offers, self._offer
        title = f"{'Growing: what' if self._growing else 'What'} goes {self._view.place_name}?"
        if not offer:
            self.head(title, aside="nothing fits")
            return
        count = f"{self._tiles.cursor + 1} of {len(offers.listed)}{'' if offers.complete else '+'}"
        name = self.workspace.words.name(offer.join.b)
        self.head(title, aside=f"{count}: {name}, {percent(offer.confidence)} likely")

    def advice(self, status: Status) -> str:
        filters = ", ".join(choice.title for choice in filter_choices(self.case) if choice.is_on(self._only))
        return f"Only: {filters}" if filters else super().advice(status)

    def panels(self, width: int, height: int) -> Panels:
        view, tiles = self._view, self._tiles
        tiles.arrange(width, height, UPRIGHT_TILE if view.stretch.upright else LEVEL_TILE, MOST_TILES)
        view.size = inside(width // tiles.columns, height // tiles.rows)
        if not self._offer:
            return [[view.panel(None, NOTHING, 0, (width, height), [])]]
        if self._enlarged:
            return [[self._tile(tiles.cursor, width, height)]]
        return tiles.panels(width, height, len(self._offers.listed), self._tile)

    def _tile(self, index: int, width: int, height: int) -> Panel:
        offer, view = self._offers.listed[index], self._view
        join = offer.join
        brought = Placed(offer.members, offer.poses).carried(join.b, view.pose(join.a) @ join.pose)
        captions = [
            Caption(f"{index + 1}"),
            Caption(percent(offer.confidence), right=True),
            Caption(self._origin(offer), bottom=True),
            Caption(
                "there now" if offer.made else f"lifts {offer.lifts}" if offer.lifts else "",
                bottom=True,
                right=True,
            ),
        ]
        selected = index == self._tiles.cursor and not self._enlarged
        return view.panel(join, brought, offer.lifts, (width, height), captions, selected=selected)

    def _origin(self, offer: Offer) -> str:
        """A piece that would be taken off a page is seldom right, so the operator is told."""
        if offer.alone:
            return f"off {self.workspace.words.whereabouts(offer.join.b)}"
        return counted(len(offer.members), "piece") if len(offer.members) > 1 else ""

    def action_move(self, across: int, down: int) -> None:
        self._go_to(self._tiles.cursor + across + down * (1 if self._enlarged else self._tiles.columns))

    def action_leap(self, screenfuls: int) -> None:
        self._go_to(self._tiles.first + screenfuls * self._tiles.screenful)

    def action_select(self, index: int) -> None:
        self._go_to(index)

    def action_enlarge(self) -> None:
        self._enlarged = not self._enlarged

    def action_filter(self) -> None:
        def chosen(only: Filter) -> None:
            self._only = only
            self._list()

        options = [
            ((c.title, "on" if c.is_on(self._only) else ""), c.toggled(self._only))
            for c in filter_choices(self.case)
        ]
        self.ask(Picker("Show only pieces", [*options, (("any", ""), Filter())]), chosen)

    def action_grow(self) -> None:
        self._growing = not self._growing
        self.workspace.say(f"After an accept: {'on to the next edge' if self._growing else 'back'}")

    def action_pick_up(self) -> None:
        if offer := self._offer:
            edge = self._view.edge
            self.workspace.held = InHand(offer.join.b, offer.alone)
            self.open(Slide(edge.fragment, edge.side, point_of(edge.point), offer.join))

    def action_accept(self) -> None:
        if offer := self._offer:
            then = self._next_edge if self._growing else self.back
            self.decisions.accept(offer.join, offer.confidence, then, alone=offer.alone)

    def action_reject(self) -> None:
        if offer := self._offer:
            self.decisions.reject(offer.join, offer.confidence)

    def action_skip(self) -> None:
        edge = self._view.edge
        self._passed.append((edge.fragment, edge.side, edge.stretch.points))
        self._next_edge()

    def _was_passed(self, edge: OpenEdge) -> bool:
        return any(
            (fragment, side) == edge[:2] and np.linalg.norm(points - edge.point, axis=1).min() < SAME_PLACE
            for fragment, side, points in self._passed
        )

    def _next_edge(self) -> None:
        """Go on to the cluster's most promising open edge that has not been passed over."""
        here = self._view.edge
        self._view.catch_up()
        cluster = self._view.cluster
        edges = filterfalse(self._was_passed, cluster.promising_edges())
        if edge := next(cluster.plausible(edges) if self._growing else edges, None):
            self._view.enter(*edge[:3])
            self._enlarged = False
            self._list()
            return
        said = f"{self.workspace.message[0]}. " if self.workspace.message else ""
        left = "has a plausible piece" if self._growing else "is left"
        self.workspace.say(f"{said}No other open edge of this cluster {left}.")
        self.open(Page(here.fragment, point_of(here.point)), instead=True)
