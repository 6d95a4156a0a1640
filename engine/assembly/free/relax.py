"""Sharing out the strain round every loop of contacts, by least squares over all the poses of a cluster."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from engine.assembly.free import motions
from engine.assembly.free.clusters import Clusters

FULL_WEIGHT = 10.0  # log odds from which a contact's fit is trusted fully
LEAST_WEIGHT = 0.02  # even a contact that tells nothing keeps its pieces side by side
SLIDE = 0.5  # a contact fixes the position along its edge less firmly than the position across it
ANCHOR = 1e-6  # a pull towards the present poses, since a cluster as a whole is free to move


def relax(clusters: Clusters, labels: np.ndarray) -> None:
    """One Gauss-Newton step on these clusters. Pieces that accepted joins hold together move as one body."""
    contacts, placed = clusters.contacts, clusters.motions
    pieces = np.flatnonzero(np.isin(clusters.labels, labels))
    a, b = clusters.ends(clusters.held)
    rows = clusters.held[np.isin(clusters.labels[a], labels) & (clusters.bodies[a] != clusters.bodies[b])]
    if not len(rows):
        return
    (a, b), ends = clusters.ends(rows), contacts["ends"][rows]
    wanted = motions.move(motions.chain(placed[a], contacts["motion"][rows])[:, None], ends)
    actual = motions.move(placed[b, None], ends)
    weights = np.clip(contacts["log_odds"][rows] / FULL_WEIGHT, LEAST_WEIGHT, 1)
    weights /= 1 + contacts.strain(rows, clusters.relative(rows)) ** 2  # an outlier must not warp the page
    along = np.sqrt(weights) * np.exp(1j * np.angle(actual[:, 1] - actual[:, 0]))
    directions = along[:, None] * [1j, 1j, SLIDE, SLIDE]
    errors = (np.tile(actual - wanted, 2) * directions.conj()).real.ravel()

    bodies = np.unique(clusters.bodies[pieces])
    pivots, scale = (
        placed[bodies, 1],
        contacts.shapes.spacing * 10,
    )  # turns are solved for as arcs of this radius
    ends_of = np.searchsorted(bodies, clusters.bodies[np.stack([a, b])])
    slopes = motions.slopes(
        (np.tile(actual, 2) - pivots[ends_of, None]) / scale, np.stack([-directions, directions])
    )
    equations = np.arange(len(errors)).reshape(-1, 4, 1)
    equations, unknowns = np.broadcast_arrays(equations, 3 * ends_of[..., None, None] + np.arange(3))
    jacobian = sparse.csc_array(
        (slopes.ravel(), (equations.ravel(), unknowns.ravel())), (len(errors), 3 * len(bodies))
    )
    normal = jacobian.T @ jacobian + ANCHOR * sparse.eye_array(3 * len(bodies))
    steps = -spsolve(normal.tocsc(), jacobian.T @ errors, permc_spec="MMD_AT_PLUS_A").reshape(-1, 3) / [
        1,
        1,
        scale,
    ]
    moves = motions.about(pivots, steps)[np.searchsorted(bodies, clusters.bodies[pieces])]
    placed[pieces] = motions.chain(moves, placed[pieces])
    clusters.mirror()
    clusters.touch(np.r_[pieces, contacts.backs[pieces]] if contacts.two_sided else pieces)
