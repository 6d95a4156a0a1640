"""Growing clusters, surest join first, with each join judged against the whole of both clusters."""

import numpy as np

from engine.torn.best.belief import log_odds
from engine.torn.best.candidates import scored
from engine.torn.best.refine import refine
from engine.torn.best.trials import Trials, tried
from engine.torn.clusters import Clusters
from engine.torn.seams import SEAMS, claims, drift
from engine.torn.tables import best_first, first_of_each_pair, ranks
from engine.torn.weights import Weights

SURE = 5.0  # log odds above which a join is made without looking at its rivals again
BELIEVABLE = 0.0  # and below which it is left to the operator
HOPELESS = -14.0  # and below which, as a lone pair, no other seam will redeem it
MOSTLY_TAKEN = 0.4  # the share of a candidate's seam that other joins must hold to rule it out
SAME_PLACE = 30  # units within which an alignment is the one that a cluster already has
TRIALS_AT_ONCE = 64  # candidates judged again together


class Growth:
    """An assembly in progress. `candidates` are those still open, with their log odds as last judged."""

    def __init__(self, clusters: Clusters, weights: Weights) -> None:
        self.clusters, self.weights = clusters, weights
        self.candidates, self._sure, self._seams = np.zeros((3, 0), SEAMS)
        self.taken = np.zeros(len(clusters.outlines.points), bool)
        self._stale = np.zeros(0, bool)
        self._hold(clusters.inner_seams())

    def offer(self, candidates: np.ndarray) -> None:
        """Add candidates that were scored as lone pairs."""
        candidates = candidates[candidates["score"] > HOPELESS]
        self.candidates = np.r_[self.candidates, candidates]
        self._stale = np.r_[self._stale, np.ones(len(candidates), bool)]
        self._sure = np.r_[self._sure, candidates[candidates["score"] >= SURE]]

    def grow(self, threshold: float) -> None:
        """Make joins until no candidate's log odds reach the threshold."""
        while True:
            keep = self.still_open(self.candidates) & np.isfinite(self.candidates["score"])
            self.candidates, self._stale = self.candidates[keep], self._stale[keep]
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
        seam = trials.proposals[row]
        self.clusters.merge(seam)
        self._hold(trials.seams[trials.closed_by == row])
        pieces = self.clusters.members(seam["a"])
        refine(self.clusters, pieces, self._seams)
        self._stale |= np.isin(self.candidates["a"], pieces) | np.isin(self.candidates["b"], pieces)

    def close_loops(self) -> None:
        """Refine every cluster once more, pulling shut the seams that were left ajar as it grew."""
        clusters = self.clusters
        refitted = scored(clusters.outlines, clusters.inner_seams(), clusters.fray, self.weights)
        better = best_first(np.r_[self._sure, refitted[refitted["score"] >= BELIEVABLE]])
        seams = np.r_[better[self.in_place(better)], self._seams]
        self._seams = seams[first_of_each_pair(seams)]
        for pieces in clusters.groups():
            refine(clusters, pieces, self._seams)

    def still_open(self, candidates: np.ndarray) -> np.ndarray:
        """Which candidates lie between clusters, along edges that are still free."""
        taken = self.taken[candidates["probes"]].mean(2).max(1)
        return self.clusters.apart(candidates) & (taken < MOSTLY_TAKEN)

    def in_place(self, seams: np.ndarray) -> np.ndarray:
        """Which seams the clusters already hold."""
        clusters = self.clusters
        return ~clusters.apart(seams) & (
            drift(clusters.outlines, seams, clusters.relative(seams)) < SAME_PLACE
        )

    def _independent(self, ranked: np.ndarray) -> np.ndarray:
        """The candidates that are the best for both of their clusters, and so can be tried together."""
        ends = (self.clusters.labels[self.candidates[end][ranked]] for end in "ab")
        return ranked[ranks(*ends).max(1) == 0]

    def _judge(self, indices: np.ndarray) -> Trials:
        trials = tried(self.clusters, self.candidates[indices])
        odds = log_odds(trials.tallies, self.clusters.fray, self.weights)
        self.candidates["score"][indices] = np.where(trials.possible, odds, -np.inf)
        self._stale[indices] = False
        return trials

    def _attempt(self, indices: np.ndarray, threshold: float) -> None:
        trials = self._judge(indices)
        for row in np.flatnonzero(self.candidates["score"][indices] >= threshold).tolist():
            self.make(trials, row)

    def _hold(self, seams: np.ndarray) -> None:
        self._seams = np.r_[self._seams, seams]
        self.taken[claims(self.clusters.outlines, seams)] = True
