"""Joint refinement: all the poses of a cluster at once, by least squares over its seams."""

import numpy as np

from engine.assembly import motions
from engine.torn.clusters import Clusters

SLIDE = 0.3  # a seam fixes the position along it less firmly than the position across it
ANCHOR = 1e-3  # a pull towards the present poses, since the cluster as a whole is free to move


def refine(clusters: Clusters, pieces: np.ndarray, seams: np.ndarray) -> None:
    """Move one cluster's pieces so as to share out the strain round every loop of its seams.

    Pieces that accepted joins hold together move as one body. One Gauss-Newton step is enough,
    because a cluster is refined after each merge.
    """
    outlines, placed = clusters.outlines, clusters.motions
    seams = seams[np.isin(seams["a"], pieces)]
    a, b, probes = placed[seams["a"], None], placed[seams["b"], None], seams["probes"][:, 1]
    wanted = motions.move(motions.chain(a, seams["motion"][:, None]), outlines.points[probes])
    actual = motions.move(b, outlines.points[probes])
    across = np.sqrt(seams["length"])[:, None] * b[..., 0] * outlines.facing[probes]
    directions = np.concatenate([across, SLIDE * 1j * across], axis=1)
    errors = (np.tile(actual - wanted, 2) * directions.conj()).real
    centre = placed[pieces, 1].mean()
    slopes = motions.slopes(np.tile(actual - centre, 2), directions)

    bodies, body_of = np.unique(clusters.bodies[pieces], return_inverse=True)
    sides = np.zeros((len(seams), len(bodies)))
    for end, sign in (("a", -1), ("b", 1)):
        sides += sign * (clusters.bodies[seams[end], None] == bodies)
    jacobian = np.kron(sides, np.eye(3))
    stiffened = slopes.transpose(0, 2, 1) @ slopes @ jacobian.reshape(len(seams), 3, 3 * len(bodies))
    normal = jacobian.T @ stiffened.reshape(jacobian.shape)
    pull = jacobian.T @ np.einsum("kpi,kp->ki", slopes, errors).ravel()
    steps = -np.linalg.solve(normal + ANCHOR * np.eye(len(pull)), pull).reshape(-1, 3)
    placed[pieces] = motions.chain(motions.about(centre, steps[body_of]), placed[pieces])
