"""Greedy assembly: in rounds, make the merges that are surest, and weigh the rest again."""

from dataclasses import dataclass

import numpy as np

from engine.cut.assembly.merges import Merges, weigh
from engine.cut.seams import Seams
from engine.cut.clusters import EMPTY, Builder, Clusters

SURE = 9.0  # nats; merges this certain are all made in one round
PATIENCE = 0.6  # below that, a round makes those within this share of the best odds
LEAST_ODDS = -1.5  # nats; a worse guess than about one in five is left for the operator
PROPOSALS = 1500  # per step and round, if that gives each open edge between the two numbers below
FEWEST, MOST = 5, 24
STALE = 0.75  # proposals are drawn afresh once the open edges have shrunk to this share


@dataclass(frozen=True)
class Growth:
    clusters: Clusters
    odds: np.ndarray
    """(nodes, steps): the log odds of the merge that closed each node's seams."""
    unmade: Merges
    """The merges that were too doubtful."""


def grow(clusters: Clusters, seams: Seams, odds: np.ndarray) -> Growth:
    """Merge until nothing believable is left. `odds` are those of the seams that are closed already."""
    builder = Builder(clusters.steps, clusters.labels, clusters.cells)
    odds, steps = odds.copy(), len(clusters.steps)
    proposed, drawn_at = np.zeros((0, 3), int), np.inf
    while True:
        is_open = clusters.neighbours == EMPTY
        if is_open.sum() < STALE * drawn_at:
            proposed, drawn_at = propose(clusters, seams), is_open.sum()
        step, a, b = proposed.T
        proposed = proposed[is_open[a, step] & is_open[b, step + steps]]
        merges = weigh(clusters, seams, proposed)
        if not _make_surest(builder, seams, merges, odds):
            if drawn_at == is_open.sum():
                return Growth(clusters, odds, merges)
            drawn_at = np.inf
        clusters = builder.built()


def propose(clusters: Clusters, seams: Seams) -> np.ndarray:
    """(n, 3): the best few seams of every open edge, strongest first."""
    steps, rows, weights = len(clusters.steps), [], []
    for step in range(steps):
        a, b = (np.flatnonzero(clusters.neighbours[:, edge] == EMPTY) for edge in (step, step + steps))
        best = seams.best(step, a, b, int(np.clip(PROPOSALS // len(a), FEWEST, MOST)))
        rows.append(np.stack([np.full(len(best), step), best["a"], best["b"]], axis=1))
        weights.append(best["score"])
    return np.concatenate(rows)[np.argsort(-np.concatenate(weights), kind="stable")]


def _make_surest(builder: Builder, seams: Seams, merges: Merges, odds: np.ndarray) -> bool:
    best = merges.odds.max(initial=-np.inf)
    enough = max(LEAST_ODDS, min(SURE, PATIENCE * best, best - 0.3))
    chosen = np.flatnonzero((merges.odds >= enough) & (merges.gains > 0))
    made = False
    for index in chosen[np.argsort(-merges.odds[chosen], kind="stable")].tolist():
        seam = tuple(merges.seams[index].tolist())
        twin = seams.twin(seam)
        closed = builder.closes(seam)
        # An earlier merge of this round may have brought more edges into contact: weigh those first.
        if closed is None or len(closed) != merges.contacts[index]:
            continue
        if twin and builder.labels[seams.twins[seam[1]]] == builder.labels[seam[2]]:
            continue
        made = builder.make(seam)
        if twin:
            closed += builder.closes(twin) or []
            builder.make(twin)
        for step, a, _ in closed:
            odds[a, step] = merges.odds[index]
    return made
