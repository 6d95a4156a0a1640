"""A large case made without solving it, by repeating the pages of a small one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.case import Case
from engine.case.draft import Draft
from engine.case.record import Lot
from engine.case.working import BatchShelf, put_traits
from engine.model import Pile
from engine.model.tables import stacked
from engine.parts.division import Part
from engine.parts.layouts import Laid, overlaid, unplaced
from engine.parts.part import outward


def repeated(solved: Case, copies: int, path: Path) -> Path:
    """`solved` has one batch. Each copy has parts of its own, which must be loaded as a real bag's are."""
    record, count = solved.record, len(solved.names)
    each = np.arange(copies * count).reshape(copies, count)
    names = [f"{copy}-{name}" for copy in range(copies) for name in solved.names]
    pile, scans = Pile.joined([solved.pile] * copies), record.scan_of.tolist() * copies
    lot = Lot(names, pile, record.kinds, np.zeros(each.size, np.int32), scans=scans)

    layout = overlaid(unplaced(each.size), [Laid(members, solved.layout) for members in each])
    for table in layout.joins, layout.links:  # or the queue would ask about one seam in every copy in turn
        table["stake"] *= np.random.default_rng(0).lognormal(size=len(table))

    settings = solved.settings.for_kind(record.kinds[0])
    shelf = BatchShelf(solved.store, 0, settings)
    division = shelf.division()
    assert division
    parts = [Part(part.key, members[part.members]) for members in each for part in division.parts]
    across = stacked(*(outward(division.across, members) for members in each))

    with Draft(path, "repeated") as draft:
        draft.put_intake(solved.settings, record.sources(), record.packed(range(count)) * copies, lot)
        (own := BatchShelf(draft.store, 0, settings)).copy(shelf)
        with draft.store.writing():
            own.settle(replace(division, members=each.ravel(), parts=parts, across=across))
            put_traits(draft.store, 0, np.tile(solved.recorder.working.traits, copies))
        draft.put_layout(layout, pile)
        draft.publish()
    return path
