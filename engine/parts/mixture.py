"""Dividing a batch by style, where single seams say too little: a mixture model, fitted by hard EM.

In a bag of narrow shreds few seams are sure until they close a loop, so groups that are grown from them soon
hold several pages. But most shreds show the type and the spacing of their page. Each component of the mixture
is one style. A *unit*, which is a piece or a cluster, goes to the component that best explains both its style
and its shortlisted joins. docs/cross-cut.md states the model.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from engine.nearest import nearest
from engine.parts.grouping import Graph, numbered
from engine.work import repeatable

NOWHERE = -1
STYLES_PER_PAGE = 2  # components at the start; those of one page are merged afterwards
FOUNDER = 12  # pieces from which a cluster is a component of its own
ROUNDS = 8
LOOKED_UP = 6  # components for each unit, besides those that it has joins with
TAILS = 10  # degrees of freedom of a style's t distribution: a page has headings and half-empty lines
STYLE_WEIGHT = 0.5  # the axes of style are not independent
STYLE_FLOOR = 0.15  # the variance left in the mean style of any number of pieces
LOOKALIKES = 20  # pages over which the shortlist's false joins are spread
FAINTEST_JOIN, SUREST_JOIN = 0.02, 0.95
TELLING_JOIN = 0.15  # the chance from which a join speaks for merging two components
ENTWINED = 0.2, 3.0  # that many of a component's joins must lead to another: as a share, and expected true
CLUSTERS_ENTWINED = 0.4, 6.0  # the same after an assembly, when more of the open joins are false
NEAR_BEST = 0.7  # of the highest such share: the merges that one round makes
FEWEST = 60  # pieces; a smaller component would not repay a task


class Links(NamedTuple):
    """The shortlisted joins between units, each seen from both its pieces."""

    own: np.ndarray
    other: np.ndarray
    chances: np.ndarray

    def where(self, chosen: np.ndarray) -> "Links":
        return Links(*(column[chosen] for column in self))


@repeatable()
def by_style(graph: Graph, units: np.ndarray, untried: np.ndarray, most: int) -> np.ndarray:
    """Each piece's group, of `most` at most. Pieces with one label in `units` stay together.

    Large units found components, and so do some of the pieces that no assembly has yet tried (a mask).
    """
    units, joins = numbered(units), graph.joins
    links = Links(
        np.r_[joins["a"], joins["b"]],
        np.r_[joins["b"], joins["a"]],
        np.tile(np.minimum(joins["confidence"], SUREST_JOIN), 2),
    )
    links = links.where((links.chances >= FAINTEST_JOIN) & (units[links.own] != units[links.other]))
    founders = np.bincount(units)[units] >= FOUNDER
    labels = np.where(founders, units, NOWHERE)
    if len(loose := np.flatnonzero(untried & ~founders & (graph.weights > 0))):
        count = min(int(STYLES_PER_PAGE * graph.areas[untried & ~founders].sum()) + 1, len(loose))
        odds = graph.weights[loose].astype(float)
        seeds = np.random.default_rng(0).choice(loose, count, replace=False, p=odds / odds.sum())
        labels[loose] = len(units) + nearest(graph.places[seeds], graph.places[loose], 1)[0][:, 0]
    if not graph.weights[labels != NOWHERE].any():
        return units
    labels[labels != NOWHERE] = numbered(labels[labels != NOWHERE])
    for _ in range(ROUNDS):
        # Fitted to leftovers too, one component would come to stand for the sparse shreds of every page.
        fitted = labels != NOWHERE if len(loose) else founders
        labels = np.where(founders, labels, _likeliest(graph, links, units, labels, fitted)[units])
    telling = links.where(links.chances >= TELLING_JOIN)
    labels = _merged(telling, labels, ENTWINED if len(loose) else CLUSTERS_ENTWINED, most)
    return _capped(np.where(labels == NOWHERE, labels.max() + 1 + units, labels), units, most)


def _likeliest(
    graph: Graph, links: Links, units: np.ndarray, labels: np.ndarray, fitted: np.ndarray
) -> np.ndarray:
    """One round: fit the components to the pieces `fitted` (a mask), and give each unit its likeliest."""
    inside = np.flatnonzero(fitted)
    centres, masses = means_of(labels[inside], graph.places[inside], graph.weights[inside])
    errors = (graph.places[inside] - centres[labels[inside]]) * graph.weights[inside, None]
    scatter = errors.T @ errors / masses.sum() + 1e-3 * np.eye(errors.shape[1])
    whitener = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32)
    places, weights = means_of(units, graph.places @ whitener, graph.weights)
    centres, styled, live = centres @ whitener, np.flatnonzero(weights > 0), np.flatnonzero(masses > 0)
    near = nearest(centres[live], places[styled], min(LOOKED_UP, len(live)))[0]
    query, rank = np.nonzero(near >= 0)

    own, other, chances = links.where(labels[links.other] != NOWHERE)
    nats = np.r_[np.log1p(LOOKALIKES * chances / (1 - chances)), np.zeros(len(query))]
    table = coo_array(
        (nats, (np.r_[units[own], styled[query]], np.r_[labels[other], live[near[query, rank]]]))
    )
    table.sum_duplicates()
    unit, component = table.coords
    misses = np.square(places[unit] - centres[component]).sum(1) / (STYLE_FLOOR + 1 / (weights[unit] + 1e-6))
    style = -(TAILS + places.shape[1]) / 2 * np.log1p(misses / TAILS)
    order = np.lexsort((-table.data - np.log1p(masses[component]) - STYLE_WEIGHT * style, unit))
    chosen, firsts = np.unique(unit[order], return_index=True)
    best = np.full(len(places), NOWHERE)
    best[chosen] = component[order[firsts]]
    return best


def _merged(links: Links, labels: np.ndarray, entwined: tuple[float, float], most: int) -> np.ndarray:
    """Components whose joins lead to each other become one, the most entwined first."""
    links = links.where((labels[links.own] != NOWHERE) & (labels[links.other] != NOWHERE))
    while True:
        sizes = np.bincount(labels[labels != NOWHERE])
        table = coo_array((links.chances, (labels[links.own], labels[links.other])), (len(sizes),) * 2)
        table.sum_duplicates()
        guests, hosts = table.coords
        shares = table.data / table.sum(1)[guests]
        able = ((shares > entwined[0]) & (table.data > entwined[1])) | (sizes[guests] < FEWEST)
        able &= (guests != hosts) & (sizes[guests] <= sizes[hosts]) & (sizes[guests] + sizes[hosts] <= most)
        if not able.any():
            return labels
        ranked = np.flatnonzero(able & (shares > NEAR_BEST * shares[able].max()))
        homes, busy = np.r_[np.arange(len(sizes)), NOWHERE], set[int]()
        for guest, host in np.c_[guests, hosts][ranked[np.argsort(-shares[ranked], kind="stable")]].tolist():
            if busy.isdisjoint((guest, host)):
                homes[guest] = host
                busy |= {guest, host}
        labels = homes[labels]


def _capped(labels: np.ndarray, units: np.ndarray, most: int) -> np.ndarray:
    """A group of more than `most` pieces is cut into runs of whole units."""
    runs = np.zeros(units.max() + 1, int)
    for label in np.flatnonzero(np.bincount(labels) > most):
        run = filled = 0
        for unit, size in zip(*np.unique(units[labels == label], return_counts=True), strict=True):
            run, filled = (run + 1, size) if filled + size > most else (run, filled + size)
            runs[unit] = run
    return numbered(labels * (runs.max() + 1) + runs[units])


def means_of(labels: np.ndarray, places: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean place of each label, and its whole weight."""
    pooling = csr_array((weights, (labels, np.arange(len(labels)))))
    totals = pooling.sum(1)
    return pooling @ places / np.maximum(totals, 1e-3)[:, None], totals
