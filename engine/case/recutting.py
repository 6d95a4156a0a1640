"""Mending a badly cut fragment. New fragments take its place; it stays in the record, out of play."""

import numpy as np

from engine.case.log import Entry
from engine.case.reassembly import bring_in
from engine.case.record import Lot
from engine.case.recorder import Recorder
from engine.errors import InputError
from engine.kinds import KINDS, Kind
from engine.model import Fragment
from engine.model.packing import pack
from engine.work import Progress

Line = tuple[tuple[float, float], tuple[float, float]]
"""Two points, in pixels of the scan."""
EXAMPLES = 10  # other fragments of the batch, after which the new ones are treated


def split(recorder: Recorder, fragment: int, line: Line | None, progress: Progress) -> Entry:
    from engine.intake.recut import split_piece  # most commands never need intake
    from engine.intake.recut_backs import line_behind

    record, back = recorder.record, int(recorder.record.pile.backs[fragment])
    (old,), kind, like = _originals(recorder, [fragment])
    fronts = split_piece(record.source(old.sha256), old, kind, record.names, line, like=like)
    if back < 0:
        return _replace(recorder, [fragment], fronts, [], progress)
    other, taken = record.fragment(back), [*record.names, *(part.name for part in fronts)]
    behind = line and line_behind(line, old, other)
    backs = split_piece(record.source(other.sha256), other, kind, taken, behind, like=like)
    return _replace(recorder, [fragment], fronts, backs, progress)


def merge(recorder: Recorder, a: int, b: int, progress: Progress) -> Entry:
    from engine.intake.recut import merge_pieces

    record, backs = recorder.record, recorder.record.pile.backs[[a, b]].tolist()
    (one, other), kind, like = _originals(recorder, [a, b])
    if b in backs:
        raise InputError(f"{one.name} and {other.name} are two faces of one piece")
    front = merge_pieces(record.source(one.sha256), one, other, kind, record.names, like=like)
    if max(backs) < 0:
        return _replace(recorder, [a, b], [front], [], progress)
    if min(backs) < 0:
        raise InputError(f"only one of {one.name} and {other.name} has a back, which merging them would lose")
    one, other = record.fragments(backs)
    back = merge_pieces(record.source(one.sha256), one, other, kind, [*record.names, front.name], like=like)
    return _replace(recorder, [a, b], [front], [back], progress)


def _originals(recorder: Recorder, fragments: list[int]) -> tuple[list[Fragment], Kind, list[Fragment]]:
    """The fragments to be replaced, their kind of paper, and some others of their batch."""
    recorder.check_writable()
    record, ledger = recorder.record, recorder.ledger
    for fragment in fragments:
        if fragment in ledger.retired or fragments.count(fragment) > 1:
            raise InputError(f"{record.names[fragment]} was already cut again, or is named twice")
    batch = int(ledger.batch_of[fragments[0]])
    others = np.setdiff1d(ledger.members(batch), fragments)[:EXAMPLES].tolist()
    return list(record.fragments(fragments)), KINDS[record.kinds[batch]], list(record.fragments(others))


def _replace(
    recorder: Recorder, old: list[int], fronts: list[Fragment], backs: list[Fragment], progress: Progress
) -> Entry:
    """`backs` were cut from the other faces of the `old` fragments, if those have any."""
    record, new, others = recorder.record, fronts, None
    if backs:
        from engine.intake.recut_backs import laid_behind

        old = [*old, *record.pile.backs[old].tolist()]
        new = [*fronts, *laid_behind(fronts, backs, *record.fragments([old[0], old[len(old) // 2]]))]
        others = np.roll(np.arange(len(new), dtype=np.int32), len(fronts))
    lot = Lot.of(new, record.kinds, np.full(len(new), recorder.ledger.batch_of[old[0]]), others)
    names = [record.names[fragment] for fragment in old]
    detail = {"replaces": names, "replaced": " and ".join(names), "made": " and ".join(lot.names)}
    return bring_in(recorder, lot, list(map(pack, new)), "recut", lambda _: detail, progress, old)
