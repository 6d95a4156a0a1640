"""The chance that a seam is true: one logistic model, for joins and for links alike."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import LARGE_CLUSTERS, Assembly, Contest, evidence_of
from engine.matching.score import Scorer
from engine.model.join import SUREST, unordered_keys
from engine.model.seams import joined, slots_of
from engine.nets.priors import priors


class Grounds(NamedTuple):
    """For each of some seams. A seam stands or falls with a *cut*: its weakest, or the move that makes it."""

    evidence: np.ndarray
    """Of the cut."""
    lead: np.ndarray
    """The same, if each of its seams counts only by how far it beats the best rival for its slots."""
    contacts: np.ndarray
    seams: np.ndarray

    def features(self, scorer: Scorer) -> np.ndarray:
        """Large sums count for ever less, since the errors of a cut's seams are not independent."""
        seams, blank = self.seams, scorer.views.blank
        odds, mean = self.evidence + scorer.prior(len(scorer.views.pieces)), self.evidence / self.contacts
        sums = np.arcsinh(np.array([odds, 2 * mean, self.lead, seams["score"] - seams["shared"]]) / 4)
        sorts = blank[seams["a"]] | blank[seams["b"]], seams["end"], np.ones(len(seams))
        return np.column_stack([*sums, np.log(self.contacts), *sorts])

    def chances(self, scorer: Scorer) -> np.ndarray:
        return np.minimum(expit(self.features(scorer) @ priors().confidence), SUREST)


def grounds_of_joins(assembly: Assembly, rivals: np.ndarray) -> Grounds:
    """For the held seams. The `rivals` are judged candidates."""
    cuts, leads = weakest_cuts(assembly), weakest_cuts(assembly._replace(held=_leads(assembly.held, rivals)))
    return Grounds(cuts.evidence, leads.evidence, cuts.contacts, assembly.held)


def grounds_of_moves(assembly: Assembly, possible: Contest, rivals: np.ndarray) -> Grounds:
    """For the seams that the moves would make."""
    seams, move, count = possible.seams, possible.move, len(possible.log_odds)
    size = LARGE_CLUSTERS * np.log(assembly.clusters.sizes[possible.moves.guest])
    evidence, lead = (evidence_of(each, move, count) - size for each in (seams, _leads(seams, rivals)))
    return Grounds(evidence[move], lead[move], np.bincount(move)[move], seams)


def _leads(seams: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The seams, each scored by its lead over the best other pair that wants either of its slots."""
    rivals, slots = rivals[rivals["score"] > 0], slots_of(seams)
    wanted, scores, pairs = slots_of(rivals).ravel(), np.tile(rivals["score"], 2), np.tile(_pairs(rivals), 2)
    count = 1 + max(wanted.max(initial=0), slots.max(initial=0))
    (first, second), favourite = np.zeros((2, count), np.float32), np.full(count, -1)
    np.maximum.at(first, wanted, scores)
    best = scores == first[wanted]
    favourite[wanted[best]] = pairs[best]
    np.maximum.at(second, wanted, scores * (pairs != favourite[wanted]))
    leads = joined(seams)
    leads["score"] -= np.where(favourite[slots] == _pairs(seams), second[slots], first[slots]).max(0)
    leads["shared"] = 0  # a rival has that too
    return leads


def _pairs(seams: np.ndarray) -> np.ndarray:
    return unordered_keys(seams["a"] >> 2, seams["b"] >> 2)
