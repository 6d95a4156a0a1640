"""How far a case has got."""

from typing import NamedTuple

import numpy as np

from engine.case.decisions import faces_of
from engine.case.ledger import Ledger
from engine.case.log import Entry
from engine.case.queue import Open
from engine.case.record import Record
from engine.case.remaining import Remaining
from engine.model import UNPLACED, Side
from engine.model.tables import open_gaps


class Status(NamedTuple):
    fragments: int
    pages: int
    placed: int
    unplaced: int
    """Not counting the blank fragments and those set aside."""
    blank: int
    aside: int
    joins: int
    accepted: int
    rejected: int
    questions: int
    """Joins and links still open."""
    doubtful: int
    """Those of the questions on which the layout may well be wrong."""
    expected_errors: float
    """False joins made plus true joins missed."""
    disputes: int
    log_entries: int
    writing_errors: float
    """Those of the `expected_errors` that are at seams which ink crosses."""
    gaps: int
    """Places where the engine has left room for paper that is probably lost. `joins` does not count them."""
    by_context: int
    """Gaps that an operator made or accepted."""


def open_disputes(ledger: Ledger) -> list[Entry]:
    """Refused answers whose obstacle still stands, and joins still made that a blind check called false."""
    history = ledger.history
    refused = [entry for entry in history.standing("dispute") if entry.detail["target"] in history.in_force]
    return sorted([*refused, *filter(ledger.objects, history.standing("check"))], key=lambda e: e.number)


def status_of(ledger: Ledger, queue: Open, held: np.ndarray, remaining: Remaining) -> Status:
    """`held` has the rows of the accepted joins."""
    layout, rules = ledger.layout, ledger.rules
    loose = layout.pages == UNPLACED
    lost = loose & ~rules.pile.blank
    lost[list(rules.aside)] = False
    contacts, accepted = layout.joins["side"] != Side.GAP, np.zeros(len(layout.joins), bool)
    accepted[held] = True
    gaps = open_gaps(layout.joins, accepted)
    return Status(
        fragments=len(loose),
        pages=layout.page_count,
        placed=int((~loose).sum()),
        unplaced=int(lost.sum()),
        blank=int(rules.pile.blank.sum()),
        aside=len(rules.aside),
        joins=int(np.count_nonzero(contacts)),
        accepted=int(np.count_nonzero(accepted & contacts)),
        rejected=len(ledger.history.standing("reject")),
        questions=len(queue.table),
        doubtful=len(queue.doubtful),
        expected_errors=remaining.total,
        writing_errors=remaining.in_writing,
        disputes=len(open_disputes(ledger)),
        log_entries=len(ledger.history.entries),
        gaps=int(np.count_nonzero(gaps & ~accepted)),
        by_context=int(np.count_nonzero(gaps & accepted)),
    )


def set_aside(ledger: Ledger, record: Record) -> dict[int, str]:
    """Each piece that is set aside, and the operator who did so; '' if it was intake."""
    by_people = {
        face: entry.operator
        for entry in ledger.history.standing("aside")
        for face in faces_of([record.index(entry.detail["fragment"])], record.pile)
    }
    return {piece: by_people.get(piece, "") for piece in sorted(ledger.rules.aside.keys() - ledger.retired)}
