"""Writing to the log. Each entry is checked, given its edit and committed with it, in one transaction."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from engine.assembly.placement import Shapes
from engine.batches import ScoredBatch
from engine.case import format1, log
from engine.case.claims import QuestionClaims
from engine.case.decisions import demands_of
from engine.case.edits import perform, withdraw
from engine.case.ledger import Ledger, Origin
from engine.case.log import Detail, Entry
from engine.case.record import FIRST_LAYOUT, Record, began_in_format_1
from engine.case.store import Outdated, Store
from engine.case.verify import check_record
from engine.case.working import WorkingData
from engine.editor.adoption import adopt
from engine.editor.change import Change
from engine.editor.reversal import reverse
from engine.editor.rules import Conflict
from engine.editor.workspace import Workspace
from engine.errors import InputError
from engine.model import Constraints, Layout
from engine.work import Progress, silent

Edit = Callable[[Workspace], None]
RESCORING = ("reassemble", "move-batch", "add", "recut")  # actions after which the working data may differ


class Contradiction(InputError):
    """A decision was refused. `entry` is the earlier one in its way; `dispute` records a disagreement."""

    def __init__(self, reason: str, entry: Entry | None = None, dispute: Entry | None = None) -> None:
        self.reason, self.entry, self.dispute = reason, entry, dispute
        cited = f"; this contradicts {entry.citation}" if entry else ""
        super().__init__(reason + cited + ("; your answer is logged as a dispute" if dispute else ""))


class Recorder:
    """One operator's hold on a case: its ledger kept up to date, and the only way of adding to it."""

    def __init__(self, record: Record, origin: Origin, operator: str) -> None:
        self.record, self.store, self.operator = record, record.store, operator
        self.ledger = Ledger(record, origin.layout)
        self.working = WorkingData(record, self.ledger)
        self.claims = QuestionClaims(self.store, operator)
        self.shapes = Shapes(record.pile)
        self.origin = origin
        self._last_tried: tuple[object, Change] | None = None

    def refresh(self) -> bool:
        with self.store.reading():
            claims = self.claims.others
            self.claims.read()
            entries = self.ledger.refresh()
            if any(self.ledger.decision_of(entry).action in RESCORING for entry in entries):
                self.working.forget()
            if entries:
                self.working.heed()
            return bool(entries) or claims != self.claims.others

    def scorer_of(self, fragment: int) -> ScoredBatch:
        return self.working.batch(int(self.ledger.batch_of[fragment]))

    def workspace(self) -> Workspace:
        ledger = self.ledger
        layout, rules, batch_of, tables = ledger.stored, ledger.rules, ledger.batch_of, ledger.tables
        work = Workspace(layout, self.shapes, rules, self.scorer_of, ledger.next_page, batch_of, tables)
        work.legibility = lambda joins: self.working.seam_ink.legibility(joins)  # loaded only if it is needed
        return work

    def check_writable(self, progress: Progress = silent) -> None:
        """An entry vouches for all that came before it, so a case that was altered takes none."""
        if self.store.read_only:
            locked = not os.access(self.record.path.parent, os.W_OK)
            why = "; its folder must be writable too, for the journal" if locked else ""
            raise InputError(f"{self.record.path}: the case is open read-only{why}")
        if not self.store.checked:
            check_record(self.store, progress)
            self.store.checked = True

    def refusal(self, conflict: Conflict) -> Contradiction:
        return Contradiction(
            conflict.reason, self.ledger.history[conflict.decision] if conflict.decision else None
        )

    def attempt(
        self, action: str, detail: Detail, confidence: float | None, edit: Edit | None = None
    ) -> Change:
        """What a decision would change, or `Conflict`. The last is kept, so a preview costs nothing more."""
        number = len(self.ledger.history.entries) + 1
        question = number, action, detail, confidence
        if edit or not self._last_tried or self._last_tried[0] != question:
            work = self.workspace()
            with self._forbidding(number, demands_of(action, detail, self.record)):
                edit(work) if edit else perform(work, self.record, action, detail, confidence)
            self._last_tried = question, work.change()
        return self._last_tried[1]

    @contextmanager
    def _forbidding(self, number: int, demands: Constraints) -> Iterator[None]:
        with self.ledger.rules.assuming(number, replace(demands, accepted=())):
            yield

    def decide(
        self, action: str, detail: Detail, confidence: float | None = None, edit: Edit | None = None
    ) -> Entry:
        """Log a decision with its change. `edit` stands in for the one that its action usually makes."""
        self.check_writable()
        refused = None
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                try:
                    change = self.attempt(action, detail, confidence, edit)
                except Conflict as conflict:
                    refused, change = self.refusal(conflict), None
                    action, detail = "dispute", self._dispute(refused, action, detail)
                number = self.append(action, detail, confidence, change)
            self.refresh()
            entry = self.ledger.history[number]
        if refused:
            raise Contradiction(refused.reason, refused.entry, entry)
        return entry

    def append(self, action: str, detail: Detail, confidence: float | None, change: Change | None) -> int:
        return log.append(
            self.store, self.operator, action, detail, confidence, change.text() if change else ""
        )

    def attest(self, action: str, detail: Detail, blobs: Mapping[str, bytes] = {}) -> Entry:
        """Log one of `log.EVENTS`, with any blobs that it seals. New scans in the case do not stop it."""
        self.check_writable()
        with self.store.lock:
            with self.store.writing(lasting=True):
                self.record.blobs.put_all(blobs.items())
                (entry,) = log.entries_after(self.store, self.append(action, detail, None, None) - 1)
            with suppress(Outdated):
                self.refresh()
        return entry

    def _dispute(self, refused: Contradiction, action: str, detail: Detail) -> Detail:
        """Contradicting oneself is a slip, and is only refused. Contradicting a colleague is evidence."""
        if refused.entry is None or refused.entry.operator == self.operator:
            raise refused
        return detail | {"target": refused.entry.number, "wanted": log.worded(action, detail)}

    def switch(self, action: str, number: int | None = None, reason: str = "") -> Entry:
        """Undo, redo or revert: put a decision out of force, or back in force."""
        self.check_writable()
        history = self.ledger.history
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                if number is None:
                    number = (history.to_undo if action == "undo" else history.to_redo)(self.operator)
                if number is None:
                    raise InputError(f"{self.operator} has nothing to {action}")
                if not 1 <= number <= len(history.entries) or history[number].action in log.EVENTS:
                    raise InputError(f"{self.record.path}: log entry {number} is not a decision")
                decision = self.ledger.decision_of(history[number])
                on = decision.number not in history.in_force
                try:
                    change, detail = self._switched(decision, on=on)
                except Conflict as conflict:
                    raise self.refusal(conflict) from None
                detail |= {"reason": reason} if reason else {}
                number = self.append("restore" if on and action == "revert" else action, detail, None, change)
            self.refresh()
            return history[number]

    def _switched(self, decision: Entry, *, on: bool) -> tuple[Change, Detail]:
        """Reverse the last switch of this decision exactly, if that can be; or else make a new edit."""
        ledger, number = self.ledger, decision.number
        last = ledger.history.latest[number]
        demands = demands_of(decision.action, decision.detail, self.record, in_force=on)
        latest = ledger.is_as_left_by(last)
        if "change" in last.detail and (latest or decision.action != "move-batch"):
            work = self.workspace()
            with ledger.rules.assuming(number, demands):
                concerned = [*demands.aside, *(j.a for j in (*demands.accepted, *demands.rejected))]
                concerned += [border.fragment for border in demands.borders]
                if reverse(work, ledger.change(last), concerned, latest=latest):
                    return work.change(), {"target": number} | ({"reverses": last.number} if latest else {})
        work = self.workspace()
        detail = {"turn": self.origin.turns.get(str(number), 0.0)} | decision.detail
        carried_over = number <= self.origin.entries  # from format 1, which kept no changes
        with self._forbidding(number, demands):
            if decision.action == "reassemble":
                if "change" in decision.detail:
                    self.adopt(work, ledger.layout_after(number if on else number - 1))
            elif on:
                perform(work, self.record, decision.action, detail, decision.confidence)
            elif not latest or "change" in last.detail or decision.action in RESCORING or carried_over:
                withdraw(work, self.record, decision, detail)
        return work.change(), {"target": number}

    def held_joins(self) -> np.ndarray:
        """`JOINS`: those that no assembler may undo, being accepted or on a page that is done."""
        ledger = self.ledger
        joins = ledger.stored.joins
        done = np.isin(ledger.stored.pages[joins["a"]], ledger.done_pages)
        return joins[(ledger.rules.acceptances(joins) > 0) | done]

    def adopt(self, work: Workspace, layout: Layout, held: np.ndarray | None = None) -> None:
        turned = [
            self.record.index(entry.detail["fragment"]) for entry in self.ledger.history.standing("turn-page")
        ]
        adopt(work, layout, self.held_joins() if held is None else held, turned)


def open_recorder(store: Store, operator: str) -> Recorder:
    with store.reading():
        record = Record(store)
        if began_in_format_1(store):
            origin = format1.origin(record)
        else:
            origin = Origin(Layout(**record.blobs.arrays(FIRST_LAYOUT)))
        recorder = Recorder(record, origin, operator)
        recorder.refresh()
    return recorder
