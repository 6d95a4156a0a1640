"""Greedy assembly: in rounds, make the merges that are surest, and weigh the rest again."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from engine.grid.clusters import EMPTY, Builder, Clusters
from engine.grid.merges import SURE, Merges, weigh
from engine.grid.outline import WIDE
from engine.grid.scores import Seam
from engine.grid.seams import Seams
from engine.model import Side
from engine.work import Progress, silent

PATIENCE = 0.6  # once none is sure, a round makes the merges within this share of the best odds
TIED = 0.3  # nats; or within this of them
LEAST_ODDS = -1.0  # nats; a guess much worse than even is left for the operator
FITS = 5.0  # nats of gain; unless the merge fits so well that only look-alikes hold it back
PROPOSALS = 1500  # per side and round, if that gives each open edge between the two numbers below
FEWEST, MOST = 5, 24  # proposals for one edge
SMALL = 8  # pieces; so small a cluster may go anywhere, and is always in focus
STALE = 0.75  # proposals are drawn afresh once the open edges have shrunk to this share
ROUND_EFFORT = 1000  # a round's fixed cost in a small pile, in proposals weighed
DECISIVE = 16.0  # nats beyond which more evidence tells nothing new

CLOSING = np.dtype([("gain", "f4"), ("odds", "f4"), ("priority", "f4"), ("contacts", "f4")])
"""Of the merge that closed a seam (see `Merges`)."""


@dataclass(frozen=True)
class Growth:
    clusters: Clusters
    closings: np.ndarray
    """`CLOSING` (pieces, sides): for each piece's seams to the right and below."""
    effort: int

    @classmethod
    def of(cls, accepted: Clusters) -> "Growth":
        """Before any merge but the operator's."""
        certain = np.array((DECISIVE, DECISIVE, DECISIVE, 1), CLOSING)
        return cls(accepted, np.full((len(accepted.labels), len(accepted.steps)), certain), 0)

    def closing(self) -> np.ndarray:
        """`CLOSING` for each of `clusters.seams`."""
        side, a, _ = self.clusters.seams.T
        return self.closings[a, side]


def grow(
    clusters: Clusters,
    seams: Seams,
    closings: np.ndarray,
    focus: np.ndarray | None = None,
    banned: Set[Seam] = frozenset(),
    progress: Progress = silent,
) -> Growth:
    """Merge until nothing believable is left.

    `closings` describe the seams that are closed already. With a `focus`, bool (pieces,), only merges at
    those pieces are proposed.
    """
    builder = Builder(clusters.steps, clusters.labels, clusters.cells)
    closings = closings.copy()
    proposed, drawn_at, effort = np.zeros((0, 3), int), np.inf, 0
    while True:
        progress("Assembling", len(seams) - len(clusters), len(seams))
        still_open = (clusters.neighbours == EMPTY).sum()
        if still_open < STALE * drawn_at:
            proposed, drawn_at = propose(clusters, seams, focus), still_open
        proposed = proposed[clusters.free_edges(proposed) == 2]
        merges = weigh(clusters, seams, proposed, banned)
        effort += max(ROUND_EFFORT, 2 * len(seams)) + len(proposed)
        if not _make_surest(builder, seams, merges, closings):
            if drawn_at == still_open:
                return Growth(clusters, closings, effort)
            drawn_at = np.inf
        clusters = builder.built()


def propose(clusters: Clusters, seams: Seams, focus: np.ndarray | None = None) -> np.ndarray:
    """(n, 3): the best few seams of every open edge, strongest first."""
    tables = []
    for side in range(len(clusters.steps)):
        a, b = clusters.open_ends(side)
        if focus is not None:
            loose = focus | (clusters.sizes[clusters.labels] <= SMALL)
            a, b = a[loose[a]], b[loose[b]]
        tables.append(seams.best(side, a, b, int(np.clip(PROPOSALS // max(len(a), 1), FEWEST, MOST))))
    table = np.vstack([*tables, _square_on(clusters)])
    return table[np.argsort(-seams.of(table), kind="stable")]


def _square_on(clusters: Clusters) -> np.ndarray:
    """A seam for each way to stack two blocks of one width, since no single seam need speak for it."""
    (x, y), (width, height) = clusters.cells.T, clusters.extents[clusters.labels].T
    a, b = (np.flatnonzero((x == 0) & (y == row) & (width >= WIDE)) for row in (height - 1, 0))
    upper, lower = np.nonzero(width[a, None] == width[b])
    return np.c_[np.full(len(upper), Side.BELOW), a[upper], b[lower]]


def _make_surest(builder: Builder, seams: Seams, merges: Merges, closings: np.ndarray) -> bool:
    able = (merges.gains > 0) & ((merges.priority >= LEAST_ODDS) | (merges.gains >= FITS))
    best = merges.priority[able].max(initial=-np.inf)
    chosen = np.flatnonzero(able & (merges.priority >= min(SURE, PATIENCE * best, best - TIED)))
    made = False
    for index in chosen[np.argsort(-merges.priority[chosen], kind="stable")].tolist():
        seam = tuple(merges.seams[index].tolist())
        back = seams.on_the_back(seam)
        closed = builder.closes(seam)
        # An earlier merge of this round may have brought more edges into contact: weigh those first.
        if closed is None or len(closed) != merges.contacts[index]:
            continue
        if back and builder.labels[seams.backs[seam[1]]] == builder.labels[seam[2]]:
            continue
        made = builder.make(seam)
        if back:
            closed += builder.closes(back) or []
            builder.make(back)
        closing = merges.gains[index], merges.odds[index], merges.priority[index], merges.contacts[index]
        for side, a, _ in closed:
            closings[a, side] = closing
    return made
