"""Turns clusters on the lattice into upright pages with poses and joins."""

from typing import NamedTuple

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.lattice import Lattice
from engine.cut.offsets import seam_offsets, touching
from engine.cut.seams import Seams
from engine.model import JOINS, UNPLACED, Layout

RELAXATIONS = 100  # rounds in which the slides around each loop come to agree
AS_SCANNED = 0.5  # votes for each piece that lies as it was scanned, which decide when the writing cannot


class Judged(NamedTuple):
    """Seams, with how far to believe each and how much hangs on it."""

    seams: np.ndarray
    confidence: np.ndarray
    stake: np.ndarray

    def where(self, chosen: np.ndarray) -> "Judged":
        return Judged(*(column[chosen] for column in self))


def layout_of(clusters: Clusters, seams: Seams, made: Judged, unmade: Judged) -> Layout:
    """`made` are the clusters' own seams."""
    lattice = seams.lattice
    shown = _shown(clusters, seams)
    paged = shown & (clusters.sizes > 1)
    by_size = np.argsort(-clusters.sizes * paged, kind="stable")
    numbers = np.where(paged, np.argsort(by_size), UNPLACED)
    nodes = np.flatnonzero(paged[clusters.labels])
    fragments = seams.nodes[nodes] % lattice.fragments
    pages, poses = np.full(lattice.fragments, UNPLACED), np.zeros((lattice.fragments, 3))
    pages[fragments] = numbers[clusters.labels[nodes]]
    poses[fragments, :2] = _centres(seams, made.seams)[nodes]
    poses[fragments, 2] = np.pi * (seams.nodes[nodes] >= lattice.fragments)
    on_page = made.where(shown[clusters.labels[made.seams[:, 1]]] & touching(seams, made.seams))
    unmade = unmade.where(touching(seams, unmade.seams))
    return Layout(pages, poses, join_rows(seams, on_page), join_rows(seams, once_each(seams, unmade)))


def once_each(seams: Seams, judged: Judged) -> Judged:
    """Without the seams that only repeat another one upside down."""
    if not seams.lattice.turning:
        return judged
    rows = judged.seams.copy()
    repeats = (
        seams.nodes[rows[:, 1]] % seams.lattice.fragments > seams.nodes[rows[:, 2]] % seams.lattice.fragments
    )
    rows[repeats, 1:] = seams.twins[rows[repeats, :0:-1]]
    chosen = np.sort(np.unique(rows, axis=0, return_index=True)[1])
    return judged.where(chosen)


def join_rows(seams: Seams, judged: Judged) -> np.ndarray:
    """`JOINS`, each in its first fragment's own frame."""
    lattice: Lattice = seams.lattice
    step, (a, b) = judged.seams[:, 0], seams.nodes[judged.seams[:, 1:]].T
    turned, other_turned = a >= lattice.fragments, b >= lattice.fragments
    rows = np.zeros(len(step), JOINS)
    rows["a"], rows["b"] = a % lattice.fragments, b % lattice.fragments
    rows["side"] = (lattice.steps[step, 0] == 0) + 2 * turned
    rows["pose"][:, :2] = seam_offsets(seams, judged.seams) * np.where(turned, -1, 1)[:, None]
    rows["pose"][:, 2] = np.pi * (turned != other_turned)
    rows["score"], rows["confidence"], rows["stake"] = seams.of(judged.seams), judged.confidence, judged.stake
    return rows


def _shown(clusters: Clusters, seams: Seams) -> np.ndarray:
    """Of each cluster and its upside-down twin, the upright one."""
    if not seams.lattice.turning:
        return np.ones(len(clusters), bool)
    turned = seams.nodes >= seams.lattice.fragments
    votes = np.bincount(clusters.labels, seams.upright + np.where(turned, -AS_SCANNED, AS_SCANNED))
    twins = clusters.labels[seams.twins[clusters.order[clusters.starts]]]
    return (votes > votes[twins]) | ((votes == votes[twins]) & (np.arange(len(clusters)) < twins))


def _centres(seams: Seams, made: np.ndarray) -> np.ndarray:
    """(nodes, 2): a least-squares fit to the seams' offsets, started from a spanning tree."""
    _, a, b = made.T
    ends, others = np.concatenate([a, b]), np.concatenate([b, a])
    offsets = np.concatenate([seam_offsets(seams, made)] * 2) * np.repeat([1, -1], len(made))[:, None]
    trust = np.tile(np.maximum(seams.of(made), 0.1), 2)
    centres, roots = np.zeros((len(seams), 2)), np.arange(len(seams))
    while (reached := np.flatnonzero(roots[ends] < roots[others])).size:
        centres[others[reached]] = centres[ends[reached]] + offsets[reached]
        roots[others[reached]] = roots[ends[reached]]
    total = np.maximum(np.bincount(others, trust, len(seams)), 1e-9)
    for _ in range(RELAXATIONS):
        strain = centres[ends] + offsets - centres[others]
        if np.abs(strain).max(initial=0) < 0.01:
            break
        for axis in (0, 1):
            centres[:, axis] += 0.8 * np.bincount(others, trust * strain[:, axis], len(seams)) / total
    return centres
