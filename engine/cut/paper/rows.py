"""The paper's greedy reconstruction (its section 2.4): best buddies, then rows, then the rows' order."""

import numpy as np

from engine.cut.clusters import Builder, Clusters
from engine.cut.confidence import Features, lead_and_held, loop_support, rated, worth_asking
from engine.cut.decided import Decided
from engine.cut.lattice import Seam
from engine.cut.pages import Solution
from engine.cut.paper.buddies import partners
from engine.cut.ranking import seam_table
from engine.cut.scores import PileScores
from engine.cut.seams import Seams
from engine.model import Side
from engine.work import Progress

RIGHT, BELOW = Side.RIGHT, Side.BELOW
KEPT = 60  # candidates per edge
MARGIN = 1.5  # nats of `Seams.borders` from which an edge may be the page's border
MARGIN_COST = 0.5  # error for each nat of that, which decides between equally blank edges
ROW_STAKE = 10  # rows cannot be ordered until they are right, so their own joins are asked about first
LINKS = 2  # offered per open edge
USUAL_SAMPLE = 200  # edges that show what error is usual for another
ERROR_FLOOR = 0.02  # errors below this differ by rounding alone


def solve(scores: PileScores, decided: Decided, progress: Progress) -> Solution:
    """The published method places every piece, believably or not."""
    seams = Seams(scores, decided)
    _, made, unmade = arrange(seams, progress)
    return Solution(rated(made, seams), worth_asking(rated(unmade, seams)))


def arrange(seams: Seams, progress: Progress) -> tuple[Clusters, Features, Features]:
    """The clusters, and the features of their seams and of seams that were not made but may be true."""
    locked = Clusters.joined(seams.lattice.steps, len(seams), seams.decided.accepted_seams)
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
        [seam_table(side, _candidates(clusters, seams, side, LINKS)) for side in range(len(rows.steps))]
    )
    return (
        clusters,
        _made(clusters, seams),
        Features("paper unmade", links, _features(clusters, seams, links), _stakes(links)),
    )


def _make(builder: Builder, seams: Seams, seam: Seam) -> bool:
    closed, back = builder.closes(seam), seams.on_the_back(seam)
    if not closed or not np.isfinite(seams.of(np.array(closed))).all():
        return False
    if back and builder.labels[seams.backs[seam[1]]] == builder.labels[seam[2]]:
        return False
    return builder.make(seam) and (back is None or builder.make(back))


def _candidates(clusters: Clusters, seams: Seams, side: int, keep: int) -> np.ndarray:
    """The candidate sets of the open edges."""
    best = seams.best(side, *clusters.open_ends(side), keep)
    return best[clusters.labels[best["a"]] != clusters.labels[best["b"]]]


def _chain_inked(builder: Builder, seams: Seams) -> None:
    """A margin matches any blank edge perfectly, so those wait until it is known how long a row is."""
    best = _candidates(builder.built(), seams, RIGHT, KEPT)
    best = best[seams.borders_of(seam_table(RIGHT, best)).max(0) < MARGIN]
    for side, a, b in seam_table(RIGHT, partners(best) if len(best) else best).tolist():
        _make(builder, seams, (side, a, b))


def _chain_rest(builder: Builder, seams: Seams, longest: int) -> None:
    """Join what is left, least error first, as long as no row grows past the `longest`."""
    while True:
        clusters = builder.built()
        best = _candidates(clusters, seams, RIGHT, KEPT)
        best["score"] -= MARGIN_COST * seams.borders_of(seam_table(RIGHT, best)).clip(0).sum(0)
        a, b, x = best["a"], best["b"], clusters.cells[:, 0]
        best = best[x[a] + 1 + clusters.extents[clusters.labels[b], 0] - x[b] <= longest]
        grown: set[int] = set()
        for side, a, b in seam_table(RIGHT, best[np.argsort(-best["score"], kind="stable")]).tolist():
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
    clusters, everyone = builder.built(), np.arange(len(seams))
    sample = everyone[:USUAL_SAMPLE]
    usual = (
        np.quantile(np.maximum(seams.block(BELOW, everyone, sample), -4), 0.9, axis=1),
        np.quantile(np.maximum(seams.block(BELOW, sample, everyone), -4), 0.9, axis=0),
    )
    best = _candidates(clusters, seams, BELOW, KEPT)
    flush = seam_table(BELOW, best[clusters.cells[best["a"], 0] == clusters.cells[best["b"], 0]])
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


def _features(clusters: Clusters, seams: Seams, table: np.ndarray) -> dict[str, np.ndarray]:
    lead, _ = lead_and_held(seams, clusters, table)
    blank, down = seams.blank(table), table[:, 0] == BELOW
    return {
        "error": np.log(ERROR_FLOOR - np.clip(seams.of(table), -4, 0)) * ~blank,
        "lead": np.tanh(lead / 0.2),
        "blank": blank.astype(float),
        "down": down.astype(float),
    }


def _stakes(table: np.ndarray) -> np.ndarray:
    return np.where(table[:, 0] == BELOW, 1, ROW_STAKE)


def _made(clusters: Clusters, seams: Seams) -> Features:
    made = clusters.seams
    values = _features(clusters, seams, made)
    side, a, _ = made.T
    # The seams between two rows stand or fall together.
    cut = np.unique(
        np.where(side == BELOW, clusters.labels[a] * len(seams) + clusters.cells[a, 1], -1),
        return_inverse=True,
    )[1]
    values["row"] = (
        values["down"] * np.bincount(cut, np.maximum(values["lead"], 0))[cut] / np.bincount(cut)[cut]
    )
    values["loop"] = np.maximum(loop_support(clusters, values["lead"]), 0)
    return Features("paper made", made, values, _stakes(made))
