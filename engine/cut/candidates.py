"""The ranked candidates that the operator sees for each edge."""

import numpy as np

from engine.cut.offsets import touching
from engine.cut.pages import Judged, join_rows, once_each
from engine.cut.ranking import seam_table
from engine.cut.seams import Seams
from engine.work import Progress

PER_EDGE = 12  # nine are shown, and some will be ruled out by decisions
NO_PARTNER = 0.1  # the share of edges at a border, or beside a missing or blank piece


def candidate_sets(seams: Seams, progress: Progress) -> np.ndarray:
    """`JOINS`, whose confidence weighs each seam alone against the others on its two edges."""
    everyone, sets = np.arange(len(seams)), []
    for step in range(len(seams.lattice.steps)):
        best = seams.best(step, everyone, everyone, PER_EDGE, progress)
        a, b, odds = best["a"], best["b"], np.exp(best["score"].astype(float))
        rivals = np.bincount(a, odds)[a] + np.bincount(b, odds)[b] - odds
        confidence = np.minimum(odds / (rivals + NO_PARTNER * len(seams)), 0.99)
        judged = Judged(seam_table(step, best), confidence, np.ones(len(a)))
        sets.append(join_rows(seams, once_each(seams, judged.where(touching(seams, judged.seams)))))
    return np.concatenate(sets)
