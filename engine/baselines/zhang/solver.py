"""The solver (see `engine.model.Solver`)."""

from collections.abc import Sequence

import numpy as np

from engine.baselines.zhang import elm, rows
from engine.baselines.zhang.confidence import ErrorScorer, rated
from engine.errors import InputError
from engine.grid import sketches
from engine.grid.pages import layout_of, unplaced
from engine.grid.scores import PileScores
from engine.grid.seams import Seams
from engine.model import Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.work import Progress, repeatable

WORKING_VERSION = 5
SHARES_OUT = LEARNS = False
DIVIDER = sketches


@repeatable()
def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    scores = elm.score_pile(fragments, pile, settings, progress)
    return Evidence(Seams(scores, pile, Constraints(), np.arange(len(pile))).candidates(), scores._asdict())


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> ErrorScorer:
    return ErrorScorer(PileScores(**evidence.extras), settings.kind)


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    """The published method places every piece, believably or not."""
    seams = Seams(PileScores(**evidence.extras), pile, constraints, members)
    if len(seams) < 2:
        return unplaced(len(pile))
    return layout_of(seams, *rated(rows.arranged(seams, progress), seams), len(pile))
