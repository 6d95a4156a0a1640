"""Cases made by hand, for tests that need a particular pile or a particular mistake."""

import hashlib
from dataclasses import replace

import numpy as np

from engine.case.draft import Draft
from engine.case.record import Lot, Record
from engine.case.working import BatchShelf, workshop_for
from engine.model import Join, Side, Source, join_table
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


def rewritten(solved, path, layout):
    """A case with the pieces and evidence of an open one, and another layout."""
    evidence, sources = solved.recorder.working.evidence, list(solved.record.sources())
    return write_case(
        path, list(solved.fragments()), evidence, solved.settings, layout=layout, sources=sources
    )


def two_readings(solved, path):
    """Of two grid pages, whose last two columns may as well be exchanged. Also each page's pieces by row."""
    layout = solved.layout
    at = [
        members[np.lexsort((layout.poses[members, 0], layout.poses[members, 1].round()))].reshape(4, 6)
        for members in map(layout.members, (0, 1))
    ]
    joins, links = layout.joins.copy(), []
    joins["confidence"] = 0.999
    for own, other in at, at[::-1]:
        for a, b, twin in zip(own[:, 3], own[:, 4], other[:, 4], strict=True):
            joins["confidence"][np.isin(joins["a"], (a, b)) & np.isin(joins["b"], (a, b))] = 0.5
            links.append((Join(a, twin, Side.RIGHT, layout.pose(a).inverse() @ layout.pose(b)), 0, 0.48, 4))
    return rewritten(solved, path, replace(layout, joins=joins, links=join_table(links))), at
