"""Mending a badly cut fragment or sheet. New fragments take the place of old, which stay in the record."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.case.log import Entry
from engine.case.reassembly import bring_in
from engine.case.record import Lot
from engine.case.recorder import Recorder
from engine.errors import InputError
from engine.kinds import KINDS, Kind
from engine.model import Fragment
from engine.model.packing import pack
from engine.text import counted
from engine.work import Progress

Point = tuple[float, float]
"""In pixels of the scan."""
Line = tuple[Point, Point]
SAMPLE = 60  # fragments that stand for a batch, when a sheet's new pieces are sorted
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


def mend(
    recorder: Recorder,
    fragment: int,
    ignore: Sequence[Line],
    paper: Sequence[Point],
    backdrop: Sequence[Point],
    progress: Progress,
) -> Entry:
    from engine.intake import Held
    from engine.intake.faces import NO_OTHER_FACE
    from engine.intake.marks import Marks
    from engine.intake.mending import mend_sheet
    from engine.intake.names import made_unique

    record, ledger = recorder.record, recorder.ledger
    (one,), _, _ = _originals(recorder, [fragment])
    batch_of = np.full(len(record.names), -1)
    for batch in range(len(record.kinds)):
        batch_of[ledger.members(batch)] = batch
    in_file = np.setdiff1d(np.flatnonzero(record.scan_of == one.sha256), list(ledger.retired)).tolist()
    on_sheet = {i: f for i, f in zip(in_file, record.fragments(in_file), strict=True) if f.frame == one.frame}
    indices = list(on_sheet)
    samples = [np.setdiff1d(ledger.members(batch), indices)[:SAMPLE] for batch in range(len(record.kinds))]
    others = np.concatenate(samples).tolist()
    held = Held.of(list(record.fragments(others)), record.kinds, batch_of[others], record.source)
    boxes = [np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) for (x0, y0), (x1, y1) in ignore]
    marks = Marks(boxes, list(np.array(paper)), list(np.array(backdrop)))
    source, batches = record.source(one.sha256), batch_of[indices].tolist()
    mended = mend_sheet(source, list(on_sheet.values()), batches, held, record.names, marks)

    # The other face of a replaced piece goes out of play with it, so it comes in again as a piece by itself.
    old = [indices[place] for place in mended.replaced]
    backs = [back for back in record.pile.backs[old].tolist() if back >= 0]
    names = made_unique((record.names[back] for back in backs), record.names)
    faces = [
        replace(record.fragment(b), name=n, warning=NO_OTHER_FACE) for b, n in zip(backs, names, strict=True)
    ]
    new = [*mended.made, *faces]
    lot = Lot.of(new, mended.kinds, np.array([*mended.batches, *ledger.batch_of[backs]], np.int32))
    detail = {
        "replaces": [record.names[index] for index in old + backs],
        "replaced": f"the sheet of {one.name}",
        "made": f"{counted(len(mended.made), 'piece')} in place of {len(old):,}",
        "marks": {"ignore": _rounded(ignore), "paper": _rounded(paper), "backdrop": _rounded(backdrop)},
    }
    return bring_in(recorder, lot, list(map(pack, new)), "recut", lambda _: detail, progress, old + backs)


def _rounded(points: Sequence[Line] | Sequence[Point]) -> list[object]:
    return list(np.round(np.array(points, float), 1).tolist())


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
