"""What assembly knows about how far each seam can be believed (see `engine.cut.confidence`)."""

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.confidence import Features, lead_and_held, loop_support
from engine.cut.grid.growth import Growth, propose
from engine.cut.grid.merges import weigh
from engine.cut.grid.repair import Alternative
from engine.cut.ranking import leads, seam_table
from engine.cut.seams import Seams
from engine.model import Side

DECISIVE = 16.0  # nats beyond which more evidence tells nothing new
NEAR_LEAD = 4.0  # nats by which a partner for an open edge may trail the best, and still be offered
MANY = 4.0  # the log of the number of clusters beyond which a pile is simply large
REMOTE = -8.0  # nats below which less evidence tells nothing new


def of_made(growth: Growth, alternatives: list[Alternative], seams: Seams) -> Features:
    clusters, closing = growth.clusters, growth.closing()
    made, scores = clusters.seams, seams.of(clusters.seams)
    rivalry = np.zeros(growth.closings.shape)
    for other in _still_open(alternatives, clusters):
        side, a, _ = other.lost.T
        rivalry[a, side] += np.exp(-other.deficit)
    rivalry = rivalry[made[:, 1], made[:, 0]]
    label = clusters.labels[made[:, 1]]
    values = {
        "odds": _clipped(closing["odds"]),
        "priority": _clipped(closing["priority"]),
        "margin": _clipped(np.where(rivalry > 0, -np.log(rivalry + 1e-30), closing["odds"])),
        "tried": rivalry > 0,
        "score": _clipped(scores),
        "lead": _clipped(lead_and_held(seams, clusters, made)[0]),
        "loop": np.clip(loop_support(clusters, scores), 0, DECISIVE),
        "span": np.log(closing["contacts"]),
        "blank": seams.blank(made),
        **_setting(clusters, seams, made),
        "misfits": np.sqrt(np.bincount(label, scores < 0) / np.maximum(np.bincount(label), 1))[label],
        "gaps": np.sqrt(clusters.gaps)[label],
        "holed": np.full(len(made), np.sqrt(clusters.holed)),
    }
    return Features("best made", made, values, closing["contacts"], clusters)


def of_unmade(growth: Growth, alternatives: list[Alternative], seams: Seams) -> Features:
    """The merges left open, the seams of the arrangements that lost, and best buddies that found no room."""
    clusters = growth.clusters
    merges = weigh(clusters, seams, propose(clusters, seams), frozenset())
    sources: list[tuple[np.ndarray, ...]] = [
        (merges.seams, merges.odds, merges.contacts, np.ones(len(merges.odds)))
    ]
    for other in _still_open(alternatives, clusters):
        sources.append(_alike(other.gained, -other.deficit, np.sqrt(len(other.gained))))
    for side, pairs in enumerate(seams.favourites):
        table = seam_table(side, pairs)
        wanted = (clusters.free_edges(table) > 0) & (pairs["score"] > 0)
        table = table[leads(pairs, pairs["score"], 0) > np.where(wanted, -NEAR_LEAD, -1)]
        sources.append(_alike(table[~seams.blank(table)], REMOTE, 2))
    table, odds, stake, free = map(np.concatenate, zip(*sources, strict=True))
    order = np.argsort(-odds, kind="stable")
    chosen = order[np.unique(table[order], axis=0, return_index=True)[1]]
    chosen = chosen[~clusters.holds(table[chosen])]
    table = table[chosen]
    lead, held = lead_and_held(seams, clusters, table)
    values = {
        "odds": _clipped(odds[chosen]),
        "free": free[chosen],
        "score": _clipped(seams.of(table)),
        "lead": _clipped(lead),
        "held": _clipped(held),
        "ends": clusters.free_edges(table),
        "span": np.log(stake[chosen]),
        "blank": seams.blank(table),
        **_setting(clusters, seams, table),
    }
    return Features("best unmade", table, values, stake[chosen])


def _setting(clusters: Clusters, seams: Seams, table: np.ndarray) -> dict[str, np.ndarray]:
    """What sort of seam and of pile it is."""
    everywhere = np.ones(len(table))
    return {
        "down": table[:, 0] == Side.BELOW,
        "scatter": everywhere * np.log(len(clusters) / (1 + (seams.backs >= 0).any())).clip(0, MANY),
    }


def _still_open(alternatives: list[Alternative], clusters: Clusters) -> list[Alternative]:
    """Each once, without those that a later improvement has overtaken."""
    distinct = {other.lost.tobytes() + b"|" + other.gained.tobytes(): other for other in alternatives}
    return [other for other in distinct.values() if clusters.holds(other.lost).all()]


def _alike(table: np.ndarray, odds: float, stake: float) -> tuple[np.ndarray, ...]:
    return table, np.full(len(table), odds), np.full(len(table), stake), np.zeros(len(table))


def _clipped(nats: np.ndarray) -> np.ndarray:
    return np.clip(nats, REMOTE, DECISIVE)
