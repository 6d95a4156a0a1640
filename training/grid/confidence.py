"""Lessons for the network that rates joins, and for the model of the joins that open edges lack."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits

from engine.case.open_edges import clusters_among, edge_terms
from engine.grid.confidence import rated
from engine.grid.hindsight import Hindsight
from engine.model import UNPLACED, Layout
from engine.model.tables import clusters_of
from training.grid.network import Weigher
from training.grid.piles import Solved

CLEAR, KEPT = 8.0, 0.15  # nats from which a seam is as expected, and the share of those that are taught
TORN_UP = 0.05  # of the piles have joins taken out at random, as an operator may


class Joins(Weigher):
    def loss(self, known: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
        weight, looks_true, true = known.unbind(1)
        weights = torch.stack([weight, weight * looks_true], 1)
        return binary_cross_entropy_with_logits(self(signs), torch.stack([looks_true, true], 1), weights)


def join_lessons(pile: Solved, hindsight: Hindsight, rng: np.random.Generator) -> np.ndarray:
    """Rows of a weight, whether the seam looks true, whether it is, and the signs."""
    table, odds = hindsight.table, pile.repaired.best.closing()["odds"]
    true, looks_true = pile.truth.is_true(table), pile.truth.looks_true(table)
    plain = np.r_[true[: len(odds)] & (odds > CLEAR), ~looks_true[len(odds) :]]
    share = np.where(plain, KEPT, 1)
    kept = pile.truth.inked[table[:, 1:]].all(1) & (rng.random(len(table)) < share)
    return np.c_[1 / share, looks_true, true, hindsight.signs][kept].astype(np.float32)


def layout_of(pile: Solved, hindsight: Hindsight, rng: np.random.Generator) -> Layout:
    """As the solver's, but not levelled."""
    clusters, count = pile.repaired.best.clusters, len(pile.truth.pile)
    joins, links = rated(clusters, pile.seams, hindsight)
    if rng.random() < TORN_UP:
        joins = joins[rng.random(len(joins)) < 0.5 * rng.random()]
    labels, poses = clusters_of(count, joins["a"], joins["b"]), np.zeros((count, 3))
    poses[pile.seams.fragments, :2] = clusters.cells * pile.seams.usual_size
    return Layout(np.where(np.bincount(labels)[labels] > 1, labels, UNPLACED), poses, joins, links)


def edge_lessons(pile: Solved, layout: Layout) -> np.ndarray:
    """For each cluster and axis: its open edges with a true neighbour, those with none, and the terms."""
    members, truth = pile.seams.fragments, pile.truth
    labels, true = clusters_among(layout, members), truth.true_seams()
    true = true[truth.inked[true[:, 1:]].all(1)]
    open_edges, terms = edge_terms(layout, truth.pile, members, labels, pile.seams.blank_share)
    if labels.max() < (truth.pile.backs >= 0).any() + 1:  # such a pile is taken to lack nothing
        return np.zeros((0, 2 + terms.shape[2]))
    edges, lacking = np.zeros((2, *terms.shape[:2]))
    np.add.at(edges, labels, open_edges)
    for end, pieces in zip("ab", true.T[1:], strict=True):
        is_open = ~np.isin(2 * members[pieces] + true[:, 0], 2 * layout.joins[end] + layout.joins["side"])
        np.add.at(lacking, (labels[pieces], true[:, 0]), is_open)
    return np.c_[lacking.ravel(), (edges - lacking).ravel(), terms.reshape(edges.size, -1)]


def edge_weights(lessons: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=0.1, fit_intercept=False, solver="newton-cholesky")
    model.fit(np.tile(lessons[:, 2:], (2, 1)), np.repeat([1, 0], len(lessons)), lessons[:, :2].T.ravel())
    return model.coef_[0]
