"""Cases made by hand, for tests that need a particular pile or a particular mistake."""

import hashlib

import numpy as np

from engine.case.draft import Draft
from engine.kinds import kind_of_paper
from engine.model import Constraints, Pile, Source
from engine.work import silent


def write_case(path, fragments, evidence, settings, *, layout=None, backs=None, sources=None):
    """Without a `layout` the kind assembles one. Without `sources` the case holds one stand-in scan."""
    pile = Pile.of(fragments, backs)
    if layout is None:
        kind = kind_of_paper(settings.kind)
        layout = kind.assemble(pile, evidence, settings, Constraints(), np.arange(len(pile)), silent)
    sources = sources or [Source("scan.png", hashlib.sha256(b"scan").hexdigest(), b"scan")]
    with Draft(path, "by hand") as draft:
        draft.put_intake(settings, sources, fragments, pile)
        draft.put_evidence(evidence)
        draft.put_layout(layout, pile, evidence)
        draft.publish()
    return path
