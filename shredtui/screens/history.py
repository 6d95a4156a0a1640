"""The log, from which any earlier decision can be looked at again or reverted."""

from functools import partial

from rich.cells import set_cell_size
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from engine.case import Entry
from engine.case.log import SWITCHES
from engine.model import Join
from shredtui import keymap
from shredtui.dialogs.asking import Prompt
from shredtui.names import shortened
from shredtui.places import AtJoin, InHistory
from shredtui.screens.base import CaseScreen
from shredtui.views.pair import PairView
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.picture import Panels
from shredtui.widgets.rows import Row, RowList
from shredtui.wording import percent
from shredtui.workspace import AppWorkspace

OPERATOR_WIDTH = 10


class HistoryScreen(CaseScreen):
    KEYMAP = keymap.HISTORY

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.rows, self._detail, self._pair = RowList(), Paragraph(id="detail"), PairView(workspace)
        self._entries: list[Entry] = []

    def body(self) -> ComposeResult:
        with Vertical():
            yield self.rows
            yield Horizontal(self.picture, self._detail, id="entry")

    def enter(self, place: InHistory) -> None:
        self.catch_up()
        self.rows.cursor = max((place.number or len(self._entries)) - 1, 0)

    @property
    def place(self) -> InHistory:
        return InHistory(self._entry.number if self._entry else None)

    @property
    def view(self) -> PairView:
        return self._pair

    @property
    def _entry(self) -> Entry | None:
        return self._entries[self.rows.cursor] if self._entries else None

    @property
    def subject(self) -> object:
        """Reverting toggles, so a colleague's revert changes what the key would do."""
        entry = self._entry
        return self, entry and (entry.number, self.case.in_force(entry))

    @property
    def join_in_view(self) -> Join | None:
        join = self.workspace.words.join_of(self._entry) if self._entry else None
        return join and self.case.advice.upright(join)[0]

    def catch_up(self) -> None:
        self._entries = self.case.log

    def panels(self, width: int, height: int) -> Panels:
        return self._pair.panels(width, height)

    def show(self) -> None:
        title = f"{'No.':>4} {'UTC':11} {'Operator':{OPERATOR_WIDTH}} Action", "Shown"
        self.rows.show(title, len(self._entries), self._row)
        entry, join, words = self._entry, self.join_in_view, self.workspace.words
        self._pair.show(self.case.advice.rate(join) if join else None)
        self.picture.display = join is not None
        self._detail.show(f"{entry.time}, {entry.operator}: {words.recount(entry)}" if entry else "")
        self.head("History" if entry else "History: no decisions yet")

    def _row(self, index: int, width: int) -> Row:
        entry = self._entries[index]
        operator = set_cell_size(shortened(entry.operator, OPERATOR_WIDTH), OPERATOR_WIDTH)
        time = entry.time[5:16].replace("T", " ")
        confidence = "" if entry.confidence is None else percent(entry.confidence)
        return (
            f"{entry.number:>4} {time} {operator} {entry.summary}",
            f"{self._state(entry)} {confidence:>4}",
        )

    def _state(self, entry: Entry) -> str:
        if entry.action in ("dispute", "check") and entry in self.case.disputes:
            return "DISPUTE"
        return "" if entry.action in SWITCHES or self.case.in_force(entry) else "undone"

    def action_revert(self) -> None:
        if not self._entry or not self.decisions.seen():
            return
        revert = partial(self.case.revert, self._entry.number)
        if overruled := self.case.audit.overrules(self._entry.number):
            question = f"Your reason for going against {overruled.operator} in entry {overruled.number}"
            self.decisions.ask(Prompt(question), revert)
        else:
            self.decisions.commit(revert)

    def action_inspect(self) -> None:
        if join := self.join_in_view:
            self.open(AtJoin(join))
