"""Takes the unbelievable joins out of an arrangement again, and leaves them as questions."""

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.pages import Judged
from engine.cut.seams import Seams

BELIEVABLE = 0.1  # in a complete pile, where a piece has nowhere else to go
AMONG_HOLES = 0.75  # where pieces are missing, a wrong one fits more easily, and a gap misleads less
HOLED = 0.025  # the share of pieces beside a hole, from which some are taken to be missing


def pruned(
    clusters: Clusters, seams: Seams, made: Judged, accepted: np.ndarray
) -> tuple[Clusters, np.ndarray]:
    """What the believable and the accepted seams hold together, and which of the `made` are still in it."""
    step, a, b = made.seams.T
    holds = np.zeros(clusters.neighbours.shape, bool)
    # Between bricks a blank piece leaves a hole twice as often, having two neighbours each side.
    least = AMONG_HOLES if clusters.holed > HOLED * clusters.steps[:, 0].sum() else BELIEVABLE
    holds[a, step] = made.confidence >= least
    holds[accepted[:, 1], accepted[:, 0]] = True
    kept = holds[a, step]
    for own in range(len(clusters.steps)) if (seams.twins >= 0).any() else ():
        twin_step, backward = seams.lattice.twin_step(own)
        twins = seams.twins[b if backward else a]
        kept |= (step == own) & (twins >= 0) & holds[twins, twin_step]
    rest = clusters.held_by(made.seams[kept])
    return rest, rest.holds(made.seams)
