"""Weighing a merge of two clusters by every contact that it would close."""

from typing import NamedTuple

import numpy as np

from engine.assembly.free import graphs, motions
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.contacts import SAME_PLACE
from engine.assembly.free.shapes import NOBODY, PROBES
from engine.model.join import unordered_keys

COLLISION = 2  # deep points of one piece that must lie on the other cluster to rule a merge out unasked
SURROUNDED = 0.93  # of a piece's edge; with less than the rest free, it cannot meet another cluster
PIECES_AT_ONCE = 2048  # laid on their hosts together, so that the points stay in the processor's cache


class RigidMerges(NamedTuple):
    """Ways to bring a guest cluster to a host, which is the larger of the two."""

    hosts: np.ndarray
    guests: np.ndarray
    carry: np.ndarray
    """(k, 2): the motion from the guest's frame to the host's."""

    def where(self, keep: np.ndarray) -> "RigidMerges":
        return RigidMerges(*(column[keep] for column in self))


class Weighed(NamedTuple):
    carry: np.ndarray
    """(k, 2): each merge's motion, fitted to all of its contacts."""
    gains: np.ndarray
    """(k,): the prior plus the log odds of those contacts; minus infinity if one of them is blocked."""
    collides: np.ndarray
    """bool, (k,): paper lies deep on paper, which no further growth can mend."""
    closes: np.ndarray
    """(2, c): a merge, and the row of a contact that it closes."""


def implied(clusters: RigidClusters, rows: np.ndarray) -> RigidMerges:
    """The merges that would make these contacts between clusters."""
    contacts, ends = clusters.contacts, clusters.ends(rows)
    (first, second), (of_a, of_b) = clusters.labels[ends], clusters.motions[ends]
    carry = motions.chain(motions.chain(of_a, contacts["motion"][rows]), motions.inverse(of_b))
    carry = motions.rigid(carry, motions.move(of_b, contacts["ends"][rows].mean(1)))
    areas = np.bincount(clusters.labels, contacts.shapes.areas)
    swap = (areas[first] < areas[second]) | ((areas[first] == areas[second]) & (first > second))
    carry[swap] = motions.inverse(carry[swap])
    return RigidMerges(np.where(swap, second, first), np.where(swap, first, second), carry)


def leaders(clusters: RigidClusters, rows: np.ndarray, merges: RigidMerges) -> np.ndarray:
    """For each of some ranked candidates, the position of the first whose merge makes its contact."""
    pairs = np.unique(unordered_keys(merges.hosts, merges.guests), return_inverse=True)[1]
    on_host, on_guest = _shared_points(clusters, rows, merges.hosts)
    result, waiting, first = np.arange(len(rows)), np.arange(len(rows)), np.zeros(len(rows), int)
    while len(waiting):
        first[pairs[waiting[::-1]]] = waiting[::-1]
        leader = first[pairs[waiting]]
        apart = np.abs(motions.move(merges.carry[leader, None], on_guest[waiting]) - on_host[waiting])
        follows = (apart < SAME_PLACE * clusters.contacts.tolerance).all(1) | (leader == waiting)
        result[waiting[follows]] = leader[follows]
        waiting = waiting[~follows]
    return result


def weighed(clusters: RigidClusters, rows: np.ndarray, merges: RigidMerges, known: np.ndarray) -> Weighed:
    """Lay each guest by its candidate's contact, find what else touches, and fit it to all of that.

    The `known` rows may stand in for contacts that it finds.
    """
    contacts, count = clusters.contacts, len(rows)
    collides, closes = _closed(clusters, rows, merges, known)
    carry = _fitted(clusters, merges, closes)
    # A long seam is found a stretch at a time: a merge that has moved may now reach further neighbours.
    lever = _radii(clusters)[merges.guests]
    middles = motions.sums(clusters.labels, clusters.motions[:, 1], clusters.count)[merges.guests]
    middles /= np.bincount(clusters.labels)[merges.guests]
    moved = np.abs(motions.move(carry - merges.carry, middles)) + lever * np.abs((carry - merges.carry)[:, 0])
    again = np.flatnonzero(moved > contacts.tolerance / 2)
    if len(again):
        merges = merges._replace(carry=carry)
        collides[again], more = _closed(clusters, rows[again], merges.where(again), known)
        closes = np.c_[closes[:, ~np.isin(closes[0], again)], np.stack([again[more[0]], more[1]])]
        carry = _fitted(clusters, merges, closes)
    merge, closed = closes
    ends = clusters.ends(closed)
    comes = (clusters.labels[ends] != merges.hosts[merge])[..., None]
    placed = np.where(comes, motions.chain(carry[merge], clusters.motions[ends]), clusters.motions[ends])
    support = contacts.log_odds_at(closed, motions.between(*placed))
    gains = np.bincount(merge, support, count) + contacts.scorer.prior
    gains[merge[contacts["blocked"][closed]]] = gains[collides] = -np.inf
    return Weighed(
        carry, gains, collides, closes[:, contacts["touching"][closed] & np.isfinite(gains[merge])]
    )


def exposed_pieces(clusters: RigidClusters, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pieces of each cluster that have a free edge: for each, its position in `labels` and the piece."""
    covered = clusters.covered()
    one, last = np.uint64(1), np.uint64(PROBES - 1)
    # A contact's mask leaves out the probe at each of its ends.
    covered |= covered << one | covered >> last | covered >> one | covered << last
    pieces = np.flatnonzero(np.bitwise_count(covered) < SURROUNDED * PROBES)
    pieces = pieces[np.argsort(clusters.labels[pieces], kind="stable")]
    sizes = np.bincount(clusters.labels[pieces], minlength=clusters.count)
    counts = sizes[labels]
    rows = np.repeat(np.arange(len(labels)), counts)
    starts = (np.cumsum(sizes) - sizes)[labels] - (np.cumsum(counts) - counts)
    return rows, pieces[starts[rows] + np.arange(len(rows))]


def _closed(
    clusters: RigidClusters, rows: np.ndarray, merges: RigidMerges, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which merges collide, and (2, c) the contacts of the others: each candidate and all that it brings."""
    contacts, shapes = clusters.contacts, clusters.contacts.shapes
    merge, pieces = exposed_pieces(clusters, merges.guests)
    placed = motions.chain(merges.carry[merge], clusters.motions[pieces])
    rough = placed.astype(np.complex64)

    def under(points: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return clusters.pieces_at(
            merges.hosts[merge[chosen]], motions.move(rough[chosen, None], points[pieces[chosen]])
        )

    collides, met = np.zeros(len(rows), bool), [np.zeros((2, 0), int)]
    for start in range(0, len(merge), PIECES_AT_ONCE):
        chosen = np.arange(start, min(start + PIECES_AT_ONCE, len(merge)))
        deep = under(shapes.cores, chosen)
        collides[merge[chosen[np.count_nonzero(deep != NOBODY, axis=1) >= COLLISION]]] = True
        clear = ~collides[merge[chosen]]
        found = np.c_[under(shapes.probes, chosen[clear]), deep[clear]]
        laid, probe = np.nonzero((found != NOBODY) & (np.diff(found, prepend=NOBODY) != 0))
        met.append(np.stack([chosen[clear][laid], found[laid, probe]]))
    laid, others = np.hstack(met)
    own = unordered_keys(pieces[laid], others) == unordered_keys(*clusters.ends(rows))[merge[laid]]
    keep = ~own & ~collides[merge[laid]]
    laid, others = laid[keep], others[keep]
    once = graphs.firsts(laid * clusters.count + others)
    laid, others = laid[once], others[once]
    lying = motions.between(clusters.motions[others], placed[laid])
    closed = contacts.best_of(known, others, pieces[laid], lying)
    # No seam holds the fit of two corners, so it may stray into an overlap that the merge does not make.
    astray = np.flatnonzero(contacts["blocked"][closed])
    astray = astray[
        ~contacts.as_they_lie(others[astray], pieces[laid[astray]], motions.rigid(lying[astray]))["overlap"]
    ]
    laid, closed = np.delete(laid, astray), np.delete(closed, astray)
    closes = np.c_[np.stack([np.arange(len(rows)), rows])[:, ~collides], np.stack([merge[laid], closed])]
    return collides, closes[:, contacts["touching"][closes[1]] | contacts["blocked"][closes[1]]]


def _fitted(clusters: RigidClusters, merges: RigidMerges, closes: np.ndarray) -> np.ndarray:
    """(k, 2): the motion that best makes a merge's contacts, by least squares weighted by log odds."""
    count, weights = len(merges.carry), clusters.contacts["log_odds"][closes[1]]
    telling = (weights > 0) & ~clusters.contacts["blocked"][closes[1]]
    telling &= np.bincount(closes[0], telling, count)[closes[0]] > 1
    merge, closed = closes[:, telling]
    on_host, on_guest = (points.ravel() for points in _shared_points(clusters, closed, merges.hosts[merge]))
    merge, weights = np.repeat(merge, 2), np.repeat(weights[telling], 2)
    totals = np.bincount(merge, weights, count)
    fixed, moving = (
        motions.sums(merge, weights * points, count) / (totals + 1e-30) for points in (on_host, on_guest)
    )
    twist = motions.sums(merge, weights * (on_host - fixed[merge]) * (on_guest - moving[merge]).conj(), count)
    turn = np.exp(1j * np.angle(twist))
    return np.where(totals[:, None] > 0, np.c_[turn, fixed - turn * moving], merges.carry)


def _shared_points(
    clusters: RigidClusters, rows: np.ndarray, hosts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(k, 2) twice: the ends of each contact's shared edge, in the host's frame and in the guest's."""
    contacts, (a, b) = clusters.contacts, clusters.ends(rows)
    points = contacts["ends"][rows]
    by_a = motions.move(clusters.motions[a, None], motions.move(contacts["motion"][rows, None], points))
    by_b = motions.move(clusters.motions[b, None], points)
    hosted = (clusters.labels[a] == hosts)[:, None]
    return np.where(hosted, by_a, by_b), np.where(hosted, by_b, by_a)


def _radii(clusters: RigidClusters) -> np.ndarray:
    """By label: about how far a cluster reaches from its middle."""
    return np.sqrt(np.bincount(clusters.labels, np.abs(clusters.contacts.shapes.areas)))
