"""Rigid clusters of pieces, as the spanning tree joins them under the operator's decisions."""

import numpy as np

from engine.assembly.free import motions
from engine.model import Constraints, Pile
from engine.torn.outlines import Outlines
from engine.torn.seams import SEAMS, SHORTEST, measured, seams_at
from engine.torn.tables import as_joins, as_seams, first_of_each_pair


class Forest:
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

    def apart(self, seams: np.ndarray) -> np.ndarray:
        return self.labels[seams["a"]] != self.labels[seams["b"]]

    def members(self, piece: int | np.ndarray) -> np.ndarray:
        """The pieces of this piece's cluster."""
        return np.flatnonzero(self.labels == self.labels[piece])

    def relative(self, seams: np.ndarray) -> np.ndarray:
        """Where each b now lies in its a's frame."""
        return motions.between(self.motions[seams["a"]], self.motions[seams["b"]])

    def forbidden(self, seams: np.ndarray) -> np.ndarray:
        """Which seams the operator has ruled out."""
        ruled_out = ~(self.active[seams["a"]] & self.active[seams["b"]])
        decided = np.flatnonzero(~ruled_out & (self._decided[seams["a"]] | self._decided[seams["b"]]))
        ruled_out[decided] = [self.constraints.forbids(join, self.pile) for join in as_joins(seams[decided])]
        return ruled_out

    def met(self, seam: np.ndarray) -> np.ndarray:
        """For a join between clusters, the pairs that it would bring near each other, measured."""
        a, b = np.reshape(np.meshgrid(self.members(seam["a"]), self.members(seam["b"])), (2, -1))
        motion = motions.between(self.motions[a], motions.chain(self._carry(seam), self.motions[b]))
        close = self._close(a, b, motion) | ((a == seam["a"]) & (b == seam["b"]))
        return measured(self.outlines, seams_at(a[close], b[close], motion[close]), self.fray)

    def merge(self, seam: np.ndarray) -> None:
        """Make one join, bringing b's whole cluster along."""
        self.made = np.append(self.made, seam)
        moved = self.members(seam["b"])
        self.motions[moved] = motions.chain(self._carry(seam), self.motions[moved])
        self.labels[moved] = self.labels[seam["a"]]

    def page_seams(self) -> np.ndarray:
        """Every pair that touches, once: the accepted joins, the others that were made, then the rest."""
        made = self.made.copy()
        made["motion"] = self.relative(made)
        proposed = np.r_[made, self._inner_seams()]
        seams = np.r_[self.accepted, proposed[~self.forbidden(proposed)]]
        return seams[first_of_each_pair(seams)]

    def _inner_seams(self) -> np.ndarray:
        """Every pair that touches within a cluster, measured as it lies."""
        a, b = np.nonzero(np.triu(self.labels[:, None] == self.labels, 1))
        seams = seams_at(a, b, motions.between(self.motions[a], self.motions[b]))
        seams = measured(self.outlines, seams[self._close(a, b, seams["motion"])], self.fray)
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
