"""The true neighbours that a large batch's short cuts lose."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.case import Case
from engine.case.working import BatchShelf, workshop_for
from engine.evaluate.truth import MISSING, Truth
from engine.parts.sketches import Sketches
from engine.work import silent

MOST_ASKING = 5000  # pieces for which the shortlist is made again, against the whole batch


class Losses(NamedTuple):
    not_shortlisted: float
    """The share of the inked pairs that the first shortlist lacks."""
    parted: float
    """The share of all pairs that share no part, and so were never scored in full."""


def losses(case: Case, truth: Truth) -> Losses:
    """Of the case's first batch. One that is a single part loses nothing."""
    record, batch = case.record, case.recorder.working.batch(0)
    division = batch.division
    pairs = [(pair.a, pair.b, pair.inked) for pair in truth.pairs if MISSING not in pair[:2]]
    a, b, inked = np.array(pairs).T
    parted = float(np.mean(batch.shared_parts(a, b) < 0))
    if not division.gauge:
        return Losses(0.0, parted)
    workshop = workshop_for(record, BatchShelf(record.store, 0, record.settings), silent)
    sketches, members = Sketches.of(workshop, replace(division, metric={})), division.members
    asking = np.arange(len(members)) % -(-len(members) // MOST_ASKING) == 0  # the order is that of a hash
    listed = sketches.shortlist(np.ones((len(members), 4), bool), asking)
    known = set(map(frozenset, zip(*(members[listed[end]].tolist() for end in "ab"), strict=True)))
    asked = (inked > 0) & np.isin(a, members[asking])
    found = [frozenset(pair) in known for pair in zip(a[asked].tolist(), b[asked].tolist(), strict=True)]
    return Losses(1 - float(np.mean(found)), parted)
