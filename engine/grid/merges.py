"""Weighs each way of merging two clusters by every seam it closes, and against its rivals."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from engine.grid.clusters import EMPTY, Clusters, spread
from engine.grid.evidence import for_merges
from engine.grid.scores import Seam
from engine.grid.seams import Seams

SURE = 9.0  # nats; merges this certain are all made in one round
HOPELESS = -6.0  # nats; a merge that weighs less is nobody's rival
UNANCHORED = 1.5  # nats of priority at most for a merge that rests on blank cuts alone
CELL_BITS = 14  # enough for a shift between two clusters, in cells
BIDDING_ROUNDS = 3  # of belief propagation
ELSEWHERE = 2.0  # nats by which a rival must be wanted at its other edge before its bid here is lowered


@dataclass(frozen=True)
class Merges:
    seams: np.ndarray
    """(n, 3): for each merge, the strongest of the proposed seams that it closes."""
    contacts: np.ndarray
    """(n,): how many seams it closes."""
    gains: np.ndarray
    """(n,): its log odds against leaving the clusters apart."""
    odds: np.ndarray
    """(n,): its log odds against that and every merge that wants the same edges."""
    priority: np.ndarray
    """(n,): the odds, held back where they rest on blank cuts, so that such merges wait for the rest."""
    closed: np.ndarray
    """A table of the seams that each merge closes, end to end."""


def weigh(
    clusters: Clusters,
    seams: Seams,
    proposed: np.ndarray,
    banned: Set[Seam] = frozenset(),
    least: float = HOPELESS,
) -> Merges:
    """The merges that `proposed` seams (n, 3), strongest first, would make, from the `least` gain."""
    proposed, mover, host, shift = _distinct(clusters, seams, proposed)
    merge, edge, other_edge = _contacts(clusters, mover, host, shift)
    count, edges = len(mover), len(clusters.directions)
    closed = _seams_between(edge, other_edge, edges)
    gains, anchored, open_edge_cost = for_merges(clusters, seams, (mover, host, shift), merge, closed)
    contacts = np.bincount(merge, minlength=count)

    alive = gains > least
    for side, a, b in banned:
        pair = a * edges + side, b * edges + side + edges // 2
        alive[
            merge[(edge == pair[0]) & (other_edge == pair[1]) | (edge == pair[1]) & (other_edge == pair[0])]
        ] = False
    alive[alive] = ~_overlap(clusters, mover[alive], host[alive], shift[alive])
    kept = alive[merge]
    claimants = np.concatenate([merge[kept], merge[kept], np.flatnonzero(alive)])
    couple = np.unique((mover * len(clusters) + host)[alive], return_inverse=True)[1]
    claims = np.concatenate([edge[kept], other_edge[kept], len(seams) * edges + couple])
    party = np.repeat([0, 1, 2], [kept.sum(), kept.sum(), alive.sum()])

    def odds_by(gain: np.ndarray, appeal: np.ndarray) -> np.ndarray:
        # Belief propagation: a rival that is unlikely to win its other edge is no threat on this one.
        bids = appeal[claimants]
        for _ in range(BIDDING_ROUNDS):
            others = log_sum_of_others(claims, bids)
            sides = np.full((count, 3), -np.inf)
            np.maximum.at(sides.ravel(), claimants * 3 + party, others)
            elsewhere = np.logaddexp(0, sides[claimants, np.array([1, 0, 2])[party]] - ELSEWHERE)
            bids = (bids + appeal[claimants] - np.where(party < 2, elsewhere, 0)) / 2
        rivals = np.maximum(np.logaddexp(0, sides[:, :2] - ELSEWHERE).sum(1) + ELSEWHERE, sides[:, 2])
        return -np.logaddexp(-gain[alive], rivals[alive] - appeal[alive])

    odds = odds_by(gains, gains + open_edge_cost)
    priority = np.minimum(
        odds, np.maximum(odds_by(anchored, anchored), 0) + UNANCHORED * np.tanh(odds / SURE)
    )
    return Merges(proposed[alive], contacts[alive], gains[alive], odds, priority, closed[kept])


def _distinct(
    clusters: Clusters, seams: Seams, proposed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """One seam for each merge, with the smaller cluster, the larger, and the shift between their cells."""
    side, a, b = proposed.T
    first, second = clusters.labels[a], clusters.labels[b]
    own_back = (seams.backs[a] >= 0) & (clusters.labels[seams.backs[a]] == second)
    shift = clusters.cells[a] + clusters.steps[side] - clusters.cells[b]
    rank = clusters.sizes * len(clusters) + np.arange(len(clusters))
    swap = rank[first] < rank[second]
    mover, host = np.where(swap, first, second), np.where(swap, second, first)
    shift[swap] *= -1
    x, y = (shift + (1 << CELL_BITS - 1)).T
    keys = ((mover * len(clusters) + host) << CELL_BITS | x) << CELL_BITS | y
    chosen = np.unique(keys, return_index=True)[1]
    chosen = chosen[((first != second) & ~own_back)[chosen]]
    return proposed[chosen], mover[chosen], host[chosen], shift[chosen]


def log_sum_of_others(groups: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """For each member of some `groups`, the log of the summed odds of the others in its group."""
    top = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(top, groups, log_odds)
    # Taking the leader's odds from the sum would lose the rest in rounding, so they are summed apart.
    leader = np.zeros(len(top), int)
    leader[groups[log_odds == top[groups]]] = np.flatnonzero(log_odds == top[groups])
    leading = leader[groups] == np.arange(len(groups))
    odds = np.where(leading, 0, np.exp(log_odds - top[groups]))
    rest = np.bincount(groups, odds, len(top))[groups]
    return top[groups] + np.log(np.where(leading, rest, 1 + rest - odds) + 1e-300)


def _contacts(
    clusters: Clusters, mover: np.ndarray, host: np.ndarray, shift: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each seam that a merge closes: the merge, and its two edges, numbered piece * edges + k."""
    edges = len(clusters.directions)
    rank, direction = np.nonzero(clusters.neighbours[clusters.order] == EMPTY)
    piece = clusters.order[rank]
    x, y = (clusters.cells[piece] + clusters.directions[direction]).T
    counts = np.bincount(clusters.labels[piece], minlength=len(clusters))
    merge, index = spread((np.cumsum(counts) - counts)[mover], counts[mover])
    other = clusters.at(host[merge], x[index] + shift[:, 0][merge], y[index] + shift[:, 1][merge])
    met = other != EMPTY
    index = index[met]
    facing = (direction[index] + edges // 2) % edges
    return merge[met], piece[index] * edges + direction[index], other[met] * edges + facing


def _seams_between(edge: np.ndarray, other_edge: np.ndarray, edges: int) -> np.ndarray:
    (piece, direction), other = np.divmod(edge, edges), other_edge // edges
    forward = direction < edges // 2
    return np.stack(
        [direction % (edges // 2), np.where(forward, piece, other), np.where(forward, other, piece)], axis=1
    )


def _overlap(clusters: Clusters, mover: np.ndarray, host: np.ndarray, shift: np.ndarray) -> np.ndarray:
    merge, index = clusters.members_of(mover)
    x, y = clusters.cells.T
    taken = clusters.at(host[merge], x[index] + shift[:, 0][merge], y[index] + shift[:, 1][merge]) != EMPTY
    return np.bincount(merge[taken], minlength=len(mover)) > 0
