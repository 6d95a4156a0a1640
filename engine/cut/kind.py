"""The solver (see `engine.model.Solver`)."""

from collections.abc import Sequence

import numpy as np

from engine.cut.candidates import ranked
from engine.cut.contacts import LatticeScorer
from engine.cut.decided import Decided, taking_part
from engine.cut.grid import solver as grid
from engine.cut.pages import layout_of
from engine.cut.paper import elm, rows
from engine.cut.scores import PileScores
from engine.cut.scoring.pipeline import score_pile
from engine.cut.shortlist import search
from engine.cut.strips import solver as strips
from engine.errors import InputError
from engine.model import (
    JOINS,
    UNPLACED,
    Constraints,
    ContactScorer,
    Evidence,
    Fragment,
    Layout,
    Pile,
    Settings,
)
from engine.work import Progress, repeatable

WORKING_VERSION = 4
SHARES_OUT = LEARNS = False
DIVIDER = search

SCORERS = {"best": score_pile, "paper": elm.score_pile}
SOLVERS = {
    ("best", "grid"): grid.solve,
    ("best", "strips"): strips.solve,
    ("paper", "grid"): rows.solve,
    ("paper", "strips"): rows.solve,
}


@repeatable()
def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
) -> Evidence:
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    scores = SCORERS[settings.method](fragments, pile, settings, progress)
    candidates, partners = ranked(pile, scores, progress)
    return Evidence(candidates, scores.to_arrays() | {"partners": partners})


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    scores = PileScores.from_arrays(evidence.extras, pile, settings.kind)
    # A blank strip can be placed by the wiggles of its edges, but nothing places a blank rectangle.
    fragments = taking_part(pile, constraints, members, blanks=scores.lattice.turning)
    if len(fragments) < 2:
        return Layout(np.full(len(pile), UNPLACED), np.zeros((len(pile), 3)), *np.zeros((2, 0), JOINS))
    scores = scores.among(fragments)
    decided = Decided.of(constraints, scores.lattice, fragments)
    solution = SOLVERS[settings.method, settings.kind](scores, decided, progress)
    return layout_of(solution, scores, decided, fragments, len(pile))


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> ContactScorer:
    return LatticeScorer(
        PileScores.from_arrays(evidence.extras, pile, settings.kind), evidence.extras["partners"], settings
    )
