"""Making way: one wrong piece on a cluster's rim can keep it from the cluster that it should join."""

import numpy as np

from engine.assembly.columns.merges import Assembly, Judge, could_join, distinct_of, evidence_of
from engine.assembly.columns.stretch import stretched

FORGIVEN = 6  # pairs of pieces that may overlap
SMALLEST = 3  # pieces in each of the two clusters; smaller ones are torn up and placed afresh anyway
PROMISING = -3.0  # log odds of the move, by the contacts of the pieces that are not in the way


def unblocked(assembly: Assembly, candidates: np.ndarray, judge: Judge) -> Assembly:
    """Less the pieces that stand in the way of a promising move. Growth then decides which is better."""
    clusters, held = assembly
    sizes, count = clusters.sizes[clusters.labels], len(clusters.labels)
    large = np.minimum(sizes[candidates["a"] >> 2], sizes[candidates["b"] >> 2]) >= SMALLEST
    candidates = candidates[large][could_join(assembly, candidates[large])]
    moves = clusters.moves_for(candidates)
    moves = moves.at(distinct_of(moves, candidates["score"]))
    _, seams, move = clusters.meeting(moves, FORGIVEN)

    # Of two pieces that overlap, the one that is held less firmly gives way.
    holds = np.bincount(np.r_[held["a"], held["b"]] >> 2, np.tile(held["score"], 2), count)
    overlapping, a, b = clusters.overlapping(seams), seams["a"] >> 2, seams["b"] >> 2
    lifted, blocked = np.where(holds[a] < holds[b], a, b)[overlapping], move[overlapping].astype(np.int64)
    kept = np.isin(move, blocked)
    kept &= ~np.isin(move.astype(np.int64) * count + np.array([a, b]), blocked * count + lifted).any(0)
    judged = stretched(clusters, moves, seams[kept], move[kept], judge.judged).seams
    gains = evidence_of(judged, move[kept], len(moves.host))
    costs = np.bincount(blocked, (holds[lifted] + judge.prior(assembly.rivals)).clip(0), len(gains))
    lifted = lifted[(gains + judge.prior(assembly.rivals) - costs)[blocked] > PROMISING]
    staying = ~np.isin(held["a"] >> 2, lifted) & ~np.isin(held["b"] >> 2, lifted)
    return Assembly.of(clusters.held_by(held[staying]), judge)
