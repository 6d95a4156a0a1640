"""The review queue, one question at a time. The app opens here."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

from textual.app import ComposeResult

from engine.case import Entry, Status
from engine.model import Join
from shredtui import keymap
from shredtui.places import AtQuestion
from shredtui.questions import Contest, QueueCursor
from shredtui.screens.join import JoinScreen
from shredtui.views.pair import PairView
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.rows import Row, RowList
from shredtui.wording import advice, percent
from shredtui.workspace import AppWorkspace

ROWS_ABOVE = 15  # of the screen, that are not the queue's
MOST_LISTED = 12
NEXT_STEPS = (
    "Press p to read the pages; any seam there can be opened and rejected, and any hole filled. "
    "Press l for the pieces that have no place, e to export, or u to take back your last answer."
)


class QueueScreen(JoinScreen):
    KEYMAP = keymap.QUEUE

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.queue = QueueCursor(workspace.case, workspace.skipped)
        self._listed, self._next_steps = RowList(id="queue"), Paragraph(id="next-steps")
        self._rehearsed: deque[Join] = deque(maxlen=MOST_LISTED)

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._next_steps

    def lists(self) -> ComposeResult:
        yield from super().lists()
        yield self._listed

    def enter(self, place: AtQuestion) -> None:  # type: ignore[override]
        """The operator may have settled the open question from another screen."""
        self.queue.room = min(self.app.size.height - ROWS_ABOVE, MOST_LISTED)
        if place.join is None or self.case.audit.answer(place.join):
            self.finish()
        elif place.join == self.join_in_view:
            self.catch_up()
        else:
            self.queue.reopen(place.join)
            self._ask()

    @property
    def place(self) -> AtQuestion:
        return AtQuestion(self.join_in_view)

    def _ask(self) -> None:
        question = self.queue.current
        self.rivals = Contest.on(self.case.advice.upright(question.join)[0], self.case) if question else None
        self.pair.look_afresh()
        self.pair.turn = 0.0
        self.caught_up()

    def catch_up(self) -> None:
        self.queue.refresh()
        if self.rivals:
            super().catch_up()
        else:
            self._ask()

    def show(self) -> None:
        super().show()
        self._list()
        if self.has_class("finished") == bool(self.rivals):
            self.toggle_class("finished")
        if not self.rivals:
            self._next_steps.show(NEXT_STEPS)
            but = " but those that colleagues have open" if self.case.desk.colleagues else ""
            self.head(f"No questions are left{but}.")

    def _list(self) -> None:
        queue, count = self.queue, self.workspace.status(at_once=True).questions
        self._listed.show(("Queue", f"{count:,} open"), len(queue.questions), self._question, queue.cursor)

    def chores(self) -> Iterator[None]:
        """The next question is the one below, or after an answer, the first of the others."""
        yield from super().chores()
        self._list()
        listed, cursor = self.queue.questions, self.queue.cursor
        for question in *listed[: min(cursor, 1)], *listed[cursor + 1 : cursor + 3]:
            if question.join not in self._rehearsed:
                self._rehearsed.append(question.join)
                self._rehearse(question.join)
                yield

    def _rehearse(self, join: Join) -> None:
        """Draw a question unseen, so that its scorer, its pieces and perhaps its picture are in memory."""
        view = PairView(self.workspace)
        view.show(Contest.on(self.case.advice.upright(join)[0], self.case).choice)
        for panel in chain(*view.panels(*self.picture.size)):
            self.workspace.painter.paint(panel, self.workspace.look)

    def advice(self, status: Status) -> str:
        lapsed = "This question matters less now; Space moves on." if self.queue.lapsed else ""
        return super().advice(status) or advice(status, brief=bool(self.workspace.message)) or lapsed

    def _question(self, index: int, width: int) -> Row:
        question = self.queue.questions[index]
        mark = "~" if self.queue.is_skipped(question) else "*" if question.made else " "
        names = " ".join(self.workspace.words.name(f, (width - 6) // 2) for f in question.join[:2])
        return names, f"{percent(question.confidence):>4}{mark}"

    def action_move(self, step: int) -> None:
        before = self.queue.current
        self.queue.move(step)
        if before and self.queue.current and before.join != self.queue.current.join:
            self._ask()

    def action_skip(self) -> None:
        self.queue.skip()
        self._ask()

    def finish(self) -> None:
        self.queue.advance()
        self._ask()

    def rejected(self, rivals: Contest) -> None:
        """Rejecting a rival leaves the question open. Otherwise the queue knows best what to ask next."""
        if rivals.choice.join == rivals.asked:
            self.finish()
        else:
            super().rejected(rivals)

    def decided(self) -> None:
        self.finish()

    def undone(self, entry: Entry) -> None:
        if join := self.workspace.words.join_of(entry):
            self.queue.reopen(join)
            self._ask()
