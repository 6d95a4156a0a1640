"""A second examiner's blind check. Nothing on it tells what the engine or a colleague made of a pair."""

from functools import partial

from textual.app import ComposeResult

from engine.case import Entry, Question, Sample, Status
from engine.case.checking import Answer
from engine.text import counted
from shredtui import keymap
from shredtui.places import InCheck
from shredtui.screens.base import CaseScreen
from shredtui.views.pair import PairView
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace

BRIEFING = "Some of these pairs are false. Judge each by the picture alone."
NOTHING_TO_CHECK = (
    "No colleague has accepted a join, and the engine is sure of none, that you have not checked."
)


class CheckScreen(CaseScreen):
    KEYMAP = keymap.CHECK

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._pair, self._next_steps = PairView(workspace), Paragraph(id="next-steps")
        self._left: list[Sample] = []
        self._answered: list[Sample] = []  # in this sitting, so that an undo shows the pair again
        self._signed_off: Entry | None = None

    def body(self) -> ComposeResult:
        yield self.picture
        yield self._next_steps

    def enter(self, place: InCheck) -> None:
        self._left = self.case.to_check()

    @property
    def place(self) -> InCheck:
        return InCheck()

    @property
    def view(self) -> PairView:
        return self._pair

    @property
    def subject(self) -> object:
        return self, self._left[:1]

    def advice(self, status: Status) -> str:
        return BRIEFING if self._left and not self._answered else ""

    def panels(self, width: int, height: int) -> Panels:
        return self._pair.panels(width, height)

    def show(self) -> None:
        done = len(self.case.audit.checked)
        self.set_class(not self._left, "finished")
        if self._left:
            join = self.case.advice.upright(self._left[0].join)[0]
            self._pair.show(Question(join, 0.0, 0.0, 0.0, made=False))
            place = f"{done + 1} of {done + len(self._left)}"
            self.head("Were these two pieces neighbours, as they lie?", aside=place)
        elif self._signed_off:
            self.head("Signed off.")
            self._next_steps.show(
                f"You {self._signed_off.detail['said']}.\n\nThe report lists disagreements. q leaves."
            )
        else:
            self.head(f"You have judged {counted(done, 'pair')}." if done else "There is nothing to check.")
            steps = "Press Enter to sign off and see the outcome, or u to take back your last answer."
            self._next_steps.show(steps if done else NOTHING_TO_CHECK)

    def action_answer(self, answer: Answer) -> None:
        if self._left and self.decisions.seen():
            self.decisions.commit(partial(self.case.check, self._left[0], answer), self._move_on)

    def _move_on(self) -> None:
        self._answered.append(self._left.pop(0))
        self._pair.reset()
        self._pair.turn = 0.0

    def action_undo(self) -> None:
        """Never a decision from outside the check, which the operator could not see being undone."""
        if not (answers := self.case.audit.checked):
            self.workspace.warn("You have no answer to take back.")
        elif self.decisions.commit(partial(self.case.revert, answers[-1].number)):
            self._left = [self._answered.pop(), *self._left] if self._answered else self.case.to_check()
            self._pair.reset()

    def action_sign_off(self) -> None:
        def signed_off() -> None:
            self._left, self._signed_off = [], self.case.audit.standing("sign-off")[-1]

        if done := len(self.case.audit.checked):
            left = f" {len(self._left)} are still unanswered, and the log will say so." * bool(self._left)
            question = f"Sign off your {counted(done, 'answer')}? That is final.{left}"
            self.decisions.confirm(question, self.case.sign_off, signed_off)
