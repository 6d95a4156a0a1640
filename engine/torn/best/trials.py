"""Trying a join against whole clusters: every seam that it would close, and every piece it would hit."""

from typing import NamedTuple

import numpy as np

from engine.torn.best.fit import FINE, fitted
from engine.torn.best.tallies import TALLIES, tallied
from engine.torn.clusters import Clusters
from engine.torn.seams import SHORTEST


class Trials(NamedTuple):
    proposals: np.ndarray
    """`SEAMS`, each moved to where its two clusters fit best."""
    tallies: np.ndarray
    """One row for each proposal, summed over all the seams that it closes."""
    allowed: np.ndarray
    """Whether the operator's decisions allow all of those."""
    seams: np.ndarray
    """The seams closed."""
    closed_by: np.ndarray
    """The proposal that closes each of them."""


def tried(clusters: Clusters, proposals: np.ndarray) -> Trials:
    outlines, fray = clusters.outlines, clusters.fray
    met, rows = clusters.meetings(proposals)
    met = fitted(outlines, met, fray, groups=rows, frames=clusters.motions[met["a"]])
    proposals = proposals.copy()
    proposals["motion"] = met["motion"][
        (met["a"] == proposals["a"][rows]) & (met["b"] == proposals["b"][rows])
    ]
    # Each seam may then settle a little by itself, because paper warps and small errors add up.
    seams, tallies = tallied(outlines, fitted(outlines, met, fray, schedule=FINE), fray)
    totals = np.zeros((len(proposals), len(TALLIES)))
    np.add.at(totals, rows, tallies)
    touches = seams["length"] > 0
    allowed = ~np.isin(np.arange(len(proposals)), rows[touches][clusters.forbidden(met[touches])])
    closed = seams["length"] >= SHORTEST
    return Trials(proposals, totals, allowed, seams[closed], rows[closed])
