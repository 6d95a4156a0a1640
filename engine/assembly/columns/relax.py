"""Spreading the errors of the seams evenly, so that they do not add up across a page."""

from dataclasses import replace

import numpy as np

from engine.assembly.columns.clusters import Clusters

ITERATIONS = 12  # each growth round relaxes a little more
ANCHOR = 1e-3  # how firmly a piece is held where it is
END_WEIGHT = 0.3  # of a side: how much paper the chopper takes varies


def relaxed(clusters: Clusters, held: np.ndarray) -> Clusters:
    weights = np.where(held["end"], END_WEIGHT, 1) * held["score"].clip(0, 10) / 10
    y = balanced(clusters.y, held["a"] >> 2, held["b"] >> 2, held["drop"], weights, ITERATIONS)
    return replace(clusters, y=y)


def balanced(
    start: np.ndarray, a: np.ndarray, b: np.ndarray, gaps: np.ndarray, weights: np.ndarray, iterations: int
) -> np.ndarray:
    """Positions near `start` at which each b is its gap beyond its a, by conjugate gradients."""

    def pull(strains: np.ndarray) -> np.ndarray:
        return np.bincount(b, weights * strains, len(start)) - np.bincount(a, weights * strains, len(start))

    stiffness = np.bincount(np.r_[a, b], np.tile(weights, 2), len(start)) + ANCHOR
    positions, force = start.astype(float), pull(gaps - start[b] + start[a]).astype(float)
    direction = force / stiffness
    left = force @ direction
    for _ in range(iterations):
        if left < 1e-6:
            break
        resisted = pull(direction[b] - direction[a]) + ANCHOR * direction
        length = left / (direction @ resisted)
        positions += length * direction
        force -= length * resisted
        left, before = force @ (force / stiffness), left
        direction = force / stiffness + left / before * direction
    return positions
