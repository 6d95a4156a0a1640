"""Cases made by hand, for tests that need a particular pile or a particular mistake."""

import hashlib

import numpy as np

from engine.case.draft import Draft
from engine.case.record import Lot, Record
from engine.case.working import BatchShelf, workshop_for
from engine.model import Source
from engine.parts.division import Division, Part
from engine.parts.part import pack_evidence
from engine.parts.solver import solve
from engine.work import silent


def write_case(path, fragments, evidence, settings, *, layout=None, backs=None, sources=None):
    """Without a `layout` the kind assembles one. Without `sources` the case holds one stand-in scan."""
    lot = Lot.of(fragments, [settings.kind], backs=backs)
    sources = sources or [Source("scan.png", hashlib.sha256(b"scan").hexdigest(), b"scan")]
    with Draft(path, "by hand") as draft:
        draft.put_intake(settings, sources, fragments, lot)
        shelf, members = BatchShelf(draft.store, 0, settings), np.arange(len(fragments))
        shelf["by hand"] = pack_evidence(evidence)
        division = Division(members, [Part("by hand", members)])
        workshop = workshop_for(Record(draft.store), shelf, silent)
        layout = layout or solve(workshop, members, earlier=division).layout
        with draft.store.writing():
            shelf.settle(division)
        draft.put_layout(layout, lot.pile)
        draft.publish()
    return path
