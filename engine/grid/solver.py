"""The solver (see `engine.model.Solver`): score every seam, grow clusters, repair them, rate the joins."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.grid import sketches
from engine.grid.clusters import Clusters
from engine.grid.confidence import rated
from engine.grid.contacts import LatticeScorer
from engine.grid.growth import Growth, grow
from engine.grid.hindsight import hindsight_of
from engine.grid.pages import layout_of, unplaced
from engine.grid.repair import Repair, Repaired
from engine.grid.scores import PileScores
from engine.grid.scoring import score_pile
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
    scores = score_pile(fragments, pile, settings.seed, progress)
    return Evidence(Seams(scores, pile, Constraints(), np.arange(len(pile))).candidates(), scores._asdict())


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> LatticeScorer:
    return LatticeScorer(PileScores(**evidence.extras), settings.kind)


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    seams = Seams(PileScores(**evidence.extras), pile, constraints, members)
    if len(seams) < 2:
        return unplaced(len(pile))
    repaired = arranged(seams, progress)
    return layout_of(seams, *rated(repaired.best.clusters, seams, hindsight_of(repaired, seams)), len(pile))


def arranged(seams: Seams, progress: Progress) -> Repaired:
    start = Growth.of(Clusters.joined(seams.steps, len(seams), seams.accepted))
    return Repair(grow(start.clusters, seams, start.closings, progress=progress), seams).run(progress)
