"""What operators have made of the pages: their transcripts, and the documents that the pages form."""

from typing import NamedTuple

import numpy as np

from engine.case.ledger import Ledger
from engine.case.log import Entry
from engine.case.record import Record
from engine.model import UNPLACED


class Transcript(NamedTuple):
    """A person's reading of a page. Square brackets mark what they doubted."""

    text: str
    entry: Entry
    gained_pieces: bool
    lost_pieces: bool
    """Both compare the page as it is with the page that they read."""

    @property
    def corrected(self) -> bool:
        """Whether it began as the machine's text, whose mistakes may have been left in it."""
        return bool(self.entry.detail.get("corrected"))


class Document(NamedTuple):
    name: str
    pages: list[int]
    """Indices in the layout, in reading order."""
    tags: tuple[str, ...] = ()
    assignee: str = ""
    """The operator who is to work on it."""
    proposed: bool = False
    """True if it is only the program's guess, which is not in the log."""

    @property
    def title(self) -> str:
        return f"Proposed: {self.name}" if self.proposed else self.name


def transcripts(ledger: Ledger, record: Record) -> dict[int, list[Transcript]]:
    """By page. Pages that were transcribed and then joined keep both, until the whole is transcribed."""
    latest: dict[str, Entry] = {}
    for entry in ledger.history.standing("transcribe"):
        covered = set(entry.detail["fragments"])
        latest = {anchor: old for anchor, old in latest.items() if anchor not in covered}
        latest[entry.detail["fragment"]] = entry
    found: dict[int, list[Transcript]] = {}
    for anchor, entry in latest.items():
        if (page := int(ledger.layout.pages[record.index(anchor)])) == UNPLACED:
            page = _page_of_most(ledger, record, entry.detail["fragments"])
        if entry.detail["text"] and page != UNPLACED:
            then, now = set(map(record.index, entry.detail["fragments"])), set(ledger.layout.members(page))
            found.setdefault(page, []).append(
                Transcript(entry.detail["text"], entry, bool(now - then), bool(then - now))
            )
    return found


def _page_of_most(ledger: Ledger, record: Record, names: list[str]) -> int:
    pages = ledger.layout.pages[list(map(record.index, names))]
    return int(np.bincount(pages[pages != UNPLACED]).argmax()) if (pages != UNPLACED).any() else UNPLACED


def documents(ledger: Ledger) -> list[Document]:
    """In the order in which they were first made. A page belongs to the document that last took it.

    Each `document` entry gives the whole of one document, so reverting it brings back the one before.
    """
    held: dict[str, tuple[list[int], Entry]] = {}
    for entry in ledger.history.standing("document"):
        taken = entry.detail["page_ids"]
        held = {name: ([page for page in own if page not in taken], old) for name, (own, old) in held.items()}
        was = entry.detail.get("was")
        held = {entry.detail["name"] if name == was else name: each for name, each in held.items()}
        held[entry.detail["name"]] = taken, entry
    index_of = {page_id: page for page, page_id in enumerate(ledger.page_ids)}
    return [
        Document(name, pages, tuple(entry.detail["tags"]), entry.detail["assignee"])
        for name, (own, entry) in held.items()
        if (pages := [index_of[page] for page in own if page in index_of])
    ]
