"""Joint refinement: all the poses of a cluster at once, by least squares over its seams."""

import numpy as np

from engine.torn import motions
from engine.torn.outlines import Outlines

SLIDE = 0.3  # a seam fixes the position along it less firmly than the position across it
ACCEPTED_WEIGHT = 1e6  # in outline points: the operator's alignments outweigh every other
ANCHOR = 1e-3  # a pull towards the present poses, since the cluster as a whole is free to move


def refined(
    outlines: Outlines, placed: np.ndarray, pieces: np.ndarray, seams: np.ndarray, accepted: np.ndarray
) -> np.ndarray:
    """New motions for the sorted `pieces`, that share out the strain round every loop of their seams.

    `placed` holds the present motions of the whole pile. One Gauss-Newton step is enough, because a
    cluster is refined after each merge.
    """
    weight = np.sqrt(np.r_[seams["length"], np.full(len(accepted), ACCEPTED_WEIGHT)])
    seams = np.r_[seams, accepted]
    a, b, probes = placed[seams["a"], None], placed[seams["b"], None], seams["probes"][:, 1]
    wanted = motions.move(motions.chain(a, seams["motion"][:, None]), outlines.points[probes])
    actual = motions.move(b, outlines.points[probes])
    directions = (
        weight[:, None] * b[..., 0] * outlines.facing[probes] * np.array([1, SLIDE * 1j])[:, None, None]
    )
    errors = ((actual - wanted) * directions.conj()).real
    slopes = np.concatenate(
        [-motions.slopes(wanted - a[..., 1], directions), motions.slopes(actual - b[..., 1], directions)], -1
    )
    ends = np.searchsorted(pieces, np.column_stack([seams["a"], seams["b"]]))
    columns = np.arange(3 * len(pieces)).reshape(-1, 3)[ends].reshape(-1, 6)
    normal, pull = ANCHOR * np.eye(3 * len(pieces)), np.zeros(3 * len(pieces))
    np.add.at(normal, (columns[:, :, None], columns[:, None, :]), np.einsum("dkpi,dkpj->kij", slopes, slopes))
    np.add.at(pull, columns, np.einsum("dkpi,dkp->ki", slopes, errors))
    steps = -np.linalg.solve(normal, pull).reshape(-1, 3)
    return motions.chain(motions.about(placed[pieces, 1], steps), placed[pieces])
