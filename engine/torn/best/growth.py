"""Growing clusters, surest join first, with each join judged against the whole of both clusters."""

import numpy as np

from engine.torn.best.belief import log_odds
from engine.torn.best.refine import refined
from engine.torn.best.trials import Trials, tried
from engine.torn.clusters import Clusters
from engine.torn.seams import SEAMS, claims
from engine.torn.weights import Weights

SURE = 5.0  # log odds above which a join is made without looking at its rivals again
BELIEVABLE = 0.0  # and below which it is left to the operator
MOSTLY_TAKEN = 0.4  # the share of a candidate's seam that other joins must hold to rule it out
SAME_PLACE = 12  # units within which two alignments are one
TRIALS_AT_ONCE = 64  # candidates judged again together


class Growth:
    """An assembly in progress. `candidates["score"]` holds the log odds as last judged."""

    def __init__(self, clusters: Clusters, weights: Weights) -> None:
        self.clusters, self.weights = clusters, weights
        self.candidates = np.zeros(0, SEAMS)
        self.taken = np.zeros(len(clusters.outlines.points), bool)
        self._stale = np.zeros(0, bool)
        self._seams = np.zeros(0, SEAMS)
        self._hold(clusters.inner_seams())
        # An accepted join that contradicts the ones before it is listed, but must not bend the page.
        accepted = clusters.accepted
        errors = np.abs(clusters.relative(accepted) - accepted["motion"])
        radii = clusters.outlines.radii[accepted["b"]]
        self._accepted = accepted[errors[:, 0] * radii + errors[:, 1] < SAME_PLACE * clusters.outlines.unit]

    def offer(self, candidates: np.ndarray) -> None:
        """Add candidates that were scored as lone pairs."""
        self.candidates = np.r_[self.candidates, candidates]
        self._stale = np.r_[self._stale, np.ones(len(candidates), bool)]

    def grow(self, threshold: float) -> None:
        """Make joins until no candidate's log odds reach the threshold."""
        while True:
            self._drop_settled()
            score = self.candidates["score"]
            ranked = np.argsort(-score, kind="stable")
            if (score >= SURE).any():
                self._attempt(self._independent(ranked[score[ranked] >= SURE]), SURE)
            elif self._stale.any():
                self._judge(ranked[self._stale[ranked]][:TRIALS_AT_ONCE])
            elif (score >= threshold).any():
                self._attempt(ranked[:1], threshold)
            else:
                return

    def make(self, trials: Trials, row: int) -> None:
        """Make one of the joins tried, and refine the cluster that results."""
        clusters, seam = self.clusters, trials.proposals[row]
        clusters.merge(seam)
        self._hold(trials.seams[trials.closed_by == row])
        pieces = clusters.members(seam["a"])
        inside = clusters.labels == clusters.labels[seam["a"]]
        own = (seams[inside[seams["a"]]] for seams in (self._seams, self._accepted))
        clusters.motions[pieces] = refined(clusters.outlines, clusters.motions, pieces, *own)
        self._stale |= inside[self.candidates["a"]] | inside[self.candidates["b"]]

    def still_open(self, candidates: np.ndarray) -> np.ndarray:
        """Which candidates lie between clusters, along edges that are still free."""
        return self.clusters.apart(candidates) & (
            self.taken[candidates["probes"]].mean(2).max(1) < MOSTLY_TAKEN
        )

    def _drop_settled(self) -> None:
        keep = self.still_open(self.candidates)
        self.candidates, self._stale = self.candidates[keep], self._stale[keep]

    def _independent(self, ranked: np.ndarray) -> np.ndarray:
        """The best candidates that share no cluster, and so can be tried together."""
        labels = self.clusters.labels
        used: set[int] = set()
        chosen = []
        for index, seam in zip(ranked, self.candidates[ranked], strict=True):
            ends = {labels[seam["a"]], labels[seam["b"]]}
            if not ends & used:
                chosen.append(index)
            used |= ends
        return np.array(chosen)

    def _judge(self, indices: np.ndarray) -> Trials:
        trials = tried(self.clusters, self.candidates[indices])
        odds = log_odds(trials.tallies, self.clusters.fray, self.weights)
        self.candidates["score"][indices] = np.where(trials.allowed, odds, -np.inf)
        self._stale[indices] = False
        return trials

    def _attempt(self, indices: np.ndarray, threshold: float) -> None:
        trials = self._judge(indices)
        for row in np.flatnonzero(self.candidates["score"][indices] >= threshold).tolist():
            self.make(trials, row)

    def _hold(self, seams: np.ndarray) -> None:
        self._seams = np.r_[self._seams, seams]
        self.taken[claims(self.clusters.outlines, seams)] = True
