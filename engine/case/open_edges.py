"""How many open edges on a lattice have a true neighbour in the pile, by each cluster's shape.

`python -m training.grid` fits this logistic model. The other edges face a margin, or blank or lost paper.
"""

from itertools import combinations_with_replacement

import numpy as np

from engine.model import UNPLACED, Layout, Pile, Side
from engine.nets.confidence import weights_of

LARGE = 0.8  # the quantile of the pieces whose cluster stands for the pile's large ones


def clusters_among(layout: Layout, members: np.ndarray) -> np.ndarray:
    """A label from 0 for each of the `members`. An unplaced piece is a cluster of its own."""
    pages = layout.pages[members]
    pages = np.where(pages == UNPLACED, layout.page_count + np.arange(len(pages)), pages)
    return (np.cumsum(np.bincount(pages) > 0) - 1)[pages]


def missed_joins(
    layout: Layout, pile: Pile, members: np.ndarray, labels: np.ndarray, blank: float
) -> np.ndarray:
    """For each of a batch's inked `members`: half of the true joins that its open edges lack."""
    open_edges, terms = edge_terms(layout, pile, members, labels, blank)
    return (open_edges * (1 + np.tanh(terms @ weights_of("grid-edges") / 2))[labels]).sum(1) / 4


def edge_terms(
    layout: Layout, pile: Pile, members: np.ndarray, labels: np.ndarray, blank: float
) -> tuple[np.ndarray, np.ndarray]:
    """(members, 2): the open edges of each across and down; and (clusters, 2, terms): the model's inputs.

    `blank` is the share of the batch that is blank. The terms are the products of any two signs.
    """

    def by_axis(table: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        axis, weights = table["side"] % 2, weights * (table["side"] < Side.TEAR)
        a, b = (np.bincount(2 * table[end] + axis, weights, 2 * len(pile)) for end in "ab")
        return (a + b).reshape(-1, 2)[members]

    def summed(values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(labels, column) for column in values.T], axis=1)

    open_edges, sizes = (2 - by_axis(layout.joins, 1.0)).clip(0), np.bincount(labels)
    named, edges = summed(by_axis(layout.links, layout.links["confidence"])), summed(open_edges).clip(1)
    cell, ends = pile.sizes[members].mean(0), np.full((4, len(sizes)), -np.inf)
    for end, values in zip(ends, (*layout.poses[members, :2].T, *-layout.poses[members, :2].T), strict=True):
        np.maximum.at(end, labels, values)
    extents = (ends[:2] + ends[2:]).T / cell + 1
    order = np.argsort(sizes)
    large = order[np.searchsorted(np.cumsum(sizes[order]), LARGE * len(members))]
    gaps, shares = (1 - sizes / extents.prod(1)).clip(0), np.minimum(sizes / sizes[large], 1)
    by_cluster = (
        np.log(sizes) / 3,
        shares,
        np.minimum(extents[:, 0] / extents[large, 0], 1),
        np.log(extents[:, 1] * cell[1] / (extents[:, 0] * cell[0])).clip(-1.5, 0.6),
        np.sqrt(gaps),
    )
    by_pile = 1, blank, np.sqrt(sizes @ gaps / len(members)), np.sqrt(sizes @ (1 - shares) / len(members))
    signs = np.broadcast_arrays(
        np.arange(2),
        np.log(edges / (2 * extents[:, ::-1])),
        np.tanh(named / edges * 3),
        *(each[:, None] for each in by_cluster),
        *by_pile,
        by_cluster[3][large],
    )
    return open_edges, np.stack(
        [one * other for one, other in combinations_with_replacement(signs, 2)], axis=-1
    )
