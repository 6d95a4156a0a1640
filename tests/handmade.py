"""Cases made by hand, for tests that need a particular pile or a particular mistake."""

import hashlib

import numpy as np

from engine.batches import ScoredBatch
from engine.case.draft import Draft
from engine.case.record import Lot
from engine.model import Constraints, Source
from engine.work import silent


def write_case(path, fragments, evidence, settings, *, layout=None, backs=None, sources=None):
    """Without a `layout` the kind assembles one. Without `sources` the case holds one stand-in scan."""
    lot = Lot.of(fragments, [settings.kind], backs=backs)
    batch = ScoredBatch(lot.pile, np.arange(len(fragments)), settings, evidence)
    sources = sources or [Source("scan.png", hashlib.sha256(b"scan").hexdigest(), b"scan")]
    with Draft(path, "by hand") as draft:
        draft.put_intake(settings, sources, fragments, lot)
        draft.put_batches([batch])
        draft.put_layout(
            layout or batch.assemble(Constraints(), np.ones(len(fragments), bool), silent), lot.pile
        )
        draft.publish()
    return path
