"""Takes the unbelievable joins out of an arrangement again, and leaves them as questions."""

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.lattice import Lattice
from engine.model import Side

BELIEVABLE = 0.1  # the least confidence in a complete pile, where a piece has nowhere else to go
AMONG_HOLES = 0.75  # where pieces are missing, a wrong one fits more easily, and a gap misleads less
HOLED = 0.025  # the share of pieces beside a hole, from which some are taken to be missing


def believable(
    clusters: Clusters, confidence: np.ndarray, lattice: Lattice, accepted: np.ndarray
) -> np.ndarray:
    """Which of `clusters.seams` stay: those within what the confident and the accepted ones hold together."""
    side, a, b = clusters.seams.T
    holds = np.zeros(clusters.neighbours.shape, bool)
    holds[a, side] = confidence >= (AMONG_HOLES if clusters.holed > HOLED else BELIEVABLE)
    holds[accepted[:, 1], accepted[:, 0]] = True
    backs = np.where(side == Side.RIGHT, lattice.backs[b], lattice.backs[a])
    kept = holds[a, side] | ((backs >= 0) & holds[backs, side])
    return clusters.held_by(clusters.seams[kept]).holds(clusters.seams)
