"""One join up close, with the other candidates for its place."""

from functools import partial

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from engine.case import Entry, Exchange, Status
from engine.model import Join, Side
from shredtui import keymap
from shredtui.places import AtJoin, Gallery, Place, point_of
from shredtui.questions import Contest
from shredtui.screens.base import CaseScreen
from shredtui.views.pair import PairView
from shredtui.views.readings import ReadingsView
from shredtui.views.view import shares
from shredtui.widgets.picture import Panels
from shredtui.widgets.rows import Row, RowList
from shredtui.wording import percent
from shredtui.workspace import AppWorkspace

SIDE_BY_SIDE = 3  # rivals; a fourth would leave each too narrow for a word
ROOM_FOR_RIVALS = 88, 28  # columns and rows of the picture, on a terminal of 120x32
RIVALS_SHARE = 0.38  # of its height
TWO_READINGS = "The seams cannot tell. > shows where the pages differ; pick 1 or 2, then a."


class JoinScreen(CaseScreen):
    KEYMAP = keymap.JOIN

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.rivals: Contest | None = None
        self.pair = PairView(workspace)
        self._shown: tuple[Exchange, ReadingsView] | None = None
        self._candidates = RowList(id="candidates")

    def lists(self) -> ComposeResult:
        yield self._candidates

    def body(self) -> ComposeResult:
        yield self.picture
        with Vertical(id="side"):
            yield from self.lists()

    def enter(self, place: AtJoin) -> None:
        self.rivals = Contest.on(place.join, self.case)
        self.pair.show(None)
        self.pair.focus = None if place.point is None else np.array(place.point)

    @property
    def place(self) -> Place:
        assert self.rivals
        return AtJoin(self.rivals.choice.join, None if self.pair.focus is None else point_of(self.pair.focus))

    @property
    def view(self) -> PairView | ReadingsView:
        if not (exchange := self.rivals and self.rivals.exchange):
            return self.pair
        if not self._shown or self._shown[0].pairs != exchange.pairs or self._shown[0][:2] != exchange[:2]:
            self._shown = exchange, ReadingsView(self.workspace, exchange)
        return self._shown[1]

    @property
    def subject(self) -> object:
        """The rivals as a whole: an operator who asks for candidate 2 and accepts it has named it."""
        return self.rivals

    @property
    def join_in_view(self) -> Join | None:
        return self.rivals.choice.join if self.rivals else None

    def catch_up(self) -> None:
        if self.rivals:
            self.rivals.rerate(self.case)

    def show(self) -> None:
        rivals, name = self.rivals, self.workspace.words.name
        self.pair.show(rivals.choice if rivals else None)
        title = "Candidates", "score chance" if self._wide else "chance"
        count, selected = (len(rivals.candidates), rivals.selected) if rivals else (0, 0)
        self._candidates.show(title, count, self._candidate, selected)
        self.set_class(bool(rivals and rivals.exchange), "readings")
        if not rivals:
            return
        join = rivals.choice.join
        if rivals.exchange:
            pages = " and ".join(self.workspace.words.whereabouts(f) for f in rivals.exchange.other[:2])
            self.head(f"{pages.capitalize()} could exchange parts. Which reading is right?")
        elif join.side is Side.GAP:
            self.head(f"Is paper missing between {name(join.a)} and {name(join.b)}?", rivals.choice)
        else:
            self.head(f"Does {name(join.b)} go {self.pair.place_of(join)} {name(join.a)}?", rivals.choice)

    def advice(self, status: Status) -> str:
        return TWO_READINGS if self.rivals and self.rivals.exchange else super().advice(status)

    @property
    def _wide(self) -> bool:
        return self.app.size.width >= 120

    def panels(self, width: int, height: int) -> Panels:
        rivals = self.rivals
        if rivals and isinstance(view := self.view, ReadingsView):
            chances = [percent(reading.confidence) for reading in rivals.candidates]
            return view.panels(width, height, chances, rivals.selected)
        if not rivals or len(rivals.candidates) < 2 or np.less((width, height), ROOM_FOR_RIVALS).any():
            return self.pair.panels(width, height)
        low = round(height * RIVALS_SHARE)
        main, small = self.pair.panels(width, height - low), []
        first = rivals.selected - rivals.selected % SIDE_BY_SIDE
        for (index, rival), share in zip(
            list(enumerate(rivals.candidates))[first:], shares(width, SIDE_BY_SIDE), strict=False
        ):
            caption = f"{index + 1} {self.workspace.words.name(rival.join.b)} {percent(rival.confidence)}"
            small.append(self.pair.rival_panel(rival, share, low, caption, selected=index == rivals.selected))
        return [*main, small]

    def _candidate(self, index: int, width: int) -> Row:
        assert self.rivals
        question = self.rivals.candidates[index]
        # Rounded, so that a blank seam reads 0, and not -3e-17 or -0.
        score = f"{round(question.score, 4) + 0:.3g}  " if self._wide else ""
        figures = f"{score}{percent(question.confidence):>4}{'*' if question.made else ' '}"
        name = self.workspace.words.name(question.join.b, width - len(figures) - 2)
        return f"{index + 1} {name}", figures

    def action_select(self, index: int) -> None:
        if self.rivals:
            self.rivals.select(index)

    def action_step(self, step: int) -> None:
        if self.rivals:
            self.rivals.select((self.rivals.selected + step) % len(self.rivals.candidates))

    def action_flip(self) -> None:
        if join := self.join_in_view:
            self.rivals = Contest.on(join.swapped(), self.case)

    def action_other_face(self) -> None:
        if back := self.join_in_view and self.join_in_view.on_the_back(self.case.pile):
            self.rivals = Contest.on(back, self.case)
        else:
            self.workspace.say("Only one face of this paper was scanned.")

    def action_gallery(self) -> None:
        if join := self.join_in_view:
            seam = self.workspace.shapes.seam(join)
            point = seam.middle if self.pair.focus is None else seam.points[seam.nearest(self.pair.focus)]
            self.open(Gallery(join.a, self.case.advice.facing(join), point_of(point)))

    def action_accept(self) -> None:
        if self.rivals:
            self.decisions.accept(self.rivals.choice.join, self.rivals.choice.confidence, self.finish)

    def action_reject(self) -> None:
        if rivals := self.rivals:
            self.decisions.reject(
                rivals.choice.join, rivals.choice.confidence, partial(self.rejected, rivals)
            )

    def rejected(self, rivals: Contest) -> None:
        if rest := rivals.without_choice():
            self.rivals = rest
        else:
            self.finish()

    def finish(self) -> None:
        """This place is dealt with."""
        self.back()

    def undone(self, entry: Entry) -> None:
        if join := self.workspace.words.join_of(entry):
            self.rivals = Contest.on(join, self.case)
