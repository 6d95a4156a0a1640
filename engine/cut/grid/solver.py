"""From the log odds of seams to clusters, and to how far each seam can be believed."""

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.confidence import Features, rated, worth_asking
from engine.cut.decided import Decided
from engine.cut.grid.features import DECISIVE, of_made, of_unmade
from engine.cut.grid.growth import CLOSING, grow
from engine.cut.grid.pruning import believable
from engine.cut.grid.repair import Repair
from engine.cut.pages import Solution
from engine.cut.scores import PileScores
from engine.cut.seams import Seams
from engine.work import Progress


def solve(scores: PileScores, decided: Decided, progress: Progress) -> Solution:
    seams = Seams(scores, decided)
    clusters, made_features, unmade_features = arrange(seams, progress)
    made = rated(made_features, seams)
    kept = believable(clusters, made.confidence, scores.lattice, decided.accepted_seams)
    return Solution(made.where(kept), worth_asking(made.where(~kept).plus(rated(unmade_features, seams))))


def arrange(seams: Seams, progress: Progress) -> tuple[Clusters, Features, Features]:
    """The clusters, and the features of their seams and of seams that were not made but may be true."""
    start = Clusters.joined(seams.lattice.steps, len(seams), seams.decided.accepted_seams)
    closings = np.full((len(seams), len(seams.lattice.sides)), np.array((DECISIVE, DECISIVE, 1), CLOSING))
    repair = Repair(grow(start, seams, closings, progress=progress), seams)
    repair.run(progress)
    best, alternatives = repair.best, repair.alternatives
    return best.clusters, of_made(best, alternatives, seams), of_unmade(best, alternatives, seams)
