"""What assembly knows about how far each seam can be believed (see `engine.cut.confidence`)."""

import numpy as np

from engine.cut.assembly.growth import Growth, propose
from engine.cut.assembly.merges import weigh
from engine.cut.assembly.repair import Alternative
from engine.cut.clusters import Clusters
from engine.cut.confidence import Clues, best_pairs, support
from engine.cut.ranking import leads, seam_table
from engine.cut.seams import Seams

PLAIN = 16.0  # nats beyond which more evidence tells nothing new
NEAR_LEAD = 4.0  # nats by which a partner for an open edge may trail the best, and still be offered
MANY = 4.0  # the log of the number of clusters beyond which a pile is simply large
REMOTE = -8.0  # nats below which less evidence tells nothing new


def for_made(growth: Growth, alternatives: list[Alternative], seams: Seams) -> Clues:
    clusters, closing = growth.clusters, growth.closing()
    made, weights = clusters.seams, seams.of(clusters.seams)
    rivalry = np.zeros(growth.closings.shape)
    for other in _still_open(alternatives, clusters):
        step, a, _ = other.lost.T
        rivalry[a, step] += np.exp(-other.shortfall)
    rivalry = rivalry[made[:, 1], made[:, 0]]
    label = clusters.labels[made[:, 1]]
    values = {
        "odds": _tamed(closing["odds"]),
        "firmness": _tamed(closing["firmness"]),
        "margin": _tamed(np.where(rivalry > 0, -np.log(rivalry + 1e-30), closing["odds"])),
        "tried": rivalry > 0,
        "weight": _tamed(weights),
        "lead": _tamed(best_pairs(seams, clusters, made)[0]),
        "loop": np.clip(support(clusters, weights), 0, PLAIN),
        "span": np.log(closing["contacts"]),
        "blank": seams.blank(made),
        **_setting(clusters, seams, made),
        "misfits": np.sqrt(np.bincount(label, weights < 0) / np.maximum(np.bincount(label), 1))[label],
        "gaps": np.sqrt(clusters.gaps)[label],
        "holed": np.full(len(made), np.sqrt(clusters.holed)),
    }
    return Clues("best made", made, values, closing["contacts"], clusters)


def for_unmade(growth: Growth, alternatives: list[Alternative], seams: Seams) -> Clues:
    """The merges left open, the seams of the arrangements that lost, and best buddies that found no room."""
    clusters = growth.clusters
    merges = weigh(clusters, seams, propose(clusters, seams), frozenset())
    sources: list[tuple[np.ndarray, ...]] = [
        (merges.seams, merges.odds, merges.contacts, np.ones(len(merges.odds)))
    ]
    for other in _still_open(alternatives, clusters):
        sources.append(_alike(other.gained, -other.shortfall, np.sqrt(len(other.gained))))
    for step, pairs in enumerate(seams.favourites):
        table = seam_table(step, pairs)
        wanted = (clusters.free_edges(table) > 0) & (pairs["score"] > 0)
        table = table[leads(pairs, pairs["score"], 0) > np.where(wanted, -NEAR_LEAD, -1)]
        sources.append(_alike(table[~seams.blank(table)], REMOTE, 2))
    table, odds, stake, free = map(np.concatenate, zip(*sources, strict=True))
    order = np.argsort(-odds, kind="stable")
    chosen = order[np.unique(table[order], axis=0, return_index=True)[1]]
    chosen = chosen[~clusters.holds(table[chosen])]
    table = table[chosen]
    lead, held = best_pairs(seams, clusters, table)
    values = {
        "odds": _tamed(odds[chosen]),
        "free": free[chosen],
        "weight": _tamed(seams.of(table)),
        "lead": _tamed(lead),
        "held": _tamed(held),
        "ends": clusters.free_edges(table),
        "span": np.log(stake[chosen]),
        "blank": seams.blank(table),
        **_setting(clusters, seams, table),
    }
    return Clues("best unmade", table, values, stake[chosen])


def _setting(clusters: Clusters, seams: Seams, table: np.ndarray) -> dict[str, np.ndarray]:
    """What sort of seam and of pile it is."""
    everywhere = np.ones(len(table))
    return {
        "down": clusters.steps[table[:, 0], 0] == 0,
        "steps": everywhere * (len(clusters.steps) - 2),
        "scatter": everywhere * np.log(len(clusters) / (1 + (seams.twins >= 0).any())).clip(0, MANY),
    }


def _still_open(alternatives: list[Alternative], clusters: Clusters) -> list[Alternative]:
    """Each once, without those that a later improvement has overtaken."""
    distinct = {other.lost.tobytes() + b"|" + other.gained.tobytes(): other for other in alternatives}
    return [other for other in distinct.values() if clusters.holds(other.lost).all()]


def _alike(table: np.ndarray, odds: float, stake: float) -> tuple[np.ndarray, ...]:
    return table, np.full(len(table), odds), np.full(len(table), stake), np.zeros(len(table))


def _tamed(nats: np.ndarray) -> np.ndarray:
    return np.clip(nats, REMOTE, PLAIN)
