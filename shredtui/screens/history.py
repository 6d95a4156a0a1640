"""The log, from which any earlier decision can be looked at again or reverted."""

from functools import partial

from rich.cells import set_cell_size
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.case import Entry
from engine.case.log import SWITCHES
from engine.model import Join
from shredtui import keymap
from shredtui.agenda import Ballot
from shredtui.desk import Desk
from shredtui.screens.listing import ListScreen
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.rows import Row
from shredtui.widgets.seam_view import SeamView
from shredtui.wording import percent, shortened

OPERATOR_WIDTH = 10


class HistoryScreen(ListScreen, inherit_bindings=False):
    KEYMAP = keymap.HISTORY
    BINDINGS = keymap.bindings(KEYMAP)
    picture: SeamView

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.picture, self._detail = SeamView(desk), Paragraph(id="detail")
        self._log = self.case.log
        self.rows.cursor = max(len(self._log) - 1, 0)

    def body(self) -> ComposeResult:
        with Vertical():
            yield self.rows
            yield Horizontal(self.picture, self._detail, id="entry")

    @property
    def _entry(self) -> Entry | None:
        return self._log[self.rows.cursor] if self._log else None

    @property
    def subject(self) -> object:
        """Reverting toggles, so a colleague's revert changes what the key would do."""
        entry = self._entry
        return self, entry and (entry.number, self.case.in_force(entry))

    @property
    def join_in_view(self) -> Join | None:
        join = self.desk.join_of(self._entry) if self._entry else None
        return join and self.case.upright(join)[0]

    def catch_up(self) -> None:
        self._log = self.case.log

    def show(self) -> None:
        title = f"{'No.':>4} {'UTC':11} {'Operator':{OPERATOR_WIDTH}} Action", "Shown"
        self.rows.show(title, len(self._log), self._row)
        entry, join = self._entry, self.join_in_view
        self.picture.show(self.case.rate(join) if join else None)
        self.picture.display = join is not None
        self._detail.show(f"{entry.time}, {entry.operator}: {self.desk.recount(entry)}" if entry else "")
        self.head("History" if entry else "History: no decisions yet")

    def _row(self, index: int, width: int) -> Row:
        entry = self._log[index]
        operator = set_cell_size(shortened(entry.operator, OPERATOR_WIDTH), OPERATOR_WIDTH)
        time = entry.time[5:16].replace("T", " ")
        confidence = "" if entry.confidence is None else percent(entry.confidence)
        return (
            f"{entry.number:>4} {time} {operator} {entry.summary}",
            f"{self._standing(entry)} {confidence:>4}",
        )

    def _standing(self, entry: Entry) -> str:
        if entry.action == "dispute" and entry in self.case.disputes:
            return "DISPUTE"
        return "" if entry.action in SWITCHES or self.case.in_force(entry) else "undone"

    def action_revert(self) -> None:
        if self._entry and self.seen():
            self.commit(partial(self.case.revert, self._entry.number))

    def action_inspect(self) -> None:
        if join := self.join_in_view:
            self.app.go.inspect(Ballot.on(join, self.case))
