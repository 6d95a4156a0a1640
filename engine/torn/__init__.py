"""Paper torn by hand or cut with scissors, as a `Solver`.

`paper/` follows Richter, Ries and Lienhart, "Evaluation of Discriminative Models for the Reconstruction
of Hand-Torn Documents". `best/` goes past it. The modules here serve both.
"""

from collections.abc import Sequence

import numpy as np

from engine.model import Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.torn.best import method as best
from engine.torn.contact_scorer import TornScorer
from engine.torn.evidence import TornEvidence
from engine.torn.paper import method as paper
from engine.work import Progress

METHODS = {"best": best, "paper": paper}
WORKING_VERSION = 4
SHARES_OUT = LEARNS = False
DIVIDER = None


def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
) -> Evidence:
    return METHODS[settings.method].propose(fragments, pile, progress).packed()


def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    stored = TornEvidence.unpacked(evidence)
    return METHODS[settings.method].assemble(pile, stored, constraints, members, progress)


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> TornScorer:
    """The same for both methods, since the paper has no score for pieces at any given pose."""
    stored = TornEvidence.unpacked(evidence)
    return TornScorer(pile, stored.outlines, stored.fray, stored.candidates)
