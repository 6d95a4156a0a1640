"""The paper's greedy reconstruction (its section 2.4): best buddies, then rows, then the rows' order."""

import numpy as np

from engine.baselines.zhang.buddies import partners
from engine.grid.clusters import Builder, Clusters
from engine.grid.scores import Seam
from engine.grid.seams import Seams
from engine.model import Side
from engine.work import Progress

RIGHT, BELOW = Side.RIGHT, Side.BELOW
KEPT = 60  # candidates per edge
MARGIN = 1.5  # nats of `Seams.borders` from which an edge may be the page's border
MARGIN_COST = 0.5  # error for each nat of that, which decides between equally blank edges
USUAL_SAMPLE = 200  # edges that show what error is usual for another


def arranged(seams: Seams, progress: Progress) -> Clusters:
    locked = Clusters.joined(seams.steps, len(seams), seams.accepted)
    builder = Builder(locked.steps, locked.labels, locked.cells)
    progress("Chaining rows", 0, 2)
    _chain_inked(builder, seams)
    rows = builder.built()
    stacked = len(rows.steps) > BELOW
    _chain_rest(builder, seams, _row_length(rows) if stacked else len(seams))
    progress("Chaining rows", 1, 2)
    if stacked:
        _stack(builder, seams)
    return builder.built()


def _make(builder: Builder, seams: Seams, seam: Seam) -> bool:
    closed, back = builder.closes(seam), seams.on_the_back(seam)
    if not closed or not np.isfinite(seams.of(np.array(closed))).all():
        return False
    if back and builder.labels[seams.backs[seam[1]]] == builder.labels[seam[2]]:
        return False
    return builder.make(seam) and (back is None or builder.make(back))


def candidates(clusters: Clusters, seams: Seams, side: int, keep: int) -> np.ndarray:
    """A table of seams: the candidate sets of the open edges."""
    best = seams.best(side, *clusters.open_ends(side), keep)
    return best[clusters.labels[best[:, 1]] != clusters.labels[best[:, 2]]]


def _chain_inked(builder: Builder, seams: Seams) -> None:
    """A margin matches any blank edge perfectly, so those wait until it is known how long a row is."""
    best = candidates(builder.built(), seams, RIGHT, KEPT)
    best = best[seams.scores.borders_of(best).max(0) < MARGIN]
    for side, a, b in partners(best, -seams.of(best)).tolist() if len(best) else ():
        _make(builder, seams, (side, a, b))


def _chain_rest(builder: Builder, seams: Seams, longest: int) -> None:
    """Join what is left, least error first, as long as no row grows past the `longest`."""
    while True:
        clusters = builder.built()
        best = candidates(clusters, seams, RIGHT, KEPT)
        (_, a, b), x = best.T, clusters.cells[:, 0]
        best = best[x[a] + 1 + clusters.extents[clusters.labels[b], 0] - x[b] <= longest]
        errors = MARGIN_COST * seams.scores.borders_of(best).clip(0).sum(0) - seams.of(best)
        grown: set[int] = set()
        for side, a, b in best[np.argsort(errors, kind="stable")].tolist():
            ends = {int(clusters.labels[a]), int(clusters.labels[b])}
            if not ends & grown and _make(builder, seams, (side, a, b)):
                grown |= ends
        if not grown:
            return


def _row_length(rows: Clusters) -> int:
    """The width of the rows that hold most pieces."""
    return int(np.bincount(rows.extents[rows.labels, 0]).argmax())


def _stack(builder: Builder, seams: Seams) -> None:
    """Order the rows as if they were strips: the pair whose long edges agree best goes first.

    Blank edges agree with each other and prove nothing, so each edge's usual error is taken off.
    """
    clusters, below = builder.built(), np.maximum(seams.log_odds[BELOW], -4)
    usual = np.quantile(below[:, :USUAL_SAMPLE], 0.9, axis=1), np.quantile(below[:USUAL_SAMPLE], 0.9, axis=0)
    best = candidates(clusters, seams, BELOW, KEPT)
    flush = best[clusters.cells[best[:, 1], 0] == clusters.cells[best[:, 2], 0]]
    ranked = []
    for side, upper, lower in flush[
        np.unique(clusters.labels[flush[:, 1:]], axis=0, return_index=True)[1]
    ].tolist():
        if closed := builder.closes((side, upper, lower)):
            table = np.array(closed)
            gain = seams.of(table) - (usual[0][table[:, 1]] + usual[1][table[:, 2]]) / 2
            ranked.append((-gain.sum(), upper, lower))
    for _, upper, lower in sorted(ranked):
        _make(builder, seams, (BELOW, upper, lower))
