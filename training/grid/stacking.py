"""Lessons for the network that weighs a cut between two rows: the merges of partly assembled piles."""

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import binary_cross_entropy_with_logits

from engine.grid.clusters import Clusters
from engine.grid.evidence import by_chance
from engine.grid.growth import propose
from engine.grid.merges import weigh
from engine.grid.seams import Seams
from engine.grid.stacking import stacking_signs
from engine.model import Side
from engine.model.tables import clusters_of
from training.grid.network import Weigher
from training.grid.piles import Scored

STAGES = 14.0, 8.0, 3.0, 0.0  # nats from which the true seams within a row are made, in turn
FIRM = 7.0  # nats; a cut with no better seam is one that growth leaves to the last
KEPT = 0.02  # of the merges that are judged rightly and with certainty; more of the rest


class Stacking(Weigher):
    def forward(self, signs: torch.Tensor) -> torch.Tensor:
        own, trust = super().forward(signs).unbind(1)
        return own + signs[:, 0] + torch.sigmoid(trust) * signs[:, 1]

    def loss(self, known: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
        weight, true, elsewhere = known.unbind(1)
        return binary_cross_entropy_with_logits(elsewhere + self(signs), true, weight)


def by_scores(signs: np.ndarray) -> np.ndarray:
    """Stands in for the network until there is one."""
    return signs[:, 0] + signs[:, 1] / 2


def lessons_of(seams: Seams, truth: Scored, rng: np.random.Generator) -> list[np.ndarray]:
    """Rows of a weight, the truth, the log odds that the outlines and the prior give, and the signs."""
    table = truth.true_seams()
    down, scores = table[:, 0] == Side.BELOW, seams.of(table)
    cut = np.unique(truth.places[table[:, 1], ::2], axis=0, return_inverse=True)[1]
    firm, lessons = np.bincount(cut, down & (scores > FIRM)) > 0, []
    for stage in STAGES:
        closed = rng.random(len(firm)) < np.where(
            firm, rng.uniform(0.5, 1), 0.6 * (stage < FIRM) * rng.random()
        )
        held = table[np.where(down, closed[cut] & ((scores > stage) | (stage < FIRM)), scores > stage)]
        clusters = Clusters(seams.steps, clusters_of(len(seams), *held[:, 1:].T), truth.places[:, 1:])
        lessons += _lessons_at(clusters, seams, truth, rng)
    return lessons


def _lessons_at(
    clusters: Clusters, seams: Seams, truth: Scored, rng: np.random.Generator
) -> list[np.ndarray]:
    merges = weigh(clusters, seams, propose(clusters, seams), least=-np.inf)
    down = merges.closed[:, 0] == Side.BELOW
    if not down.any():
        return []
    stacked, cut = np.unique(
        np.repeat(np.arange(len(merges.gains)), merges.contacts)[down], return_inverse=True
    )
    signs = stacking_signs(clusters, seams, merges.closed[down], cut)
    # The network gives a likelihood ratio against any of the open edges, and growth weighs the rivals.
    odds = merges.gains[stacked] + by_chance(clusters) - np.log(len(clusters.open_ends(Side.BELOW)[0]))
    true, length = truth.is_true(merges.seams[stacked]), np.bincount(cut)
    # Rows are drawn by how much they teach, and weighted so that the odds stay true. Long cuts count more.
    share = np.minimum(KEPT + 2 * np.abs(expit(odds) - true) + true, 1)
    kept = rng.random(len(odds)) < share * np.minimum(length / 4, 1)
    rows = np.c_[np.sqrt(np.maximum(length / 4, 1)) / share, true, odds - seams.stacking(signs), signs]
    return [rows[kept].astype(np.float32)]
