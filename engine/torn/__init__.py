"""Hand-torn paper, as a `Kind`.

`paper/` follows Richter, Ries and Lienhart, "Evaluation of Discriminative Models for the Reconstruction
of Hand-Torn Documents". `best/` goes past it. The modules here serve both.
"""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Join, Layout, Pile, Settings, Side
from engine.torn.best import method as best
from engine.torn.contact_scorer import TornScorer
from engine.torn.outlines import Outlines
from engine.torn.paper import method as paper
from engine.work import Progress

METHODS = {"best": best, "paper": paper}
WORKING_VERSION = 2
LEARNS = False


def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
    accepted: Sequence[Join] = (),
) -> Evidence:
    if settings.duplex:
        raise InputError("--duplex is for cut paper; without it, each face of a torn page becomes a page")
    return METHODS[settings.method].propose(fragments, pile, progress)


def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    progress("Assembling", 0, 1)
    layout = METHODS[settings.method].assemble(pile, evidence, constraints, members)
    progress("Assembling", 1, 1)
    return layout


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> TornScorer:
    """The same for both methods, since the paper has no score for pieces at any given pose."""
    outlines, fray = Outlines.stored(evidence.extras), evidence.extras["fray"].item()
    return TornScorer(pile, outlines, fray, evidence.candidates)


def align(pile: Pile, evidence: Evidence, settings: Settings, a: int, b: int, side: Side) -> list[Join]:
    return scorer(pile, evidence, settings).align(a, b, side)
