"""What a case was made from, and how it stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.case.casework import Document, Transcript
from engine.case.facade.part import CasePart
from engine.case.log import Entry
from engine.case.record import Scan
from engine.case.remaining import Remaining
from engine.case.requests import DETAILS
from engine.case.status import Status, open_disputes
from engine.errors import InputError
from engine.model import Fragment, Layout, Source
from engine.text import counted


class Batch(NamedTuple):
    """Pieces that could belong together."""

    kind: str
    size: int


class State(CasePart):
    def index(self, name: str) -> int:
        """The fragment of this name."""
        return self.record.index(name)

    def fragment(self, index: int) -> Fragment:
        """One fragment with its picture."""
        return self.record.fragment(index)

    def fragments(self) -> Iterator[Fragment]:
        """Every fragment in turn, without keeping them in memory."""
        return self.record.fragments()

    def fragments_on(self, sha256: str) -> list[int]:
        """The fragments of one scan, less those that were cut again."""
        return sorted(set(np.flatnonzero(self.record.scan_of == sha256).tolist()) - self.retired)

    def source(self, sha256: str) -> Source:
        """One input file, byte for byte."""
        return self.record.source(sha256)

    @property
    def scans(self) -> list[Scan]:
        return self.record.scans

    def refresh(self) -> bool:
        """Read what other operators have done, and say whether there was anything. Cheap enough to poll."""
        return self.recorder.refresh()

    @property
    def layout(self) -> Layout:
        """It is a new object whenever it changes."""
        return self._ledger.layout

    @property
    def page_numbers(self) -> list[int]:
        """By index: the number by which people and exports know each page. It keeps it for good."""
        with self._now() as view:
            return view.page_numbers

    def page_numbered(self, number: int) -> int:
        """The index of the page that has this number."""
        with self._now() as view:
            if number in view.page_numbers:
                return view.page_numbers.index(number)
            why = f"it has {counted(len(view.page_numbers), 'page')}"
            if 1 <= number <= len(self._ledger.numbers):
                why = "its pieces have gone to other pages, or come apart"
            raise InputError(f"{self.path}: there is no page {number}; {why}")

    @property
    def log(self) -> list[Entry]:
        """Every entry, oldest first."""
        return list(self._ledger.history.entries)

    def in_force(self, entry: Entry) -> bool:
        """False for a decision that was undone or reverted, and for the entries that did so."""
        return entry.number in self._ledger.history.in_force

    @property
    def disputes(self) -> list[Entry]:
        """Answers refused because of a colleague's decision, `detail["target"]`, that still stands; and
        answers of a blind check that call a join of the layout false.
        """
        with self.store.lock:
            return open_disputes(self._ledger)

    def status(self) -> Status:
        with self._now() as view:
            return view.status

    @property
    def remaining(self) -> Remaining:
        """The errors that probably remain, in all and on each page."""
        with self._now() as view:
            return view.remaining

    @property
    def batch_of(self) -> np.ndarray:
        """(n,): each fragment's index in `batches`."""
        return self._ledger.batch_of

    @property
    def batches(self) -> list[Batch]:
        sizes = np.bincount(np.delete(self.batch_of, list(self.retired)), minlength=len(self.record.kinds))
        return [Batch(*batch) for batch in zip(self.record.kinds, sizes.tolist(), strict=True)]

    @property
    def retired(self) -> frozenset[int]:
        """The fragments that were cut again, or whose scans were withdrawn."""
        with self.store.lock:
            return self._ledger.retired

    @property
    def aside(self) -> dict[int, str]:
        """Each piece that is set aside, and the operator who did so; '' if it was intake."""
        with self._now() as view:
            return view.aside

    def page_name(self, page: int) -> str:
        """Empty unless an operator has named the page."""
        with self._now() as view:
            return view.page_names.get(self._ledger.page_ids[page], "")

    def page_done(self, page: int) -> bool:
        with self._now() as view:
            return self._ledger.page_ids[page] in view.done_pages

    def transcripts(self, page: int) -> list[Transcript]:
        """There is more than one only if pages were joined after they were transcribed."""
        with self._now() as view:
            return view.transcripts.get(page, [])

    @property
    def documents(self) -> list[Document]:
        with self._now() as view:
            return view.documents

    @property
    def details(self) -> dict[str, str]:
        """Those of `DETAILS` that have been given."""
        given = {name: text for entry in self._details() for name, text in entry.detail["details"].items()}
        return {name: given[name] for name in DETAILS if given.get(name)}

    @property
    def custody(self) -> dict[int, list[str]]:
        """The custody notes of each set of scans, by `Scan.batch`."""
        notes: dict[int, list[str]] = {}
        for entry in self._details():
            if "custody" in entry.detail:
                notes.setdefault(entry.detail["scans_of"], []).append(entry.detail["custody"])
        return notes

    def _details(self) -> list[Entry]:
        with self.store.lock:
            return self._ledger.history.standing("details")
