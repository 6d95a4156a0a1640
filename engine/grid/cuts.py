"""What holds a seam in place: the weakest cut through it, and the cheapest exchange of paper that undoes it.

Copies of one form match each other's seams perfectly. Any part of one can then change places with the same
part of another, however much ink its seams have, and only the cost of that exchange shows it.
"""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import EMPTY, Clusters
from engine.model.tables import clusters_of

LEVELS = np.inf, 8, 4, 2, 1  # nats: regions are tried that seams of at least so much hold together
NEAR = 6.0  # nats; a rival that trails by less suggests that two places are alike
MOST_CELLS = 20_000  # in all the alignments that are tried: counted, not timed, so the result never varies
IMPOSSIBLE = -30.0  # nats for a seam that cannot be


class Exchanges(NamedTuple):
    """For each of an arrangement's seams, the cheapest exchange that undoes it."""

    costs: np.ndarray
    stand_ins: np.ndarray
    """(k, 2): the pieces that could stand in for the seam's first and for its second, or `EMPTY`."""

    def seams(self, made: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A table of the seams that the exchanges would make instead, and their costs."""
        side, a, b = made.T
        table = np.r_[np.c_[side, self.stand_ins[:, 0], b], np.c_[side, a, self.stand_ins[:, 1]]]
        real = table.min(1) != EMPTY
        return table[real], np.tile(self.costs, 2)[real]


def weakest_cuts(clusters: Clusters, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `clusters.seams`: the summed `worth` of the weakest cut through it, and its length."""
    first, second = clusters.edges_of(clusters.seams)
    sums, counts = _cheapest_regions(
        clusters.neighbours, clusters.by_edge(worth), clusters.neighbours != EMPTY
    )
    weaker = sums[first] < sums[second]
    return np.where(weaker, sums[first], sums[second]), np.where(weaker, counts[first], counts[second])


def exchanges(clusters: Clusters, log_odds: np.ndarray, inked: np.ndarray) -> Exchanges:
    """Any piece may change places with any other, and so may regions of two clusters that lie alike.

    `log_odds` are (sides, n, n). An exchange must undo one of the `inked` of `clusters.seams`: blank cuts
    are held by margins and by the pitch of the lines, which single seams know nothing of.
    """
    first, second = clusters.edges_of(clusters.seams)
    telling = clusters.by_edge(inked) > 0
    facing = np.maximum(np.concatenate([log_odds, log_odds.swapaxes(1, 2)]), IMPOSSIBLE)
    facing = np.pad(facing, ((0, 0), (0, 1), (0, 1)))  # (edges, piece, neighbour), where `EMPTY` scores 0
    edges, pieces = np.arange(len(facing)), np.arange(len(clusters.labels))
    fits = facing[edges[:, None], :-1, clusters.neighbours.T]  # (edges, place, piece)
    lost = fits[:, pieces, pieces, None] - fits
    swaps = lost + lost.swapaxes(1, 2)
    swaps[:, pieces, pieces] = np.inf

    # Each row is a piece and its counterpart: under each alignment, and then in its best swap.
    own, other, across, beyond = _aligned(
        clusters, *_alignments(clusters, fits - np.abs(swaps), swaps < NEAR)
    )
    near = clusters.neighbours[own]
    kept = facing[edges, own[:, None], near] + facing[edges, other[:, None], beyond]
    changed = facing[edges, own[:, None], beyond] + facing[edges, other[:, None], near]
    alone = np.where(telling.any(1, keepdims=True), swaps.sum(0), np.inf)
    costs = np.r_[
        _cheapest_regions(across, kept - changed, telling[own])[0],
        alone.min(1)[:, None].repeat(len(edges), 1),
    ]
    own, other = np.r_[own, pieces], np.r_[other, alone.argmin(1)]
    beyond = np.r_[beyond, clusters.neighbours[alone.argmin(1)]]

    least = np.full(clusters.neighbours.shape, np.inf)
    np.minimum.at(least, own, costs)
    row, edge = np.nonzero(costs == least[own])
    stand_ins = np.zeros((*least.shape, 2), int)
    stand_ins[own[row], edge] = np.c_[other[row], beyond[row, edge]]
    chosen = np.where((least[first] <= least[second])[:, None], stand_ins[first], stand_ins[second][:, ::-1])
    return Exchanges(np.minimum(least[first], least[second]), chosen)


def _alignments(clusters: Clusters, appeal: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One place and one piece for each of the likeliest ways to lay a cluster over another.

    `appeal` and `near` (edges, place, piece) say how well a piece would suit one edge of another's place.
    """
    edge, place, piece = np.nonzero(near & (appeal > 0))
    count, (x, y) = len(clusters.labels), (clusters.cells[piece] - clusters.cells[place]).T
    keys = ((clusters.labels[place] * count + clusters.labels[piece]) * 2 * count + x) * 2 * count + y
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    support = np.bincount(which, appeal[edge, place, piece] ** 2, len(first))
    best = first[np.argsort(-support, kind="stable")]
    best = best[np.cumsum(clusters.sizes[clusters.labels[place[best]]]) <= MOST_CELLS]
    return place[best], piece[best]


def _aligned(clusters: Clusters, place: np.ndarray, piece: np.ndarray) -> tuple[np.ndarray, ...]:
    """A row for each piece of each `place`'s cluster, when that is laid over the cluster of its `piece`.

    They give that piece, its counterpart, the rows of its neighbours, and its counterpart's neighbours.
    """
    alignment, own = clusters.members_of(clusters.labels[place])
    host = clusters.labels[piece][alignment]
    cells = clusters.cells[own] + (clusters.cells[piece] - clusters.cells[place])[alignment]
    ranks, near = np.argsort(clusters.order), clusters.neighbours[own]
    across = np.where(near == EMPTY, EMPTY, (np.arange(len(own)) - ranks[own])[:, None] + ranks[near])
    around = cells[:, None] + clusters.directions
    beyond = clusters.at(host[:, None], around[..., 0], around[..., 1])
    return own, clusters.at(host, *cells.T), across, beyond


def _cheapest_regions(
    across: np.ndarray, costs: np.ndarray, telling: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each edge of each cell: the least that the boundary of a region which ends there costs, and how
    many seams that boundary crosses. `across` (cells, edges) names the next cell, or is `EMPTY`. The
    boundary must cross an edge that is `telling`."""
    least, crossed, inner = np.full(costs.shape, np.inf), np.zeros(costs.shape), across != EMPTY
    for level in LEVELS:
        cell, edge = np.nonzero(inner & (costs >= level))
        regions = clusters_of(len(costs), cell, across[cell, edge])
        cut = inner & (regions[across] != regions[:, None])
        sums = np.bincount(regions, (costs * (cut | ~inner)).sum(1))[regions, None]
        better = cut & (sums < least) & (np.bincount(regions, (cut & telling).sum(1))[regions, None] > 0)
        least = np.where(better, sums, least)
        crossed = np.where(better, np.bincount(regions, cut.sum(1))[regions, None], crossed)
    return least, crossed
