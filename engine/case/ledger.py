"""A case as it stands: the log played back over the first layout, with no scorer or assembler."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from engine.case.decisions import demands_of, faces_of, read_joins
from engine.case.history import History
from engine.case.log import SWITCHES, Entry, change_of, entries_after
from engine.case.record import Record
from engine.case.store import Damaged
from engine.editor.change import Change, Tables, canonical, played, played_with
from engine.editor.rules import Rules
from engine.model import UNPLACED, Constraints, Layout, join_at

INTAKE = 0  # stands for a decision's number where it was intake that set a piece aside


class Origin(NamedTuple):
    """The layout over which the log's changes are played. Only a case from format 1 has the other fields."""

    layout: Layout
    entries: int = 0
    """How many entries it already allows for. They have no changes of their own."""
    turns: Mapping[str, float] = {}
    """By how much each of those that turned a page did so, by its number."""
    notices: Sequence[str] = ()


class Ledger:
    """Read and change it only under the store's lock."""

    def __init__(self, record: Record, first: Layout) -> None:
        self._record, self._first = record, canonical(first, len(record.pile))
        self.history = History()
        self.rules = Rules(record.pile, record.names)
        self.stored = self._first
        """The layout, with pages by their lasting ids."""
        self.tables = Tables.of(self.stored)
        self.layout, self.page_ids = numbered(self.stored)
        """The same with pages numbered from 0, and the id of each."""
        self.next_page = int(self.stored.pages.max()) + 1
        self.numbers: dict[int, int] = {}
        """By its id, the number by which people know each page that there has been. None is used twice."""
        self._numbers_last = "facts" in record.store.fact("made")
        self._number(self.page_ids)
        self.batch_of = record.batches
        self._versions = [0]
        """After each count of entries, the number of the entry that first gave that layout."""
        self._sort_into_batches()

    def refresh(self) -> list[Entry]:
        """Play the entries that are new, and return them."""
        store = self._record.store
        with store.reading():
            entries = entries_after(store, len(self.history.entries))
            changes = [self.change(entry) for entry in entries if "change" in entry.detail]
        for entry in entries:
            try:
                self._play(entry)
            except (LookupError, TypeError, ValueError) as error:
                raise Damaged(store.path, f"log entry {entry.number} makes no sense") from error
        if not self._numbers_last:
            # Older formats counted the pages afresh after each change. Their last count stands.
            older = list(takewhile(lambda entry: "facts" not in entry.detail, entries))
            count = sum("change" in entry.detail for entry in older)
            self._apply(changes[:count])
            self.numbers, self._numbers_last, changes = {}, len(older) < len(entries), changes[count:]
            self._number(self.page_ids)
        self._apply(changes)
        return entries

    def _apply(self, changes: list[Change]) -> None:
        if not changes:
            return
        before = self.stored.pages
        self.stored, self.tables = played_with(self.stored, self.tables, changes)
        if self.stored.pages is before:  # no piece has moved
            self.layout = replace(self.stored, pages=self.layout.pages)
            return
        self.layout, self.page_ids = numbered(self.stored)
        for change in changes:
            self.next_page = max(self.next_page, int(change.after.pages.max(initial=0)) + 1)
            self._number(np.setdiff1d(change.after.pages, [UNPLACED]).tolist())

    def _number(self, page_ids: list[int]) -> None:
        for page_id in page_ids:
            self.numbers.setdefault(page_id, len(self.numbers) + 1)

    def _play(self, entry: Entry) -> None:
        number, on = self.history.play(entry)
        decision = self.history[number]
        self.rules.put(number, demands_of(decision.action, decision.detail, self._record, in_force=on))
        if decision.action == "move-batch":
            self._sort_into_batches()
        if "reverses" in entry.detail:
            self._versions.append(self._versions[entry.detail["reverses"] - 1])
        else:
            self._versions.append(entry.number if "change" in entry.detail else self._versions[-1])

    def is_as_left_by(self, entry: Entry) -> bool:
        """Whether all changes to the layout since this entry have been reversed exactly."""
        return self._versions[-1] == self._versions[entry.number]

    def _sort_into_batches(self) -> None:
        """A piece that an operator moves to a batch takes part in it, whatever intake thought."""
        record = self._record
        self.batch_of, aside = record.batches.copy(), set(record.aside)
        for entry in self.history.standing("move-batch"):
            faces = faces_of([record.index(entry.detail["fragment"])], record.pile)
            self.batch_of[list(faces)] = entry.detail["batch"] - 1
            aside -= faces
        self.rules.put(INTAKE, Constraints(aside=faces_of(aside, record.pile)))

    def decision_of(self, entry: Entry) -> Entry:
        """The entry itself, or the decision that it switches."""
        return self.history[entry.detail["target"]] if entry.action in SWITCHES else entry

    def objects(self, check: Entry) -> bool:
        """Whether a `check` entry calls a join false that the layout still has."""
        if check.detail["answer"] != "false" or check.detail["drawn"] == "decoy":
            return False
        (join,), joins = read_joins(check.detail, self._record), self.stored.joins
        rows = np.flatnonzero(np.isin(joins["a"], join[:2]) & np.isin(joins["b"], join[:2]))
        return any(join_at(joins, row).same_as(join, self._record.pile) for row in rows.tolist())

    def change(self, entry: Entry) -> Change:
        return Change.read(change_of(self._record.store, entry))

    def layout_after(self, number: int) -> Layout:
        """The stored layout as it was after this many entries."""
        entries = self.history.entries[:number]
        return played(self._first, [self.change(entry) for entry in entries if "change" in entry.detail])

    @property
    def retired(self) -> frozenset[int]:
        """The fragments that were cut again, or whose scans were withdrawn."""
        demands = (self.rules.decisions.get(n, Constraints()) for n in self.history.numbers("add", "recut"))
        return frozenset().union(*(each.aside for each in demands))

    @property
    def sealed_from(self) -> int | None:
        """The entry since which the chain covers all the facts: 0 unless an older release made the case."""
        if "facts" in self._record.made:
            return 0
        return next((entry.number for entry in self.history.entries if "facts" in entry.detail), None)

    def members(self, batch: int) -> np.ndarray:
        """The fragments that are scored in a batch."""
        chosen = self.batch_of == batch
        chosen[[*self.retired, *self.rules.decisions.get(INTAKE, Constraints()).aside]] = False
        return np.flatnonzero(chosen)

    def of_pages(self, action: str) -> dict[int, Entry]:
        """For each page's id, the latest entry in force of an action such as `name-page`."""
        return {entry.detail["page_id"]: entry for entry in self.history.standing(action)}

    @property
    def done_pages(self) -> list[int]:
        """The ids of the pages that are marked as done."""
        return [page for page, entry in self.of_pages("page-done").items() if entry.detail["state"] == "done"]


def numbered(stored: Layout) -> tuple[Layout, list[int]]:
    """The layout with its pages numbered from 0, and each page's id."""
    ids = np.flatnonzero(np.bincount(stored.pages + 1)[1:])
    numbers = np.full(stored.pages.max() + 2, UNPLACED, np.int32)
    numbers[ids] = np.arange(len(ids))
    return replace(stored, pages=numbers.take(stored.pages)), ids.tolist()
