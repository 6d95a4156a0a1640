"""The paper's greedy reconstruction (its section 2.4): best buddies, then rows, then the rows' order."""

import numpy as np

from engine.cut.clusters import EMPTY, Builder, Clusters
from engine.cut.decided import joined
from engine.cut.lattice import BELOW, Seam
from engine.cut.pages import Judged
from engine.cut.seams import Seams
from engine.model import Side
from engine.work import Progress

RIGHT = 0
KEPT = 24  # candidates per edge
MARGIN = 1.5  # nats of `Seams.margins` from which an edge may be the page's border
RIVALS_ASKED = 2


def arrange(seams: Seams, accepted: np.ndarray, progress: Progress) -> tuple[Clusters, Judged, Judged]:
    """The clusters, their seams, and the seams worth asking about that were not made."""
    locked = joined(seams, accepted)
    builder = Builder(locked.steps, locked.labels, locked.cells)
    progress("Chaining rows", 0, 2)
    _chain(builder, seams, longest=None)
    rows = builder.built()
    _chain(builder, seams, longest=len(seams) if len(rows.steps) == 1 else _row_length(rows))
    progress("Chaining rows", 1, 2)
    if len(rows.steps) > BELOW:
        _stack(builder, seams)
    clusters = builder.built()
    unmade = _open_candidates(clusters, seams)
    return clusters, _judged(seams, clusters.seams), _judged(seams, unmade)


def _make(builder: Builder, seams: Seams, seam: Seam) -> bool:
    closed, twin = builder.closes(seam), seams.twin(seam)
    if not closed or not np.isfinite(seams.of(np.array(closed))).all():
        return False
    if twin and builder.labels[seams.twins[seam[1]]] == builder.labels[seam[2]]:
        return False
    return builder.make(seam) and (twin is None or builder.make(twin))


def _candidates(clusters: Clusters, seams: Seams, step: int, keep: int) -> np.ndarray:
    edges = (step, step + len(clusters.steps))
    best = seams.best(step, *(np.flatnonzero(clusters.neighbours[:, edge] == EMPTY) for edge in edges), keep)
    return best[clusters.labels[best["a"]] != clusters.labels[best["b"]]]


def _leads(best: np.ndarray) -> np.ndarray:
    """How many times smaller each candidate's error is than its nearest rival's on either edge, as a log."""
    errors, leads = np.log(1e-3 - np.minimum(best["score"], 0)), []
    for ends in (best["a"], best["b"]):
        order = np.lexsort((errors, ends))
        first = np.searchsorted(ends[order], ends)
        rival = np.where(order[first] == np.arange(len(best)), first + 1, first)
        exists = np.append(ends[order], -1)[rival] == ends
        leads.append(np.where(exists, np.append(errors[order], 0)[rival], np.log(2)) - errors)
    return np.stack(leads)


def _chain(builder: Builder, seams: Seams, longest: int | None) -> None:
    """Join best buddies, and again among the edges that are left, until the rows stop changing.

    Two margins match perfectly, so they are joined only once the `longest` row is known.
    """
    changed = True
    while changed:
        clusters = builder.built()
        best = _candidates(clusters, seams, RIGHT, KEPT)
        a, b = best["a"], best["b"]
        widths = clusters.extents[clusters.labels, 0]
        if longest is None:
            best = best[(seams.margins[a, Side.RIGHT] < MARGIN) & (seams.margins[b, Side.LEFT] < MARGIN)]
        else:
            best = best[clusters.cells[a, 0] + 1 + widths[b] - clusters.cells[b, 0] <= longest]
        leads = _leads(best)
        lead = np.where(leads.min(0) >= 0, leads.sum(0), -1)
        chosen = np.flatnonzero(lead >= max(lead.max(initial=0) / 2, 0))
        chosen = chosen[np.argsort(-lead[chosen], kind="stable")][: 1 if longest else None]
        changed = any([_make(builder, seams, (RIGHT, int(row["a"]), int(row["b"]))) for row in best[chosen]])


def _row_length(rows: Clusters) -> int:
    """The width of the rows that hold most pieces."""
    return int(np.bincount(rows.extents[rows.labels, 0]).argmax())


def _stack(builder: Builder, seams: Seams) -> None:
    """Order the rows as if they were strips: the pair whose long edges agree best goes first."""
    clusters = builder.built()
    best = _candidates(clusters, seams, BELOW, KEPT)
    a, b = best["a"], best["b"]
    flush = clusters.cells[a, 0] == clusters.cells[b, 0]
    pairs = np.unique(clusters.labels[np.stack([a, b], 1)[flush]], axis=0, return_index=True)[1]
    ranked = []
    for upper, lower in zip(a[flush][pairs].tolist(), b[flush][pairs].tolist(), strict=True):
        if closed := builder.closes((BELOW, upper, lower)):
            table = np.array(closed)
            inked = seams.margins[table[:, 1], Side.BELOW] < 0
            ranked.append((-seams.of(table).mean() - 0.0 * inked.mean(), upper, lower))
    for _, upper, lower in sorted(ranked):
        _make(builder, seams, (BELOW, upper, lower))


def _open_candidates(clusters: Clusters, seams: Seams) -> np.ndarray:
    tables = []
    for step in range(len(clusters.steps)):
        best = _candidates(clusters, seams, step, RIVALS_ASKED)
        tables.append(np.stack([np.full(len(best), step), best["a"], best["b"]], axis=1))
    return np.concatenate(tables)


def _judged(seams: Seams, table: np.ndarray) -> Judged:
    return Judged(table, np.clip(1 + seams.of(table), 0.05, 0.95), np.ones(len(table)))
