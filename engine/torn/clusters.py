"""Rigid clusters of pieces, growing under the operator's decisions. Both methods assemble with these."""

from typing import NamedTuple

import numpy as np

from engine.assembly import motions
from engine.model import Constraints, Pile
from engine.torn.outlines import Outlines
from engine.torn.seams import SEAMS, SHORTEST, pairs, surveyed
from engine.torn.tables import as_joins, as_seams


class Meetings(NamedTuple):
    """All the pairs of pieces that some proposed joins would bring close together."""

    seams: np.ndarray
    proposals: np.ndarray
    """The proposal that each pair follows from."""


class Clusters:
    """Each piece's cluster and its motion there. At first, only the accepted joins are made."""

    def __init__(
        self, pile: Pile, outlines: Outlines, fray: float, constraints: Constraints, members: np.ndarray
    ) -> None:
        self.pile, self.outlines, self.fray, self.constraints = pile, outlines, fray, constraints
        self.labels = np.arange(len(pile))
        self.motions = motions.still(len(pile))
        self.active = np.isin(self.labels, members) & ~np.isin(self.labels, list(constraints.aside))
        self._decided = np.isin(
            self.labels,
            [join.a for join in constraints.rejected] + [border.fragment for border in constraints.borders],
        )
        self.made = np.zeros(0, SEAMS)
        accepted = [join for join in constraints.accepted if self.active[[join.a, join.b]].all()]
        self.accepted = as_seams(accepted)
        for seam in self.accepted:
            if self.apart(seam):
                self.merge(seam)
        self.bodies = self.labels.copy()
        """The clusters that the accepted joins make by themselves, which stay rigid."""

    def apart(self, seams: np.ndarray) -> np.ndarray:
        return self.labels[seams["a"]] != self.labels[seams["b"]]

    def members(self, piece: int | np.ndarray) -> np.ndarray:
        """The pieces of this piece's cluster."""
        return np.flatnonzero(self.labels == self.labels[piece])

    def groups(self) -> list[np.ndarray]:
        """The pieces of every cluster of two or more, largest first."""
        labels, first, counts = np.unique(self.labels, return_index=True, return_counts=True)
        return [
            np.flatnonzero(self.labels == labels[k]) for k in np.lexsort((first, -counts)) if counts[k] > 1
        ]

    def relative(self, seams: np.ndarray) -> np.ndarray:
        """Where each b now lies in its a's frame."""
        return motions.between(self.motions[seams["a"]], self.motions[seams["b"]])

    def forbidden(self, seams: np.ndarray) -> np.ndarray:
        """Which seams the operator has ruled out."""
        ruled_out = ~(self.active[seams["a"]] & self.active[seams["b"]])
        decided = np.flatnonzero(~ruled_out & (self._decided[seams["a"]] | self._decided[seams["b"]]))
        ruled_out[decided] = [self.constraints.forbids(join, self.pile) for join in as_joins(seams[decided])]
        return ruled_out

    def meetings(self, proposals: np.ndarray) -> Meetings:
        """For joins between clusters, the pairs that would come near each other, not yet measured."""
        a, b, rows = np.zeros((3, 0), int)
        if len(proposals):
            grids = [
                np.meshgrid(self.members(seam["a"]), self.members(seam["b"]), row)
                for row, seam in enumerate(proposals)
            ]
            a, b, rows = np.concatenate([np.reshape(grid, (3, -1)) for grid in grids], axis=1)
        motion = motions.between(
            self.motions[a], motions.chain(self._carry(proposals)[rows], self.motions[b])
        )
        close = self._close(a, b, motion) | ((a == proposals["a"][rows]) & (b == proposals["b"][rows]))
        return Meetings(pairs(a[close], b[close], motion[close]), rows[close])

    def merge(self, seam: np.ndarray) -> None:
        """Make one join, bringing b's whole cluster along."""
        self.made = np.append(self.made, seam)
        moved = self.members(seam["b"])
        self.motions[moved] = motions.chain(self._carry(seam), self.motions[moved])
        self.labels[moved] = self.labels[seam["a"]]

    def inner_seams(self) -> np.ndarray:
        """Every pair that touches within a cluster, measured as it lies."""
        a, b = np.nonzero(np.triu(self.labels[:, None] == self.labels, 1))
        seams = pairs(a, b, motions.between(self.motions[a], self.motions[b]))
        seams = surveyed(self.outlines, seams[self._close(a, b, seams["motion"])], self.fray)
        return seams[seams["length"] >= SHORTEST]

    def _carry(self, seams: np.ndarray) -> np.ndarray:
        """The motion from the frame of b's cluster to that of a's, if the seam is made."""
        placed = motions.chain(self.motions[seams["a"]], seams["motion"])
        return motions.chain(placed, motions.inverse(self.motions[seams["b"]]))

    def _close(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """Whether two pieces reach each other along the line between their centres."""
        towards = motion[:, 1]
        reach = self.outlines.reach(a, towards) + self.outlines.reach(b, -towards * motion[:, 0].conj())
        return np.abs(towards) < reach
