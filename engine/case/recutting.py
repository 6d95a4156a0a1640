"""Mending a badly cut fragment. New fragments take its place; it stays in the record, out of play."""

from collections.abc import Sequence

import numpy as np

from engine.case.log import Entry
from engine.case.reassembly import bring_in
from engine.case.record import Lot
from engine.case.recorder import Recorder
from engine.errors import InputError
from engine.model import Fragment
from engine.model.packing import pack
from engine.work import Progress

Line = tuple[tuple[float, float], tuple[float, float]]
"""Two points, in pixels of the scan."""
EXAMPLES = 10  # other fragments of the batch, after which the new ones are treated


def split(recorder: Recorder, fragment: int, line: Line | None, progress: Progress) -> Entry:
    from engine.intake.recut import split_piece  # most commands never need intake

    (old,), kind, like = _originals(recorder, [fragment])
    pieces = split_piece(
        recorder.record.source(old.sha256), old, kind, recorder.record.names, line, like=like
    )
    return _replace(recorder, [fragment], pieces, progress)


def merge(recorder: Recorder, a: int, b: int, progress: Progress) -> Entry:
    from engine.intake.recut import merge_pieces

    (one, other), kind, like = _originals(recorder, [a, b])
    piece = merge_pieces(
        recorder.record.source(one.sha256), one, other, kind, recorder.record.names, like=like
    )
    return _replace(recorder, [a, b], [piece], progress)


def _originals(recorder: Recorder, fragments: list[int]) -> tuple[list[Fragment], str, list[Fragment]]:
    """The fragments to be replaced, their kind of paper, and some others of their batch."""
    recorder.check_writable()
    record, ledger = recorder.record, recorder.ledger
    for fragment in fragments:
        if fragment in ledger.retired or fragments.count(fragment) > 1:
            raise InputError(f"{record.names[fragment]} was already cut again, or is named twice")
    batch = int(ledger.batch_of[fragments[0]])
    others = np.setdiff1d(ledger.members(batch), fragments)[:EXAMPLES].tolist()
    return list(record.fragments(fragments)), record.kinds[batch], list(record.fragments(others))


def _replace(recorder: Recorder, old: list[int], new: Sequence[Fragment], progress: Progress) -> Entry:
    record = recorder.record
    lot = Lot.of(new, record.kinds, np.full(len(new), recorder.ledger.batch_of[old[0]]))
    names = [record.names[fragment] for fragment in old]
    detail = {"replaces": names, "replaced": " and ".join(names), "made": " and ".join(lot.names)}
    return bring_in(recorder, lot, list(map(pack, new)), "recut", lambda _: detail, progress, old)
