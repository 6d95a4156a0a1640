"""Mending early mistakes: tear out what is doubtful, grow it again, and keep whichever is better."""

import numpy as np

from engine.assembly.free import graphs
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.confidence import cut_log_odds
from engine.assembly.free.growth import Grower

DOUBT = 4.0, 24.0  # log odds: each repair breaks the cuts that pass the least by under a draw from this range
DARING = 2.0, 5.0  # log odds by which regrowth may go below the least, in the hope of closing loops
IMPROVEMENT = 1e-3  # log odds; less is rounding


def repair(growth: Grower, least: float, rng: np.random.Generator) -> None:
    """Clusters that the regrowth links are kept or restored together, and apart from all others."""
    clusters = growth.clusters
    labels, placed, held = clusters.labels.copy(), clusters.motions.copy(), clusters.held
    before = objective(clusters, least)
    growth.offer(held[clusters.contacts["log_odds"][held] > 0])
    crossing, log_odds = cut_log_odds(clusters)
    broken = log_odds + 2 * rng.logistic(size=len(log_odds)) < least + rng.uniform(*DOUBT)
    if not broken[crossing.sum(1) > 0].any() and not len(growth.contest().log_odds):
        return
    tear(growth, broken @ crossing > 0)
    growth.grow(least - rng.uniform(*DARING), rng)
    clusters.survey()  # once they have relaxed, the contacts of a daring merge may fit better
    prune(growth, least)
    growth.grow(least)

    pieces = np.arange(clusters.count)
    linked = [labels, clusters.labels, clusters.contacts.backs if clusters.contacts.two_sided else pieces]
    regions = graphs.components(np.tile(pieces, 3), np.concatenate(linked), clusters.count)
    worse = (np.bincount(regions, objective(clusters, least) - before) < -IMPROVEMENT)[regions]
    clusters.labels[worse], clusters.motions[worse] = labels[worse], placed[worse]
    first = clusters.contacts["a"]
    clusters.held = np.r_[clusters.held[~worse[first[clusters.held]]], held[worse[first[held]]]]
    clusters.touch(np.flatnonzero(worse))
    growth.reconsider()


def prune(growth: Grower, least: float) -> None:
    """Break the cuts with less than the least log odds, until none is left."""
    while True:
        crossing, log_odds = cut_log_odds(growth.clusters)
        broken = (log_odds < least) @ crossing > 0
        if not broken.any():
            return
        tear(growth, broken)


def tear(growth: Grower, broken: np.ndarray) -> None:
    """Break the held contacts in a mask, on both faces."""
    clusters = growth.clusters
    clusters.split(~np.isin(clusters.held, clusters.contacts.with_backs(clusters.held[broken])))
    growth.reconsider()


def objective(clusters: RigidClusters, least: float) -> np.ndarray:
    """(n,): shares of the layout's log odds, of its contacts, and for each merge the prior less `least`."""
    contacts = clusters.contacts
    support = np.bincount(contacts["a"][clusters.held], clusters.support(), clusters.count)
    return support + (contacts.scorer.prior - least) * (clusters.labels != np.arange(clusters.count))
