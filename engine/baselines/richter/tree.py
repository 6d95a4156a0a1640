"""Kruskal's maximum spanning tree, refusing joins that overlap (section 5.5 of the paper)."""

import numpy as np

from engine.baselines.richter.clusters import Forest
from engine.torn.seams import overlapping


def span(clusters: Forest, ranked: np.ndarray) -> None:
    """Make each of the ranked seams that links two clusters, unless that breaks a decision or overlaps."""
    for seam in ranked:
        if clusters.apart(seam):
            met = clusters.met(seam)
            ruled_out = clusters.forbidden(met) & (met["length"] > 0)
            if not (ruled_out | overlapping(clusters.outlines, met, clusters.fray)).any():
                clusters.merge(seam)
