"""The paper's greedy reconstruction (its section 2.4): best buddies, then rows, then the rows' order."""

import numpy as np

from engine.cut.clusters import Builder, Clusters
from engine.cut.confidence import Arrangement, Clues, best_pairs, support
from engine.cut.decided import joined
from engine.cut.lattice import BELOW, Seam
from engine.cut.paper.buddies import partners
from engine.cut.ranking import seam_table
from engine.cut.seams import Seams
from engine.work import Progress

RIGHT = 0
KEPT = 60  # candidates per edge
MARGIN = 1.5  # nats of `Seams.margins` from which an edge may be the page's border
MARGIN_COST = 0.5  # error for each nat of that, which decides between equally blank edges
ROW_STAKE = 10  # rows cannot be ordered until they are right, so their own joins are asked about first
LINKS = 2  # offered per open edge
USUAL_SAMPLE = 200  # edges that show what error is usual for another
ERROR_FLOOR = 0.02  # errors below this differ by rounding alone


def arrange(seams: Seams, accepted: np.ndarray, progress: Progress) -> Arrangement:
    locked = joined(seams, accepted)
    builder = Builder(locked.steps, locked.labels, locked.cells)
    progress("Chaining rows", 0, 2)
    _chain_inked(builder, seams)
    rows = builder.built()
    stacked = len(rows.steps) > BELOW
    _chain_rest(builder, seams, _row_length(rows) if stacked else len(seams))
    progress("Chaining rows", 1, 2)
    if stacked:
        _stack(builder, seams)
    clusters = builder.built()
    links = np.concatenate(
        [seam_table(step, _candidates(clusters, seams, step, LINKS)) for step in range(len(rows.steps))]
    )
    return Arrangement(
        clusters,
        _made(clusters, seams),
        Clues("paper unmade", links, _clues(clusters, seams, links), _stakes(links)),
    )


def _make(builder: Builder, seams: Seams, seam: Seam) -> bool:
    closed, twin = builder.closes(seam), seams.twin(seam)
    if not closed or not np.isfinite(seams.of(np.array(closed))).all():
        return False
    if twin and builder.labels[seams.twins[seam[1]]] == builder.labels[seam[2]]:
        return False
    return builder.make(seam) and (twin is None or builder.make(twin))


def _candidates(clusters: Clusters, seams: Seams, step: int, keep: int) -> np.ndarray:
    """The candidate sets of the open edges."""
    best = seams.best(step, *clusters.open_ends(step), keep)
    return best[clusters.labels[best["a"]] != clusters.labels[best["b"]]]


def _chain_inked(builder: Builder, seams: Seams) -> None:
    """A margin matches any blank edge perfectly, so those wait until it is known how long a row is."""
    best = _candidates(builder.built(), seams, RIGHT, KEPT)
    best = best[seams.margins_of(seam_table(RIGHT, best)).max(0) < MARGIN]
    for step, a, b in seam_table(RIGHT, partners(best) if len(best) else best).tolist():
        _make(builder, seams, (step, a, b))


def _chain_rest(builder: Builder, seams: Seams, longest: int) -> None:
    """Join what is left, least error first, as long as no row grows past the `longest`."""
    while True:
        clusters = builder.built()
        best = _candidates(clusters, seams, RIGHT, KEPT)
        best["score"] -= MARGIN_COST * seams.margins_of(seam_table(RIGHT, best)).clip(0).sum(0)
        a, b, x = best["a"], best["b"], clusters.cells[:, 0]
        best = best[x[a] + 1 + clusters.extents[clusters.labels[b], 0] - x[b] <= longest]
        grown: set[int] = set()
        for step, a, b in seam_table(RIGHT, best[np.argsort(-best["score"], kind="stable")]).tolist():
            ends = {int(clusters.labels[a]), int(clusters.labels[b])}
            if not ends & grown and _make(builder, seams, (step, a, b)):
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
    clusters, everyone = builder.built(), np.arange(len(seams))
    sample = everyone[:USUAL_SAMPLE]
    usual = (
        np.quantile(np.maximum(seams.block(BELOW, everyone, sample), -4), 0.9, axis=1),
        np.quantile(np.maximum(seams.block(BELOW, sample, everyone), -4), 0.9, axis=0),
    )
    best = _candidates(clusters, seams, BELOW, KEPT)
    flush = seam_table(BELOW, best[clusters.cells[best["a"], 0] == clusters.cells[best["b"], 0]])
    ranked = []
    for step, upper, lower in flush[
        np.unique(clusters.labels[flush[:, 1:]], axis=0, return_index=True)[1]
    ].tolist():
        if closed := builder.closes((step, upper, lower)):
            table = np.array(closed)
            gain = seams.of(table) - (usual[0][table[:, 1]] + usual[1][table[:, 2]]) / 2
            ranked.append((-gain.sum(), upper, lower))
    for _, upper, lower in sorted(ranked):
        _make(builder, seams, (BELOW, upper, lower))


def _clues(clusters: Clusters, seams: Seams, table: np.ndarray) -> dict[str, np.ndarray]:
    lead, _ = best_pairs(seams, clusters, table)
    blank, down = seams.blank(table), table[:, 0] == BELOW
    return {
        "error": np.log(ERROR_FLOOR - np.clip(seams.of(table), -4, 0)) * ~blank,
        "lead": np.tanh(lead / 0.2),
        "blank": blank.astype(float),
        "down": down.astype(float),
    }


def _stakes(table: np.ndarray) -> np.ndarray:
    return np.where(table[:, 0] == BELOW, 1, ROW_STAKE)


def _made(clusters: Clusters, seams: Seams) -> Clues:
    made = clusters.seams
    values = _clues(clusters, seams, made)
    step, a, _ = made.T
    # The seams between two rows stand or fall together.
    cut = np.unique(
        np.where(step == BELOW, clusters.labels[a] * len(seams) + clusters.cells[a, 1], -1),
        return_inverse=True,
    )[1]
    values["row"] = (
        values["down"] * np.bincount(cut, np.maximum(values["lead"], 0))[cut] / np.bincount(cut)[cut]
    )
    values["loop"] = np.maximum(support(clusters, values["lead"]), 0)
    return Clues("paper made", made, values, _stakes(made))
