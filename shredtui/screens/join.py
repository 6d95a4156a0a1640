"""One join up close, with the other candidates for its edge."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.case import Entry
from engine.model import Join
from shredtui import keymap
from shredtui.agenda import Ballot
from shredtui.desk import Desk
from shredtui.screens.acting import ActingScreen
from shredtui.widgets.lines import PLAIN, SELECTED
from shredtui.widgets.picture import Caption
from shredtui.widgets.rows import Row, Rows
from shredtui.widgets.seam_view import SeamView
from shredtui.wording import PLACES, percent, shortened

RIVALS = 3  # side by side; a fourth would leave each too narrow for a word


class JoinScreen(ActingScreen, inherit_bindings=False):
    KEYMAP = keymap.JOIN
    BINDINGS = keymap.bindings(KEYMAP)
    picture: SeamView

    def __init__(self, desk: Desk, ballot: Ballot | None) -> None:
        super().__init__(desk)
        self.ballot = ballot
        self.picture = SeamView(desk)
        self._candidates = Rows(id="candidates")
        self._rivals = [SeamView(desk) for _ in range(RIVALS)]

    def lists(self) -> ComposeResult:
        yield self._candidates

    def body(self) -> ComposeResult:
        with Vertical():
            yield self.picture
            yield Horizontal(*self._rivals, id="rivals")
        with Vertical(id="side"):
            yield from self.lists()

    def on_resize(self) -> None:
        """The rivals and the queue depend on sizes that are known only once the screen is laid out."""
        self.call_after_refresh(self.follow)

    @property
    def subject(self) -> object:
        """The ballot as a whole: an operator who asks for candidate 2 and accepts it has named it."""
        return self.ballot

    @property
    def join_in_view(self) -> Join | None:
        return self.ballot.choice.join if self.ballot else None

    def catch_up(self) -> None:
        if self.ballot:
            self.ballot.rerate(self.case)

    def show(self) -> None:
        ballot, desk = self.ballot, self.desk
        candidates = ballot.candidates if ballot else []
        self.picture.show(ballot.choice if ballot else None)
        selected = ballot.selected if ballot else 0
        title = "Candidates", "score chance" if self.has_class("wide") else "chance"
        self._candidates.show(title, len(candidates), self._candidate, selected)
        for index, view in enumerate(self._rivals, selected - selected % RIVALS):
            self._show_rival(view, index)
        if ballot:
            join = ballot.choice.join
            self.head(
                f"Does {desk.name(join.b)} go {PLACES[desk.side(join)]} {desk.name(join.a)}?", ballot.choice
            )

    def _show_rival(self, view: SeamView, index: int) -> None:
        ballot = self.ballot
        if not ballot or index >= len(ballot.candidates):
            view.show(None)
            return
        question, chosen = ballot.candidates[index], index == ballot.selected
        text = f"{'>' * chosen}{index + 1} {self.desk.name(question.join.b)} {percent(question.confidence)}"
        view.show_beside(self.picture, question, Caption(text, style=SELECTED if chosen else PLAIN))

    def _candidate(self, index: int, width: int) -> Row:
        assert self.ballot
        question = self.ballot.candidates[index]
        # Rounded, so that a blank seam reads 0, and not -3e-17 or -0.
        score = f"{round(question.score, 4) + 0:.3g}  " if self.has_class("wide") else ""
        figures = f"{score}{percent(question.confidence):>4}{'*' if question.made else ' '}"
        return f"{index + 1} {shortened(self.case.names[question.join.b], width - len(figures) - 2)}", figures

    def action_select(self, index: int) -> None:
        if self.ballot:
            self.ballot.select(index)
            self.update()

    def action_step(self, step: int) -> None:
        if self.ballot:
            self.action_select((self.ballot.selected + step) % len(self.ballot.candidates))

    def action_flip(self) -> None:
        if self.ballot:
            self.ballot = Ballot.on(self.ballot.choice.join.swapped(), self.case)
            self.update()

    def action_other_face(self) -> None:
        if back := self.join_in_view and self.join_in_view.on_the_back(self.case.pile):
            self.ballot = Ballot.on(back, self.case)
            self.update()
        else:
            self.say("Only one face of this paper was scanned.")

    def action_slide(self, direction: int) -> None:
        self.picture.slide(direction)
        self.update()

    def action_accept(self) -> None:
        if self._answer(self.case.accept):
            self.finish()

    def action_reject(self) -> None:
        if self.ballot and self._answer(self.case.reject):
            self.rejected(self.ballot)

    def _answer(self, give: Callable[[Join, float], Entry]) -> bool:
        if not self.ballot or not self.seen():
            return False
        choice = self.ballot.choice
        return bool(self.decide(partial(give, choice.join, choice.confidence)))

    def rejected(self, ballot: Ballot) -> None:
        if rest := ballot.without_choice():
            self.ballot = rest
            self.update()
        else:
            self.finish()

    def finish(self) -> None:
        """This edge is dealt with."""
        self.action_back()

    def undone(self, entry: Entry) -> None:
        if join := self.desk.join_of(entry):
            self.ballot = Ballot.on(join, self.case)
