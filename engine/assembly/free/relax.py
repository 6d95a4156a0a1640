"""Sharing out the strain round every loop of contacts, by least squares over all the poses of a cluster.

In a photograph no two pieces have quite the same scale. Loops show that, so each piece's is fitted too.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from engine.assembly.free import motions
from engine.assembly.free.clusters import RigidClusters

FULL_WEIGHT = 10.0  # log odds from which a contact's fit is trusted fully
LEAST_WEIGHT = 0.02  # even a contact that tells nothing keeps its pieces side by side
SLIDE = 0.5  # a contact fixes the position along its edge less firmly than the position across it
ANCHOR = 1e-6  # a pull towards the present poses, since a cluster as a whole is free to move
FIT_ERROR = 0.12  # tolerances by which a trusted contact's best fit is usually off
NO_LOSS = 0.3  # the weight, in contacts, of the guess that no paper is lost


class _Equations(NamedTuple):
    """Each body has four unknowns, all in pixels: x, y, and its growth and its turn at a typical radius."""

    slopes: sparse.csc_array
    """(4 for each contact, 4 for each body)."""
    errors: np.ndarray
    stiffness: np.ndarray
    """(4 for each body,): how hard each unknown is pulled to a piece's usual scale."""
    growth: np.ndarray
    """Likewise: how far it is from that."""

    def steps(self, errors: np.ndarray, growth: np.ndarray) -> np.ndarray:
        normal = self.slopes.T @ self.slopes + sparse.diags_array(self.stiffness + ANCHOR)
        pulls = self.slopes.T @ errors + self.stiffness * growth
        return -spsolve(normal.tocsc(), pulls, permc_spec="MMD_AT_PLUS_A")


def relax(clusters: RigidClusters, labels: np.ndarray) -> None:
    """One Gauss-Newton step on these clusters.

    Pieces that accepted joins hold together move as one body, and keep their scale.
    """
    contacts, placed = clusters.contacts, clusters.motions
    pieces = np.flatnonzero(np.isin(clusters.labels, labels))
    a, b = clusters.ends(clusters.held)
    rows = clusters.held[np.isin(clusters.labels[a], labels) & (clusters.bodies[a] != clusters.bodies[b])]
    if not len(rows):
        return
    bodies, body_of = np.unique(clusters.bodies[pieces], return_inverse=True)
    equations = _equations(clusters, rows, bodies)
    shifts, twists = equations.steps(equations.errors, equations.growth).view(complex).reshape(-1, 2).T
    turns = np.exp(twists / contacts.shapes.radius)
    moves = np.c_[turns, shifts + placed[bodies, 1] * (1 - turns)]
    placed[pieces] = motions.chain(moves[body_of], placed[pieces])
    clusters.mirror()
    clusters.touch(np.r_[pieces, contacts.backs[pieces]] if contacts.two_sided else pieces)


def lost_width(clusters: RigidClusters) -> float:
    """Pixels by which all the held contacts should be opened, for their loops to close best.

    Worn edges fit each other closed up. But where a seam meets an older one, that shows as a step.
    """
    contacts, rows = clusters.contacts, clusters.held
    if not len(rows):
        return 0.0
    equations = _equations(clusters, rows, np.unique(clusters.bodies))
    points, directions, _ = _misfits(clusters, rows)
    into_b = clusters.motions[contacts["b"][rows], 1] - points[:, 2]
    across = np.abs(directions[:, 0]) * np.sign((into_b * directions[:, 0].conj()).real)
    opening = np.outer(across, [1, 1, 0, 0]).ravel()
    # What is left of the errors, and of the opening's effect on them, once the bodies have moved to suit.
    errors = equations.errors + equations.slopes @ equations.steps(equations.errors, equations.growth)
    effect = opening + equations.slopes @ equations.steps(opening, 0 * equations.growth)
    return float(opening @ errors / (opening @ effect + NO_LOSS))


def _equations(clusters: RigidClusters, rows: np.ndarray, bodies: np.ndarray) -> _Equations:
    contacts, radius = clusters.contacts, clusters.contacts.shapes.radius
    (turns, pivots), lone = clusters.motions[bodies].T, np.bincount(clusters.bodies)[bodies] == 1
    points, directions, errors = _misfits(clusters, rows)
    parted = np.searchsorted(bodies, clusters.bodies[clusters.ends(rows)])[..., None]
    pulls = np.stack([-directions, directions])
    levers = (points - pivots[parted]).conj() * pulls / radius
    values = np.stack([pulls.real, pulls.imag, levers.real * lone[parted], levers.imag], -1)
    equations, unknowns = np.broadcast_arrays(
        np.arange(errors.size).reshape(-1, 4, 1), 4 * parted[..., None] + np.arange(4)
    )
    slopes = sparse.csc_array(
        (values.ravel(), (equations.ravel(), unknowns.ravel())), (errors.size, 4 * len(bodies))
    )
    stiffness = (FIT_ERROR * contacts.tolerance / (contacts.zoom * radius)) ** 2
    growth = np.repeat(radius * np.log(np.abs(turns)), 4)
    return _Equations(slopes, errors.ravel(), np.tile([0, 0, stiffness, 0], len(bodies)), growth)


def _misfits(clusters: RigidClusters, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(k, 4) each: points of the contacts, weighted directions, and how far the points are off along them.

    Each contact is measured across at its two ends, and along at its middle, twice to match.
    """
    contacts, (a, b) = clusters.contacts, clusters.ends(rows)
    on_b = contacts["ends"][rows] @ [[1, 0, 0.5, 0.5], [0, 1, 0.5, 0.5]]
    wanted = motions.move(motions.chain(clusters.motions[a], contacts["motion"][rows])[:, None], on_b)
    points = motions.move(clusters.motions[b, None], on_b)
    weights = np.clip(contacts["log_odds"][rows] / FULL_WEIGHT, LEAST_WEIGHT, 1)
    weights /= 1 + contacts.strain(rows, clusters.relative(rows)) ** 2  # an outlier must not warp the page
    along = np.sqrt(weights) * np.exp(1j * np.angle(points[:, 1] - points[:, 0]))
    directions = along[:, None] * [1j, 1j, SLIDE, SLIDE]
    return points, directions, ((points - wanted) * directions.conj()).real
