"""One state of a case, so that every exported file tells the same story while colleagues work on."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from engine.case import DOUBTFUL_BELOW, Case, Entry, Status
from engine.compose import Frame, frame_of
from engine.errors import InputError
from engine.model import UNPLACED, Fragment, Layout, join_at
from engine.model.join import SUREST
from engine.model.packing import OnDemand
from engine.reading.stored import poses_of
from engine.text import counted

Review = Literal["examined", "bulk", "none"]


class Seam(NamedTuple):
    """A join on a page. `page`, `a`, `b` and `side` are as in layout.json."""

    ends: tuple[int, int]
    """The two fragments, in either order."""
    page: int
    a: str
    b: str
    side: str
    confidence: float
    """The engine's. If a person examined the join, it is the figure that they saw."""
    accepted: Entry | None

    @property
    def status(self) -> str:
        return "accepted" if self.accepted else "proposed"

    @property
    def doubtful(self) -> bool:
        return self.review != "examined" and self.confidence < DOUBTFUL_BELOW

    @property
    def review(self) -> Review:
        """Whether a person accepted this join on its own, or with many at once, or not at all."""
        return "none" if not self.accepted else "examined" if self.accepted.action == "accept" else "bulk"


@dataclass(frozen=True, eq=False)
class Snapshot:
    layout: Layout
    fragments: Sequence[Fragment]
    """Each is read from the case when it is asked for."""
    frames: dict[int, Frame]
    """Of the pages to export, by their numbers, from 1."""
    extract: bool
    """Whether pages were chosen. Nothing of the other paper is then shown."""
    seams: list[Seam]
    log: list[tuple[Entry, bool]]
    """Each entry, and whether it is in force."""
    aside: frozenset[int]
    status: Status
    poor: bool
    shown: list[int]
    """The fragments that the export tells of, by name: not those cut again, nor those outside an extract."""

    @property
    def unplaced(self) -> list[int]:
        return [index for index in self.shown if self.layout.pages[index] == UNPLACED]


def checked_pages(case: Case, pages: Iterable[int]) -> list[int]:
    chosen, count = sorted(set(pages)), case.layout.page_count
    if not chosen:
        raise InputError(f"{case.path}: no page was chosen")
    for page in chosen:
        if not 0 <= page < count:
            raise InputError(f"{case.path}: there is no page {page + 1}; it has {counted(count, 'page')}")
    return chosen


def take_snapshot(case: Case, pages: Iterable[int] | None = None) -> Snapshot:
    """`pages` count from 0."""
    with case.store.lock:
        layout = case.settle()
        chosen = range(layout.page_count) if pages is None else checked_pages(case, pages)
        seams = _seams(case, layout, layout.joins[np.isin(layout.pages[layout.joins["a"]], chosen)])
        log = [(entry, case.in_force(entry)) for entry in case.log]
        aside, status, poor = case.constraints.aside, case.status(), case.is_poor
        # These are kept once read, so scans that a colleague adds from here on do not stop the export.
        _ = case.scans, case.skipped, case.made, case.identity, case.intake_notes
        shown = np.isin(layout.pages, chosen if pages is not None else [UNPLACED, *chosen])
        shown[list(case.retired)] = False
    fragments = OnDemand(case.fragment, len(layout.pages))
    frames = {
        page + 1: frame_of(poses_of(layout, layout.members(page)), case.pile, case.fragment)
        for page in chosen
    }
    return Snapshot(
        layout,
        fragments,
        frames,
        pages is not None,
        seams,
        log,
        aside,
        status,
        poor,
        sorted(np.flatnonzero(shown).tolist(), key=case.names.__getitem__),
    )


def _seams(case: Case, layout: Layout, joins: np.ndarray) -> list[Seam]:
    seams = []
    for row, entry in enumerate(case.provenance(joins)):
        join, confidence = join_at(joins, row), float(joins["confidence"][row])
        if entry and entry.action == "accept" and entry.confidence is not None:
            confidence = entry.confidence
        page = int(layout.pages[join.a]) + 1
        a, b, side = case.words(join)
        seams.append(Seam(join[:2], page, a, b, sys.intern(side), round(min(confidence, SUREST), 6), entry))
    return sorted(seams, key=lambda seam: seam[1:5])
