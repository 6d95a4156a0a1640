"""Keeping the better of two assemblies of one pile, page by page."""

from dataclasses import replace

import numpy as np

from engine.assembly.columns.merges import Assembly, Judge
from engine.model.tables import clusters_of

TIE = 1e-3  # nats: what is no better than this changes nothing
REPEATED = 0.7  # of a seam's `shared` part, which other seams of its cut have said already


def better_of(old: Assembly, new: Assembly, judge: Judge, prior: float) -> tuple[Assembly, float]:
    """Also returns the nats gained on `old`. Clusters that share no piece in either are chosen separately."""
    count = len(old.clusters.labels)
    groups = clusters_of(count, old.clusters.labels, new.clusters.labels)[old.clusters.labels]
    gains = np.bincount(groups, _worth(new, prior) - _worth(old, prior))
    fields = {
        name: np.where(gains[groups] > TIE, getattr(new.clusters, name), getattr(old.clusters, name))
        for name in ("labels", "ways", "columns", "y")
    }
    return Assembly.of(replace(old.clusters, **fields), judge), float(gains.clip(0).sum())


def _worth(assembly: Assembly, prior: float) -> np.ndarray:
    """(n,): each piece's share of the log likelihood. Every cluster saves the `prior` of a move."""
    clusters, held = assembly
    repeated = REPEATED * held["shared"] * clusters.pieces.chopped  # a seam of strips is a cut by itself
    own = np.bincount(held["a"] >> 2, held["score"] - repeated, len(clusters.labels))
    ways_up = np.logaddexp(clusters.as_fed / 2, -clusters.as_fed / 2)
    ways_up += np.logaddexp(clusters.upright / 2, -clusters.upright / 2) - np.log(2)
    return own + (ways_up - prior) * (clusters.sizes > 0)
