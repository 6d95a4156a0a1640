"""The chance that a seam is true: one logistic model, for joins and for links alike."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import LARGE_CLUSTERS, Assembly, Contest, evidence_of
from engine.matching.score import Scorer
from engine.model.join import SUREST
from engine.nets.priors import priors


class Grounds(NamedTuple):
    """For each of some seams. A seam stands or falls with a *cut*: its weakest, or the move that makes it."""

    evidence: np.ndarray
    """Of the cut."""
    contacts: np.ndarray
    seams: np.ndarray

    def features(self, scorer: Scorer) -> np.ndarray:
        """Large sums count for ever less, since the errors of a cut's seams are not independent."""
        seams, blank = self.seams, scorer.views.blank
        odds, mean = self.evidence + scorer.prior(len(scorer.views.pieces)), self.evidence / self.contacts
        sums = np.arcsinh(np.array([odds, 2 * mean, seams["score"] - seams["shared"]]) / 4)
        sorts = blank[seams["a"]] | blank[seams["b"]], seams["end"], np.ones(len(seams))
        return np.column_stack([*sums, np.log(self.contacts), *sorts])

    def chances(self, scorer: Scorer) -> np.ndarray:
        return np.minimum(expit(self.features(scorer) @ priors().confidence), SUREST)


def grounds_of_joins(assembly: Assembly) -> Grounds:
    return Grounds(*weakest_cuts(assembly), assembly.held)


def grounds_of_moves(assembly: Assembly, possible: Contest) -> Grounds:
    """For the seams that the moves would make."""
    seams, move = possible.seams, possible.move
    evidence = evidence_of(seams, move, len(possible.log_odds))
    evidence -= LARGE_CLUSTERS * np.log(assembly.clusters.sizes[possible.moves.guest])
    return Grounds(evidence[move], np.bincount(move)[move], seams)
