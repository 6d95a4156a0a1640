"""The loop as a solver (see `engine.model.Solver`)."""

from collections.abc import Sequence

import numpy as np

from engine.edges.shreds import encode
from engine.errors import InputError
from engine.kinds import KINDS
from engine.matching.views import Views
from engine.model import Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.pipeline.contacts import Contacts
from engine.pipeline.loop import advanced, begun
from engine.pipeline.rulings import Rulings
from engine.pipeline.stored import evidence_of, progression_of, scorer_of
from engine.pipeline.verdict import layout_of
from engine.work import Progress, repeatable

WORKING_VERSION = 11
SHARES_OUT = LEARNS = True
DIVIDER = None


@repeatable()
def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
) -> Evidence:
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    views = Views(encode(fragments, KINDS[settings.kind].sides, progress), pile)
    rulings = Rulings(views, Constraints(), np.arange(len(pile)))
    return evidence_of(advanced(begun(views, settings.seed, progress), rulings, settings.seed, progress))


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> Contacts:
    return Contacts(scorer_of(pile, evidence))


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    state = progression_of(pile, evidence, settings.seed)
    if rulings := Rulings(state.scorer.views, constraints, members):
        state = advanced(state, rulings, settings.seed, progress)
    return layout_of(state, rulings)
