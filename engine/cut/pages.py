"""Turns a solver's seams into pages: poses, joins and links."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import spsolve

from engine.cut.decided import Decided
from engine.cut.scores import PileScores
from engine.cut.standing import page_turn
from engine.model import UNPLACED, Layout, Pose

LEAST_WEIGHT = 0.1  # in the least-squares fit of places, for a seam that does not match at all
ACCEPTED_WEIGHT = 1e6  # and for one that must keep the offset at which it was accepted


class RatedSeams(NamedTuple):
    """A table of seams, with the fields of `JOINS` that rate them."""

    seams: np.ndarray
    score: np.ndarray
    confidence: np.ndarray
    stake: np.ndarray

    def where(self, chosen: np.ndarray) -> "RatedSeams":
        return RatedSeams(*(column[chosen] for column in self))

    def plus(self, other: "RatedSeams") -> "RatedSeams":
        return RatedSeams(*map(np.concatenate, zip(self, other, strict=True)))

    def joins(
        self, scores: PileScores, fragments: np.ndarray, offsets: np.ndarray | None = None
    ) -> np.ndarray:
        """`JOINS` between the pile's `fragments`, which `scores` numbers from 0."""
        joins = scores.lattice.joins(self.seams, scores.offsets(self.seams) if offsets is None else offsets)
        joins["a"], joins["b"] = fragments[joins["a"]], fragments[joins["b"]]
        joins["score"], joins["confidence"], joins["stake"] = self.score, self.confidence, self.stake
        return joins


class Solution(NamedTuple):
    made: RatedSeams
    """Every pair that touches on a page. No fragment is in it both ways up."""
    links: RatedSeams
    """Seams that were not made, but may be true."""


def components(seams: np.ndarray, nodes: int) -> np.ndarray:
    """(nodes,): a label for each group of nodes that a table of seams holds together."""
    graph = csr_array((np.ones(len(seams)), (seams[:, 1], seams[:, 2])), (nodes, nodes))
    return connected_components(graph, directed=False)[1].astype(int)


def layout_of(
    solution: Solution, scores: PileScores, decided: Decided, fragments: np.ndarray, count: int
) -> Layout:
    """For a pile of `count`, of which these `fragments` took part. The largest page comes first."""
    made, lattice = solution.made, scores.lattice
    offsets, weights = scores.offsets(made.seams), np.maximum(made.score, LEAST_WEIGHT)
    for row, seam in enumerate(made.seams.tolist()):
        if (offset := decided.accepted.get(tuple(seam))) is not None:
            offsets[row], weights[row] = offset, ACCEPTED_WEIGHT
    labels = components(made.seams, lattice.nodes)
    centres, sizes = _centres(made.seams, offsets, weights, labels), np.bincount(labels)
    pages, poses = np.full(count, UNPLACED), np.zeros((count, 3))
    for page, label in enumerate(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]):
        nodes = np.flatnonzero(labels == label)
        turn, own = page_turn(scores, nodes, centres[nodes]), fragments[nodes % lattice.fragments]
        pages[own], poses[own, :2] = page, Pose(turn=turn).apply(centres[nodes])
        poses[own, 2] = np.angle(np.exp(1j * turn) * np.where(nodes < lattice.fragments, 1, -1))
    return Layout(
        pages, poses, made.joins(scores, fragments, offsets), solution.links.joins(scores, fragments)
    )


def _centres(seams: np.ndarray, offsets: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(nodes, 2): the weighted least-squares fit to the seams' offsets, with one node of each page at 0."""
    (_, a, b), nodes = seams.T, len(labels)
    anchored, pull = np.zeros(nodes), np.zeros((nodes, 2))
    anchored[np.unique(labels, return_index=True)[1]] = 1
    np.add.at(pull, b, weights[:, None] * offsets)
    np.add.at(pull, a, -weights[:, None] * offsets)
    graph = csr_array((weights.astype(float), (a, b)), (nodes, nodes))
    normal = laplacian(graph + graph.T) + diags_array(anchored)
    return np.round(spsolve(normal.tocsc(), pull).reshape(nodes, 2), 4)  # exact cuts stay on whole pixels
