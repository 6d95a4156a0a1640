"""The review queue, one question at a time. The app opens here."""

from textual.app import ComposeResult

from engine.case import Entry, Status
from shredtui import keymap
from shredtui.agenda import Agenda, Ballot
from shredtui.desk import Desk
from shredtui.screens.join import JoinScreen
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.rows import Row, Rows
from shredtui.wording import advice, percent, shortened

NEXT_STEPS = (
    "Press p to read the pages; any seam there can be opened and rejected. "
    "Press l for the pieces that have no place, e to export, or u to take back your last answer."
)


class ReviewScreen(JoinScreen, inherit_bindings=False):
    KEYMAP = keymap.REVIEW
    BINDINGS = keymap.bindings(KEYMAP)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, None)
        self.agenda = Agenda(desk.case)
        self._queue, self._next_steps = Rows(id="queue"), Paragraph(id="next-steps")

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._next_steps

    def lists(self) -> ComposeResult:
        yield from super().lists()
        yield self._queue

    def _ask(self) -> None:
        question = self.agenda.current
        self.ballot = Ballot.on(self.case.upright(question.join)[0], self.case) if question else None
        self.picture.look_afresh()

    def on_screen_resume(self) -> None:
        """The operator may have settled the open question from another screen."""
        if self._settled_by_operator():
            self.agenda.advance()
            self._ask()

    def _settled_by_operator(self) -> bool:
        join = self.join_in_view
        answer = self.case.answer(join) if join else None
        return bool(answer and answer.operator == self.case.operator)

    def catch_up(self) -> None:
        self.agenda.room = self._queue.screenful
        self.agenda.refresh()
        if self.ballot:
            super().catch_up()
        else:
            self._ask()

    def show(self) -> None:
        super().show()
        agenda, count = self.agenda, self.case.status().questions
        self._queue.show(("Queue", f"{count} open"), len(agenda.questions), self._question, agenda.cursor)
        self.set_class(not self.ballot, "finished")
        if not self.ballot:
            self._next_steps.show(NEXT_STEPS)
            self.head(
                "No questions are left"
                + (" but those that colleagues have open." if self.case.colleagues else ".")
            )

    def advice(self, status: Status) -> str:
        lapsed = "This question matters less now; Space moves on." if self.agenda.lapsed else ""
        return super().advice(status) or advice(status, brief=bool(self.app.message)) or lapsed

    def _question(self, index: int, width: int) -> Row:
        question = self.agenda.questions[index]
        mark = "~" if self.agenda.is_skipped(question) else "*" if question.made else " "
        room = (width - 6) // 2
        join, _ = self.case.upright(question.join)
        names = " ".join(shortened(self.case.names[fragment], room) for fragment in join[:2])
        return names, f"{percent(question.confidence):>4}{mark}"

    def action_move(self, step: int) -> None:
        before = self.agenda.current
        self.agenda.move(step)
        if before and self.agenda.current and before.join != self.agenda.current.join:
            self._ask()
            self.update()

    def action_skip(self) -> None:
        self.agenda.skip()
        self._ask()
        self.update()

    def finish(self) -> None:
        self.agenda.advance()
        self._ask()
        self.update()

    def rejected(self, ballot: Ballot) -> None:
        """Rejecting a rival leaves the question open. Otherwise the queue knows best what to ask next."""
        if ballot.choice.join == ballot.asked:
            self.finish()
        else:
            super().rejected(ballot)

    def decided_otherwise(self) -> None:
        self.finish()

    def undone(self, entry: Entry) -> None:
        if join := self.desk.join_of(entry):
            self.agenda.reopen(join)
            self._ask()
