"""Turns the seams that were made into pages."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import spsolve

from engine.edges.skew import CLEAR_LINES, skew_of_bands
from engine.grid.scores import PileScores
from engine.grid.seams import Seams
from engine.model import UNPLACED, Layout, Pose
from engine.model.tables import NO_JOINS, clusters_of

LEAST_WEIGHT = 0.1  # in the least-squares fit of places, for a seam that does not match at all
ACCEPTED_WEIGHT = 1e6  # and for one that must keep the offset at which it was accepted
LEAST_SKEW = np.radians(0.25)  # a smaller lean is left, since turning a page resamples its pixels


def unplaced(count: int) -> Layout:
    return Layout(np.full(count, UNPLACED), np.zeros((count, 3)), NO_JOINS, NO_JOINS)


def layout_of(seams: Seams, joins: np.ndarray, links: np.ndarray, count: int) -> Layout:
    """For a pile of `count`, from `Seams.joins`. The largest page comes first."""
    (a, b), joins = np.searchsorted(seams.fragments, [joins["a"], joins["b"]]), joins.copy()
    weights = np.maximum(joins["score"], LEAST_WEIGHT, dtype=float)
    for row, seam in enumerate(np.c_[joins["side"], a, b].tolist()):
        if offset := seams.offsets.get(tuple(seam)):
            joins["pose"][row, :2], weights[row] = offset, ACCEPTED_WEIGHT
    labels = clusters_of(len(seams), a, b)
    centres, sizes = _centres(a, b, joins["pose"][:, :2], weights, labels), np.bincount(labels)
    pages, poses = np.full(count, UNPLACED), np.zeros((count, 3))
    for page, label in enumerate(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]):
        pieces = np.flatnonzero(labels == label)
        turn, own = _levelling(seams.scores, pieces, centres[pieces]), seams.fragments[pieces]
        pages[own], poses[own, :2], poses[own, 2] = page, Pose(turn=turn).apply(centres[pieces]), turn
    return Layout(pages, poses, joins, links)


def _centres(
    a: np.ndarray, b: np.ndarray, offsets: np.ndarray, weights: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """(n, 2): the weighted least-squares fit to the offsets from a to b, with one piece of each page at 0."""
    count = len(labels)
    anchored, pull = np.zeros(count), np.zeros((count, 2))
    anchored[np.unique(labels, return_index=True)[1]] = 1
    np.add.at(pull, b, weights[:, None] * offsets)
    np.add.at(pull, a, -weights[:, None] * offsets)
    graph = csr_array((weights, (a, b)), (count, count))
    normal = laplacian(graph + graph.T) + diags_array(anchored)
    return np.round(spsolve(normal.tocsc(), pull).reshape(count, 2), 4)  # exact cuts stay on whole pixels


def _levelling(scores: PileScores, pieces: np.ndarray, centres: np.ndarray) -> float:
    """The radians by which to turn a page whose `pieces` lie at `centres`, so that its lines are level."""
    _, bands, rows = scores.profiles.shape
    x = (
        centres[:, :1]
        + scores.boxes[pieces, 2:3]
        + scores.sizes[pieces, :1] * (np.arange(bands) + 0.5) / bands
    )
    corners = np.column_stack([x.ravel(), np.repeat(centres[:, 1] - rows / 2, bands)])
    skew = skew_of_bands(scores.profiles[pieces].reshape(-1, rows), corners)
    return -skew.angle if skew.clarity >= CLEAR_LINES and abs(skew.angle) >= LEAST_SKEW else 0.0
