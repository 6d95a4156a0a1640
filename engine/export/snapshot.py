"""One state of a case, so that every exported file tells the same story while colleagues work on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.case import Case, Entry, Status
from engine.export.frame import Frame, frames_of
from engine.model import Fragment, Join, Layout, join_at
from engine.work import Progress, silent


class Seam(NamedTuple):
    """A join on a page. `a`, `b` and `side` are as in layout.json."""

    join: Join
    page: int
    a: str
    b: str
    side: str
    confidence: float
    accepted: Entry | None

    @property
    def status(self) -> str:
        return "accepted" if self.accepted else "proposed"


@dataclass(frozen=True, eq=False)
class Snapshot:
    layout: Layout
    fragments: list[Fragment]
    """With masks and pictures that take no memory: their shapes are right, their pixels are not."""
    frames: list[Frame]
    seams: list[Seam]
    log: list[tuple[Entry, bool]]
    """Each entry, and whether it is in force."""
    aside: frozenset[int]
    status: Status


def take_snapshot(case: Case, progress: Progress = silent) -> Snapshot:
    while True:
        layout = case.settle(progress)
        with case.store.lock:
            if case.stale or case.layout is not layout:
                continue
            seams = _seams(case, layout)
            log = [(entry, case.in_force(entry)) for entry in case.log]
            aside, status = case.constraints.aside, case.status()
            break
    fragments = [_without_pixels(case.fragment(index)) for index in range(len(case.names))]
    frames = frames_of(layout, case.pile, np.array([fragment.to_picture[:, :2] for fragment in fragments]))
    return Snapshot(layout, fragments, frames, seams, log, aside, status)


def _seams(case: Case, layout: Layout) -> list[Seam]:
    seams = []
    for row, accepted in enumerate(case.accepted_rows(layout.joins)):
        join = join_at(layout.joins, row)
        page, confidence = int(layout.pages[join.a]) + 1, round(float(layout.joins["confidence"][row]), 6)
        seams.append(Seam(join, page, *case.words(join), confidence, case.answer(join) if accepted else None))
    return sorted(seams, key=lambda seam: seam[1:5])


def _without_pixels(fragment: Fragment) -> Fragment:
    nothing = np.broadcast_to(np.False_, fragment.mask.shape)
    return replace(fragment, picture=nothing, mask=nothing)
