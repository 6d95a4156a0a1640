"""Working a page: reading it, and pointing at any seam, hole or region."""

import math
from collections.abc import Iterator
from functools import partial

from engine.case import DOUBTFUL_BELOW, Question
from engine.model import UNPLACED, Join, Side
from engine.text import counted
from shredtui import keymap
from shredtui.cluster import OpenEdge
from shredtui.places import AtJoin, Compare, Gallery, Page, Slide, point_of
from shredtui.screens.base import CaseScreen
from shredtui.views.page import PageView
from shredtui.widgets.picture import Panels
from shredtui.wording import PLACES, percent
from shredtui.workspace import AppWorkspace


class PageScreen(CaseScreen):
    KEYMAP = keymap.PAGE

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._view = PageView(workspace)
        self._edges: Iterator[OpenEdge] = iter(())  # those that the cursor has yet to visit

    def enter(self, place: Page) -> None:
        self._view.enter(place)
        self._edges = iter(())

    @property
    def place(self) -> Page:
        return self._view.place

    @property
    def view(self) -> PageView:
        return self._view

    @property
    def _question(self) -> Question | None:
        """The seam at the cursor, or the gap."""
        target, cluster = self._view.target, self._view.cluster
        row = cluster.gap_at(target) if isinstance(target, OpenEdge) else target
        return None if row is None else cluster.question(row)

    @property
    def join_in_view(self) -> Join | None:
        return self.case.advice.upright(question.join)[0] if (question := self._question) else None

    @property
    def fragments_in_view(self) -> list[int]:
        return [self._view.fragment]

    @property
    def subject(self) -> object:
        view = self._view
        region = None if view.corner is None else view.selection.key
        return view.cluster, self.join_in_view, view.fragment, region

    def catch_up(self) -> None:
        self._view.catch_up()
        self._edges = iter(())

    def panels(self, width: int, height: int) -> Panels:
        return [self._view.panels(width, height)]

    def show(self) -> None:
        view, name = self._view, self.workspace.words.name
        if view.corner is not None:
            self.head("Move to the opposite corner. Enter locks the region; Esc cancels.")
        elif (join := self.join_in_view) and join.side is Side.GAP:
            said = "Placed by context:" if self.case.audit.answer(join) else "Paper is probably missing:"
            self.head(f"{said} {name(join.a)} ~ {name(join.b)}", self._question)
        elif isinstance(edge := view.target, OpenEdge):
            side = edge.side.turned(view.cluster.placed.pose(edge.fragment).turn)
            does = "tries what you hold" if self.workspace.held else "shows pieces for it"
            self.head(f"Open edge {PLACES[side]} {name(edge.fragment)}", aside=f"Enter {does}")
        elif join := self.join_in_view:
            join = join.seen_from(join.a + join.b - view.fragment)
            side = join.side.turned(view.cluster.placed.pose(join.a).turn)
            self.head(f"On {name(join.b)}, {PLACES[side]} {name(join.a)}", self._question)

    def action_back(self) -> None:
        if self._view.corner is None:
            self.back()
        self._view.corner = None

    def action_read_on(self, step: int) -> None:
        self.workspace.say(self._view.read_on(step))
        self._edges = iter(())

    def action_leaf(self, step: int) -> None:
        self._view.leaf(step)
        self._edges = iter(())

    def action_next_doubt(self) -> None:
        view = self._view
        rows, target = view.cluster.standing()[1].tolist(), view.target
        here = view.cluster.gap_at(target) if isinstance(target, OpenEdge) else target
        if not rows:
            self.workspace.say("No seam on this page is doubtful.")
            return
        row = rows[(rows.index(here) + 1) % len(rows) if here in rows else 0]
        join = view.cluster.question(row).join
        view.point_at(view.cluster.placed.pose(join.a).apply(self.workspace.shapes.landmark(join)))

    def action_next_edge(self) -> None:
        view = self._view
        edge = next(self._edges, None)
        if edge is None:
            self._edges = view.cluster.promising_edges()
            edge = next(self._edges, None)
        if edge is None:
            self.workspace.say("This cluster has no open edge.")
        else:
            view.point_at(view.cluster.placed.pose(edge.fragment).apply(edge.point))

    def action_inspect(self) -> None:
        """From reading size, a seam opens on the very spot that the operator was reading."""
        view = self._view
        if view.corner is not None:
            self._lock_region()
        elif (join := self.join_in_view) and join.side is not Side.GAP and not self.workspace.held:
            seam = self.workspace.shapes.seam(join)
            spot = seam.points[seam.nearest(view.cluster.local(join.a, view.cursor))]
            self.open(AtJoin(join, None if view.shows_everything else point_of(spot)))
        else:
            self.open((Slide if self.workspace.held else Gallery)(*view.edge_at_cursor))

    def action_gallery(self) -> None:
        self.open(Gallery(*self._view.edge_at_cursor))

    def action_compare(self) -> None:
        here, layout, held = self.place, self.case.layout, self.workspace.held
        if not held and not layout.page_count:
            self.workspace.warn("There is no cluster to compare it with.")
            return
        other = (
            held.fragment if held else layout.members((self._view.cluster.page + 1) % layout.page_count)[0]
        )
        self.open(Compare(here, Page(int(other), reading=here.reading, zoom_steps=here.zoom_steps)))

    def _seam(self) -> Question | None:
        if not (question := self._question):
            self.workspace.warn("The cursor is on an open edge, not on a seam.")
        return question

    def action_accept(self) -> None:
        if question := self._seam():
            self.decisions.accept(question.join, question.confidence)

    def action_reject(self) -> None:
        if question := self._seam():
            self.decisions.reject(question.join, question.confidence)

    def action_split(self) -> None:
        if not (question := self._seam()) or not self.decisions.seen():
            return
        split = partial(self.case.split, question.join)
        if parted := self.case.advice.parted_by(question.join).tolist():
            text = f"Split off {counted(len(parted), 'piece')}, marked x? The seam is not rejected."
            self.decisions.confirm(text, split, marked=parted)
        else:  # accepted joins hold the two together, and the refusal says which
            self.decisions.commit(split)

    def action_select(self) -> None:
        self._view.corner = self._view.cursor if self._view.corner is None else None

    def _lock_region(self) -> None:
        chosen = self._view.selection.fragments.tolist()
        if self.decisions.seen() and self.decisions.commit(partial(self.case.lock, chosen)):
            self._view.corner = None

    def action_accept_page(self) -> None:
        if not self._is_page():
            return
        cluster = self._view.cluster
        joins = cluster.joins[~self.case.audit.accepted_rows(cluster.joins)]
        if not (count := len(joins)):
            self.workspace.say("Every join on this page is accepted already.")
            return
        unsure = int((joins["confidence"] < DOUBTFUL_BELOW).sum())
        doubt = f"{unsure} of them doubtful, the weakest {percent(joins['confidence'].min())} likely"
        question = f"Accept {counted(count, 'join')} at once, {doubt if unsure else 'none of them doubtful'}?"
        self.decisions.confirm(question, partial(self.case.accept_page, cluster.page))

    def action_turn_page(self) -> None:
        """Cut paper is mostly upside down, if anything. Torn paper can as well lie on its side."""
        turn = math.pi / 2 if self.workspace.is_torn(self._view.fragment) else math.pi
        if self._is_page():
            self.decisions.commit(partial(self.case.turn_page, self._view.cluster.page, turn))

    def _is_page(self) -> bool:
        if self._view.cluster.page == UNPLACED:
            self.workspace.warn("This piece is on no page.")
            return False
        return self.decisions.seen()
