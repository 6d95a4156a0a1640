"""The odds of merges that compete for the same stretches of edge, by belief propagation."""

import numpy as np

from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.shapes import PROBES, as_flags

PASSES = 4  # a rival's rivals' rivals hardly matter
EVERY_FOURTH = np.uint64(0x1111111111111111)  # of the probes, which is enough to find a long edge's rivals
LARGEST = 600.0  # log odds whose exponential a float still holds


def against_rivals(
    clusters: RigidClusters, gains: np.ndarray, hosts: np.ndarray, closes: np.ndarray
) -> np.ndarray:
    """Each merge's log odds, given that a stretch of edge has one neighbour at most.

    A merge claims edges on its host and on its guest. On each side it is discounted by the most contested
    probe, where a rival counts only as far as its own other side is free. `closes` is (2, c): merge, contact.
    """
    contacts, (merge, rows) = clusters.contacts, closes
    on_host = clusters.labels[clusters.ends(rows)] == hosts[merge]
    sides = (2 * merge + on_host).T
    if contacts.two_sided:
        rows, sides = contacts.with_backs(rows), np.r_[sides, sides]
    order = np.argsort(sides.ravel(), kind="stable")
    edges = contacts["edges"][rows].ravel()[order]
    edges = np.where(np.bitwise_count(edges) > 4, edges & EVERY_FOURTH, edges)
    claim, probe = np.divmod(np.flatnonzero(as_flags(edges)), PROBES)
    slots = (clusters.ends(rows).T.ravel()[order] * PROBES)[claim] + probe
    sides = sides.ravel()[order][claim]
    slots = np.unique(slots, return_inverse=True)[1]
    if not len(sides):
        return gains
    starts = np.flatnonzero(np.diff(sides, prepend=-1))
    both, discounts = np.repeat(np.minimum(gains, LARGEST), 2), np.zeros(2 * len(gains))
    for done in range(PASSES):
        offers = np.exp(both - discounts.reshape(-1, 2)[:, ::-1].ravel())[sides]
        # Taking an offer from a sum that it dwarfs leaves only rounding, so the best offers are kept apart.
        best = np.zeros(len(slots))
        np.maximum.at(best, slots, offers)
        leads = offers == best[slots]
        leaders, rest = np.bincount(slots, leads)[slots], np.bincount(slots, offers * ~leads)[slots]
        others = (leaders - leads) * best[slots] + np.maximum(rest - offers * ~leads, 0)
        latest = np.log1p(np.maximum.reduceat(others, starts))
        # Damped, since rivals that mirror each other would otherwise swing back and forth.
        discounts[sides[starts]] = (latest + discounts[sides[starts]]) / 2 if done else latest / 2
    return gains - discounts.reshape(-1, 2).sum(1)
