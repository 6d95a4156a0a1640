"""Trying a join against whole clusters: every seam that it would close, and every piece it would hit."""

from typing import NamedTuple

import numpy as np

from engine.torn.best.fit import FINE, fitted
from engine.torn.best.tallies import TALLIES, tallied
from engine.torn.clusters import Clusters
from engine.torn.seams import SHORTEST, contact, overlapping

GLANCE = 16  # outline points between those that the first look for a clash tests
CLASH = 40  # units inside another piece, from where no fitting brings a point back


class Trials(NamedTuple):
    proposals: np.ndarray
    """`SEAMS`, each moved to where its two clusters fit best."""
    tallies: np.ndarray
    """One row for each proposal, summed over all the seams that it closes."""
    possible: np.ndarray
    """Whether it overlaps nothing, and the operator's decisions allow all of those seams."""
    seams: np.ndarray
    """The seams closed."""
    closed_by: np.ndarray
    """The proposal that closes each of them."""


def tried(clusters: Clusters, proposals: np.ndarray) -> Trials:
    outlines, fray = clusters.outlines, clusters.fray
    met, rows = clusters.meetings(proposals)
    glance = contact(outlines, met, fray, within=0, every=GLANCE)
    possible = np.ones(len(proposals), bool)
    possible[rows[glance.rows[glance.gap < -CLASH]]] = False
    met, rows = met[possible[rows]], rows[possible[rows]]

    met = fitted(outlines, met, fray, groups=rows, frames=clusters.motions[met["a"]])
    proposals = proposals.copy()
    proposed = (met["a"] == proposals["a"][rows]) & (met["b"] == proposals["b"][rows])
    proposals["motion"][possible] = met["motion"][proposed]
    # Each seam may then settle a little by itself, because paper warps and small errors add up.
    seams, tallies = tallied(outlines, fitted(outlines, met, fray, schedule=FINE), fray)
    totals = np.zeros((len(proposals), len(TALLIES)))
    np.add.at(totals, rows, tallies)
    ruled_out = clusters.forbidden(met) & (seams["length"] > 0)
    possible[rows[ruled_out | overlapping(outlines, seams, fray)]] = False
    closed = seams["length"] >= SHORTEST
    return Trials(proposals, totals, possible, seams[closed], rows[closed])
