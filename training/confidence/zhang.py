"""The piles of `training.confidence.grid`, solved by the published method."""

import numpy as np

from engine.baselines.zhang.confidence import grounds_of
from engine.baselines.zhang.elm import score_pile
from engine.baselines.zhang.rows import arranged
from engine.grid.seams import Seams
from engine.model import Constraints, Settings
from engine.work import silent
from training.confidence.grid import any_pile, labelled

PILES = 24


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    fragments, pile, truth = any_pile(rng)
    scores = score_pile(fragments, pile, Settings("grid", "paper"), silent)
    seams = Seams(scores, pile, Constraints(), np.arange(len(pile)))
    return labelled(seams, *grounds_of(arranged(seams, silent), seams), truth)
