"""One state of a case, so that every exported file tells the same story while colleagues work on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.case import Case, Document, Entry, Status, Transcript
from engine.compose import Frame, frame_of
from engine.errors import InputError
from engine.export.seams import ExportedJoin, seams_of
from engine.export.uncertain import uncertain_pieces
from engine.model import UNPLACED, Fragment, Layout, Side
from engine.model.packing import OnDemand
from engine.model.tables import open_gaps
from engine.reading import proposed_documents
from engine.reading.stored import poses_of
from engine.text import counted
from engine.traits import TRAITS, SeamInk, traits_of


@dataclass(frozen=True, eq=False)
class Snapshot:
    layout: Layout
    fragments: Sequence[Fragment]
    """Each is read from the case when it is asked for."""
    pages: dict[int, int]
    """The pages to export, in their documents' order: by its number, each one's index in the layout."""
    frames: dict[int, Frame]
    names: dict[int, str]
    transcripts: dict[int, list[Transcript]]
    """These three also go by the pages' numbers."""
    numbers: np.ndarray
    """(n,): the number of each fragment's page, or 0."""
    documents: list[Document]
    """Those with a page to export, and only such pages of theirs; then those proposed among the rest."""
    extract: bool
    """Whether pages were chosen. Nothing is then shown or said of the other paper."""
    seams: list[ExportedJoin]
    gaps: list[ExportedJoin]
    """Those that are still open. They are not among the `seams`."""
    uncertain: frozenset[int]
    """The pieces that may belong to another page."""
    log: list[Entry]
    in_force: frozenset[int]
    disputes: list[Entry]
    aside: dict[int, str]
    status: Status
    expected_errors: float
    """On the pages of an extract, or else in the whole case."""
    writing_errors: float
    poor: bool
    shown: list[int]
    """The fragments that the export tells of, by name: not those cut again, nor those outside an extract."""

    @property
    def unplaced(self) -> list[int]:
        return [index for index in self.shown if self.layout.pages[index] == UNPLACED]

    def standing(self, *actions: str) -> list[Entry]:
        return [entry for entry in self.log if entry.action in actions and entry.number in self.in_force]


def checked_pages(case: Case, pages: Iterable[int]) -> list[int]:
    chosen, count = sorted(set(pages)), case.layout.page_count
    if not chosen:
        raise InputError(f"{case.path}: no page was chosen")
    for page in chosen:
        if not 0 <= page < count:
            raise InputError(f"{case.path}: there is no page {page + 1}; it has {counted(count, 'page')}")
    return chosen


def _ink_on_record(case: Case, pages: list[int] | None) -> SeamInk:
    """Measured afresh on these pages and beside them, since a report must not rest on working data."""
    layout, traits = case.layout, np.zeros(len(case.pile), TRAITS)
    wanted = np.flatnonzero(np.isin(layout.pages, layout.pages if pages is None else pages))
    wanted = np.union1d(wanted, layout.links["b"][np.isin(layout.links["a"], wanted)])
    traits[wanted] = traits_of(case.record.fragments(wanted.tolist()))
    return SeamInk(traits, case.pile.sizes)


def take_snapshot(case: Case, pages: Iterable[int] | None = None) -> Snapshot:
    """Of the case as it was last refreshed. `pages` count from 0."""
    pages = None if pages is None else list(pages)
    ink = _ink_on_record(case, pages)
    with case.store.lock:
        remaining = case.audit.remaining_with(ink)
        layout, extract, log, status = case.layout, pages is not None, case.log, case.status()
        chosen = list(range(layout.page_count)) if pages is None else checked_pages(case, pages)
        wanted = set(chosen)
        documents = [
            document._replace(pages=own)
            for document in case.documents
            if (own := [page for page in document.pages if page in wanted])
        ]
        documents += proposed_documents(case, chosen)
        in_order = dict.fromkeys([*(page for document in documents for page in document.pages), *chosen])
        numbered = {case.page_numbers[page]: page for page in in_order}
        # These are kept once read, so scans that a colleague adds from here on do not stop the export.
        _ = case.scans, case.record.skipped, case.record.made, case.record.identity, case.record.intake_notes
        shown = np.isin(layout.pages, chosen if extract else [UNPLACED, *chosen])
        shown[list(case.retired)] = False
        joins = layout.joins[np.isin(layout.pages[layout.joins["a"]], chosen)]
        is_gap, is_open = joins["side"] == Side.GAP, open_gaps(joins, case.audit.accepted_rows(joins))
        seams, gaps, bridged = (seams_of(case, joins[rows]) for rows in (~is_gap, is_open, is_gap & ~is_open))
        snapshot = Snapshot(
            layout=layout,
            fragments=OnDemand(case.fragment, len(layout.pages)),
            pages=numbered,
            frames={},
            names={number: case.page_name(page) for number, page in numbered.items()},
            transcripts={
                number: [each for each in case.transcripts(page) if not (extract and each.lost_pieces)]
                for number, page in numbered.items()
            },
            numbers=np.array([*case.page_numbers, 0])[layout.pages],
            documents=documents,
            extract=extract,
            seams=seams,
            gaps=gaps,
            uncertain=uncertain_pieces(layout, case.pile, seams + gaps + bridged),
            log=log,
            in_force=frozenset(entry.number for entry in log if case.in_force(entry)),
            disputes=case.disputes,
            aside=case.aside,
            status=status,
            expected_errors=float(remaining.by_page[chosen].sum()) if extract else status.expected_errors,
            writing_errors=float(remaining.in_writing_by_page[chosen].sum())
            if extract
            else remaining.in_writing,
            poor=remaining.poor,
            shown=sorted(np.flatnonzero(shown).tolist(), key=case.names.__getitem__),
        )
    for number, page in numbered.items():  # it reads every piece, so others may use the case meanwhile
        snapshot.frames[number] = frame_of(poses_of(layout, layout.members(page)), case.pile, case.fragment)
    return snapshot
