"""How firmly each contact is held: by the weakest cut that would part its two pieces."""

from typing import NamedTuple

import numpy as np

from engine.assembly.columns.merges import Assembly, Judge, evidence_of
from engine.model.seams import joined
from engine.model.tables import clusters_of


class Cuts(NamedTuple):
    """For each held contact, the weakest cut through it."""

    evidence: np.ndarray
    """The sum of the scores that the cut breaks, less what is held against a part so large."""
    contacts: np.ndarray
    """How many it breaks."""


def weakest_cuts(assembly: Assembly) -> Cuts:
    """The cuts that are tried go round each piece, and round each group on the way to the whole cluster.

    Groups are built up afresh from the pieces, each with the neighbour that it is most firmly joined to.
    """
    clusters, held = assembly
    if not clusters.pieces.chopped:
        return _cuts_of_chains(assembly)
    count, scores = len(clusters.labels), held["score"].astype(float)
    groups, rows = np.arange(count), np.arange(len(held))
    evidence, contacts = np.full(len(held), np.inf), np.ones(len(held))
    whole = clusters.sizes[clusters.labels]
    while len(rows):
        a, b = groups[held["a"][rows] >> 2], groups[held["b"][rows] >> 2]
        ends, sizes = np.r_[a, b], np.bincount(groups, minlength=count)
        around, broken = (
            evidence_of(joined(held[rows], held[rows]), ends, count),
            np.bincount(ends, None, count),
        )
        for end in a, b:
            parts = np.sort([sizes[end], whole[held["a"][rows] >> 2] - sizes[end]], axis=0)
            cut = around[end] - clusters.against_merging(*parts)
            weaker = cut < evidence[rows]
            evidence[rows[weaker]], contacts[rows[weaker]] = cut[weaker], broken[end[weaker]]
        groups = clusters_of(count, *_firmest_pairs(a, b, scores[rows], count))[groups]
        rows = rows[groups[held["a"][rows] >> 2] != groups[held["b"][rows] >> 2]]
    return Cuts(evidence, contacts)


def _cuts_of_chains(assembly: Assembly) -> Cuts:
    """Strips close no loops, so each contact is a cut by itself."""
    clusters, held = assembly
    firsts, a = np.full(len(clusters.labels), np.iinfo(int).max), held["a"] >> 2
    np.minimum.at(firsts, clusters.labels, clusters.columns)
    left = clusters.columns[a] - firsts[clusters.labels[a]] + 1
    parts = np.sort([left, clusters.sizes[clusters.labels[a]] - left], axis=0).clip(1)
    return Cuts(held["score"] - clusters.against_merging(*parts), np.ones(len(held)))


def torn(assembly: Assembly, judge: Judge, least: float) -> Assembly:
    """Parted along every cut that has less evidence than this. One break can weaken others."""
    while True:
        firm = weakest_cuts(assembly).evidence >= least
        clusters = assembly.clusters.held_by(assembly.held[firm])
        if np.count_nonzero(clusters.sizes) == np.count_nonzero(assembly.clusters.sizes):
            return assembly
        assembly = Assembly.of(clusters, judge)


def shaken(assembly: Assembly, judge: Judge, share: float, rng: np.random.Generator) -> Assembly:
    """Parted along about this `share` of its contacts: by and large, those that are held least firmly."""
    firmness = weakest_cuts(assembly).evidence
    if not len(firmness):
        return assembly
    firmness -= np.quantile(firmness, share) * rng.uniform(0.8, 1.2)
    return Assembly.of(assembly.clusters.held_by(assembly.held[firmness >= 0]), judge)


def _firmest_pairs(a: np.ndarray, b: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """(2, k): each group with its firmest neighbour."""
    pairs, pair = np.unique(np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b), return_inverse=True)
    ends = np.array(np.divmod(pairs, count))
    rank = np.argsort(np.argsort(np.bincount(pair, scores), kind="stable"))
    firmest = np.zeros(count, int)
    np.maximum.at(firmest, ends.ravel(), np.tile(rank, 2))
    return ends[:, (firmest[ends] == rank).any(0)]
