"""The chance of each seam, and which of those that were made stay in the layout.

As for every kind, a join must escape two hazards. Its *standing* is the chance that paper printed just like
this belongs here; the rest is that no identical piece is the true one. `python -m training.grid` fits both.
"""

import numpy as np
from scipy.special import expit

from engine.grid.clusters import Clusters
from engine.grid.hindsight import Hindsight, bereft
from engine.grid.seams import Seams
from engine.model import Side
from engine.model.join import SUREST
from engine.nets.runtime import run

LEAST_LINK = 0.005  # a less likely link is not worth a question
BLANK_STAKE = 0.6  # a blank seam is harder to answer, so an inked one on the same cut is asked first
EXCHANGE_NOISE = 3.0  # nats by which two scans of the same print differ along a cut
BELIEVABLE = 0.25  # the least standing in a complete pile, where a piece has nowhere else to go
AMONG_HOLES = 0.9  # where pieces are missing, a wrong one fits more easily, and a gap misleads less
# Pieces are taken to be missing if both these shares are passed, since blank pieces leave holes too, and half
# a page has open edges: of the pieces beside a hole, and of the inked edges that are open.
HOLED, BEREFT = 0.025, 0.05


def rated(clusters: Clusters, seams: Seams, hindsight: Hindsight) -> tuple[np.ndarray, np.ndarray]:
    """`JOINS`: those that stay in the layout, and the links."""
    table, kept = hindsight.table, clusters.holds(hindsight.table)
    standing, unrivalled = expit(run("joins-grid", hindsight.signs).astype(float)).T
    unrivalled[kept] = np.minimum(unrivalled[kept], 1 - _exchanged(hindsight))
    chances = np.minimum(standing * unrivalled, SUREST)
    # An edge has one partner, so a link can only be true if the joins on its two edges are false.
    room = 1 - clusters.by_edge(chances[kept])
    chances[~kept] = np.min([chances[~kept], *(room[edges] for edges in clusters.edges_of(table[~kept]))], 0)
    joins = seams.joins(table, chances, hindsight.contacts * np.where(seams.blank(table), BLANK_STAKE, 1))
    least = AMONG_HOLES if clusters.holed > HOLED and bereft(clusters, seams) > BEREFT else BELIEVABLE
    kept[kept] = held_by(clusters, standing[kept] >= least, seams.accepted, seams.backs)
    return joins[kept], joins[~kept & (joins["confidence"] >= LEAST_LINK)]


def _exchanged(hindsight: Hindsight) -> np.ndarray:
    """The least chance that each made seam belongs to a copy. Few piles teach the network about copies."""
    costs, alike = hindsight.exchange_costs, hindsight.alike
    return alike * expit(-costs.clip(0) / EXCHANGE_NOISE)


def held_by(clusters: Clusters, believed: np.ndarray, accepted: np.ndarray, backs: np.ndarray) -> np.ndarray:
    """Which of `clusters.seams` the believed and the accepted hold together, on either face."""
    side, a, b = clusters.seams.T
    holds = np.zeros(clusters.neighbours.shape, bool)
    holds[a, side] = believed
    holds[clusters.edges_of(accepted)[0]] = True
    behind = np.where(side == Side.RIGHT, backs[b], backs[a])
    kept = holds[a, side] | ((behind >= 0) & holds[behind, side])
    return clusters.held_by(clusters.seams[kept]).holds(clusters.seams)
