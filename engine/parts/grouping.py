"""Dividing a batch into parts, each of which should hold whole pages: agglomerative clustering of the
shortlist's graph, helped by the pieces' style. docs/methods.md states the model.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.metric import Metric
from engine.nearest import nearest
from engine.work import Progress, repeatable

SUREST_JOIN = 0.95  # letters repeat, so no one seam of the shortlist is believed more than this
FAINTEST_JOIN = 0.1  # and less likely ones would add up by chance between large groups
STYLE_FLOOR = 0.15  # the variance left in the mean style of any number of pieces, since a page's rows differ
STYLE_WEIGHT = 0.5  # the axes of style are not independent, nor Gaussian
UNLIKE, ALIKE = -12.0, 3.0  # nats at most, since a page may have two styles, and two pages may share one
LOOKED_UP = 6  # groups for each group, by style alone
STYLED = 3.0  # well inked pieces, from which a group can be looked up so
OVERSIZE = 1.25, 16.0  # pages of paper beyond which a group must hold two documents, and the nats against it
INCOMPLETE = 0.6  # pages of paper; a smaller group goes to its best partner, however unlikely
FEW = 130  # and so does one with fewer pieces, which would not repay training its ELM
STAGES = 8.0, 4.0, 2.0, 0.0  # log odds from which groups are merged, so that the surest merges come first
LAST_STAGES = -3.0, -6.0, -np.inf  # the same for the groups that are incomplete


class Pairs(NamedTuple):
    one: np.ndarray
    other: np.ndarray
    log_odds: np.ndarray
    """That the two groups share a page."""


@dataclass(frozen=True, eq=False)
class Graph:
    """What is known of which pieces share a page."""

    joins: np.ndarray
    """`JOINS`, each with its chance."""
    areas: np.ndarray
    """Of each piece, in pages."""
    places: np.ndarray
    weights: np.ndarray
    """Each piece's style under the `metric`, and how far that is trusted."""
    metric: Metric

    def pairs(self, labels: np.ndarray, asking: np.ndarray, *, by_style: bool) -> Pairs:
        """For the groups that are `asking` (a mask): those they have joins with, and those most alike."""
        count, pages = len(asking), max(self.areas.sum(), 2)
        weights, areas = (np.bincount(labels, each, count) for each in (self.weights, self.areas))
        pooling = csr_array((self.weights, labels, np.arange(len(labels) + 1)), (len(labels), count))
        means = (pooling.T @ self.places / np.maximum(weights, 1e-3)[:, None]).astype(np.float32)

        # An edge may have many equal partners, as in a ruled form, so their chances are summed by group.
        joins = self.joins
        edges = np.r_[4 * joins["a"] + joins["side"] % 4, 4 * joins["b"] + (joins["side"] + 2) % 4]
        claims, which = np.unique(
            edges.astype(int) * count + labels[np.r_[joins["b"], joins["a"]]], return_inverse=True
        )
        chances = np.minimum(np.bincount(which, np.tile(joins["confidence"], 2), len(claims)), SUREST_JOIN)
        claims, chances = claims[chances >= FAINTEST_JOIN], chances[chances >= FAINTEST_JOIN]
        one, other = labels[claims // count // 4], claims % count
        nats = np.log1p(pages * chances / (1 - chances))
        if by_style:
            queries, keys = np.flatnonzero(asking & (weights > 0)), np.flatnonzero(weights >= STYLED)
            found, _ = nearest(means[keys], means[queries], LOOKED_UP)
            query, rank = np.nonzero(found >= 0)
            one, other = np.r_[one, queries[query]], np.r_[other, keys[found[query, rank]]]
            nats = np.r_[nats, np.zeros(len(query))]
        wanted = (one != other) & asking[one]
        pairs, which = np.unique((one * count + other)[wanted], return_inverse=True)
        ends = np.array(np.divmod(pairs, count))

        style = STYLE_WEIGHT * self.metric.log_ratio(means, STYLE_FLOOR + 1 / (weights + 1e-3), *ends)
        prior = -np.log(pages) - OVERSIZE[1] * _oversize(areas[ends])
        style = np.clip(style, UNLIKE, ALIKE + np.log(pages)) + 1e-3 * style  # the rest still breaks ties
        return Pairs(ends[0], ends[1], prior + style + np.bincount(which, nats[wanted], len(pairs)))


@repeatable()
def grouped(graph: Graph, units: np.ndarray, asking: np.ndarray, most: int, progress: Progress) -> np.ndarray:
    """Each piece's group. Pieces with one label in `units` stay together, and groups grow to `most` at most.

    Only a group that holds one of the pieces `asking` (a mask) seeks a partner.
    """
    labels, stages = numbered(units), STAGES + LAST_STAGES
    for done, enough in enumerate(stages):
        progress("Grouping pieces", done, len(stages))
        while True:
            seeking = np.bincount(labels, asking) > 0
            if enough in LAST_STAGES:
                seeking &= (np.bincount(labels, graph.areas) < INCOMPLETE) | (
                    np.bincount(labels) < min(FEW, most / 3)
                )
            pairs = graph.pairs(labels, seeking, by_style=enough < ALIKE)
            before, labels = labels.max(), _merged(labels, pairs, enough, most)
            if labels.max() == before:
                break
    progress("Grouping pieces", len(stages), len(stages))
    return labels


def bridged(graph: Graph, units: np.ndarray, bridges: np.ndarray, most: int) -> np.ndarray:
    """The `units`, merged across `bridges` (2, k), unless that would unite whole pages or pass `most`."""
    while True:
        ends = units[bridges][:, units[bridges[0]] != units[bridges[1]]]
        fits = 1 - _oversize(np.bincount(units, graph.areas)[ends])
        before, units = units.max(), _merged(units, Pairs(ends[0], ends[1], fits), 1e-6, most)
        if units.max() == before:
            return units


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """The pieces of each group that has more than one."""
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return [group for group in groups if len(group) > 1]


def _oversize(areas: np.ndarray) -> np.ndarray:
    """From 0 to 1, for pairs of areas (2, k). A scrap may belong to any page of a large group."""
    return (areas.sum(0) > OVERSIZE[0]) * np.minimum(areas.min(0) / INCOMPLETE, 1)


def _merged(labels: np.ndarray, pairs: Pairs, enough: float, most: int) -> np.ndarray:
    """One round, surest first: each group goes to its best partner, unless it has grown or that has moved."""
    (one, other, log_odds), counts = pairs, np.bincount(labels)
    able = np.flatnonzero((log_odds >= enough) & (counts[one] + counts[other] <= most))
    able = able[np.argsort(-log_odds[able], kind="stable")]
    best = able[np.sort(np.unique(one[able], return_index=True)[1])]
    homes, sizes, hosts = list(range(len(counts))), counts.tolist(), set()
    for guest, host in zip(one[best].tolist(), other[best].tolist(), strict=True):
        # A scrap may suit several pages, and must not bring them all together.
        free = homes[host] == host and not (host in hosts and counts[guest] > counts[host])
        if free and guest not in hosts and sizes[guest] + sizes[host] <= most:
            homes[guest] = host
            sizes[host] += sizes[guest]
            hosts.add(host)
    return numbered(np.array(homes)[labels])


def numbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 without gaps."""
    return np.unique(labels, return_inverse=True)[1]
