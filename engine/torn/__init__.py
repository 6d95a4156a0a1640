"""Hand-torn paper, as a `Kind`.

`paper/` follows Richter, Ries and Lienhart, "Evaluation of Discriminative Models for the Reconstruction
of Hand-Torn Documents". `best/` goes past it. The modules here serve both.
"""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Join, Layout, Pile, Pose, Settings, Side
from engine.torn.best import method as best
from engine.torn.best.candidates import alignments_of
from engine.torn.outlines import Outlines
from engine.torn.paper import method as paper
from engine.torn.tables import as_joins, distinct, from_table
from engine.torn.weights import shipped
from engine.work import Progress

METHODS = {"best": best, "paper": paper}
BY_HAND = 9  # alignments offered for a join by hand: one for each number key
TRIES_BY_HAND = 60  # rough alignments that they are chosen from


def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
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


def align(pile: Pile, evidence: Evidence, settings: Settings, a: int, b: int, side: Side) -> list[Join]:
    """The pair's candidates, then a deeper search. Pieces with no edge in common are laid side by side."""
    outlines, known = Outlines.stored(evidence.extras), evidence.candidates
    known = from_table(known[np.isin(known["a"], (a, b)) & np.isin(known["b"], (a, b))])
    fray = evidence.extras["fray"].item()
    seams = np.r_[
        known, alignments_of(outlines, np.array([[a, b]]), fray, shipped("belief"), tries=TRIES_BY_HAND)
    ]
    joins = [join.seen_from(a) for join in as_joins(seams[distinct(seams, pile, per_pair=BY_HAND)])]
    return joins or [Join(a, b, Side.TEAR, Pose(float(pile.sizes[[a, b], 0].mean())))]
