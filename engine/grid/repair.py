"""Local search: undo the doubtful merges in a few rows, grow again, and keep the better arrangement."""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import EMPTY
from engine.grid.evidence import objective
from engine.grid.growth import Growth, grow
from engine.grid.scores import Seam
from engine.grid.seams import Seams
from engine.model import Side
from engine.work import Progress

DOUBTFUL = 7.0  # nats of priority under which a merge is tried without
RIVALS = 2  # for each edge of a doubtful seam, the rows of this many other partners are undone too
EFFORT_PER_PIECE = 900  # in proposals weighed: counted, not timed, so that the result never varies
MOST_EFFORT = 600_000


class Alternative(NamedTuple):
    """An arrangement that lost, as its differences from the one that beat it."""

    lost: np.ndarray
    """(n, 3): the seams that it lacks."""
    gained: np.ndarray
    """(n, 3): the seams that it has instead."""
    deficit: float
    """How many nats lower its objective is."""


class Repaired(NamedTuple):
    best: Growth
    alternatives: list[Alternative]
    """Each once, without those that a later improvement has overtaken."""


class Repair:
    def __init__(self, growth: Growth, seams: Seams) -> None:
        self.best, self._objective = growth, objective(growth.clusters, seams)
        self._alternatives: list[Alternative] = []
        self._seams = seams
        self._tried: set[Seam] = set()
        self._spent = 0

    def run(self, progress: Progress) -> Repaired:
        budget = min(EFFORT_PER_PIECE * len(self._seams), MOST_EFFORT)
        while self._spent < budget and (seam := self._most_doubtful()):
            progress("Repairing", self._spent, budget)
            self._tried |= self._both_faces(seam)
            self._try_without(seam)
        distinct = {(other.lost.tobytes(), other.gained.tobytes()): other for other in self._alternatives}
        return Repaired(
            self.best, [each for each in distinct.values() if self.best.clusters.holds(each.lost).all()]
        )

    def _try_without(self, seam: Seam) -> None:
        """The better arrangement is kept, and the other is an alternative."""
        made, around = self.best.clusters.seams, self._rows_around(seam)
        undone = around[made[:, 1:]].any(1) & (self.best.closing()["priority"] < DOUBTFUL)
        focus = around | self._ends_of_page(seam)
        focus[made[undone, 1:]] = True
        start = self.best.clusters.held_by(made[~undone])
        trial = grow(start, self._seams, self.best.closings, focus, self._both_faces(seam))
        self._spent += trial.effort
        gain = round(objective(trial.clusters, self._seams) - self._objective, 3)
        if gain > 0:
            self.best, trial, self._objective = trial, self.best, self._objective + gain
        kept, other = self.best.clusters, trial.clusters
        lost, gained = kept.seams[~other.holds(kept.seams)], other.seams[~kept.holds(other.seams)]
        self._alternatives.append(Alternative(lost, gained, abs(gain)))

    def _rows_around(self, seam: Seam) -> np.ndarray:
        """bool (pieces,): the rows that hold the seam's two pieces, and their best other partners."""
        (side, a, b), seams, clusters = seam, self._seams, self.best.clusters
        settled = np.zeros(clusters.neighbours.shape, bool)
        first, second = clusters.edges_of(clusters.seams[self.best.closing()["priority"] >= DOUBTFUL])
        settled[first] = settled[second] = True
        pieces = np.array([a, b])
        for edge, log_odds in (side, seams.log_odds[side, :, b]), (side + 2, seams.log_odds[side, a]):
            others = np.flatnonzero(~settled[:, edge])
            pieces = np.r_[pieces, others[np.argsort(-log_odds[others], kind="stable")[: RIVALS + 1]]]
        pieces = np.concatenate([pieces, seams.backs[pieces][seams.backs[pieces] != EMPTY]])
        same = clusters.labels[:, None] == clusters.labels[pieces]
        return (same & (clusters.cells[:, 1, None] == clusters.cells[pieces, 1])).any(1)

    def _ends_of_page(self, seam: Seam) -> np.ndarray:
        """bool (pieces,): the top and bottom rows, since a page's two halves may have changed places."""
        clusters, (side, a, _) = self.best.clusters, seam
        ends = np.isin(clusters.cells[:, 1], [0, clusters.extents[clusters.labels[a], 1] - 1])
        return ends & (clusters.labels == clusters.labels[a]) & (side == Side.BELOW)

    def _both_faces(self, seam: Seam) -> set[Seam]:
        return {seam, self._seams.on_the_back(seam) or seam}

    def _most_doubtful(self) -> Seam | None:
        """The strongest seam of the least likely merge that has not been tried without."""
        closing = self.best.closing()
        doubtful = closing["priority"] < DOUBTFUL
        made, odds = self.best.clusters.seams[doubtful], closing["odds"][doubtful]
        order = np.lexsort((-self._seams.of(made), odds))
        strongest = map(tuple, made[order[np.unique(odds[order], return_index=True)[1]]].tolist())
        return next((seam for seam in strongest if seam not in self._tried), None)
