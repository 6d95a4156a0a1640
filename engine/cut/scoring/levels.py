"""Brings each edge's scores to the level of a true likelihood ratio."""

import numpy as np

from engine.cut.seams import Seams

RIVALS = 600  # partners sampled for each edge
SPARED = 2  # an edge's best scores may be its true partner's
ROUNDS = 6  # the two edges of a seam share its excess, which settles by halves


def levels(seams: Seams, rng: np.random.Generator) -> np.ndarray:
    """(steps, 2, nodes): what to take off the scores of each node, as a seam's first and as its second.

    A likelihood ratio averages 1 over unrelated partners. Blank edges suit each other far better than
    that, because their windows repeat one fact many times; unchecked, they would outvote the ink.
    """
    everyone = np.arange(len(seams))
    rivals = np.sort(rng.permutation(everyone)[:RIVALS])
    excess = np.zeros((len(seams.lattice.steps), 2, seams.lattice.nodes), np.float32)
    for step in range(len(excess)):
        scores = (
            seams.scores(step, everyone[:, None], rivals[None]),
            seams.scores(step, rivals[:, None], everyone[None]).T,
        )
        level = np.zeros((2, len(seams)), np.float32)
        for _ in range(ROUNDS):
            wanted = np.stack([_excess(scores[end] - level[1 - end, rivals]) for end in (0, 1)])
            level = (level + np.maximum(wanted, 0)) / 2
        excess[step][:, seams.nodes] = level
    return excess


def _excess(scores: np.ndarray) -> np.ndarray:
    unrelated = np.sort(scores, axis=1)[:, : max(scores.shape[1] - SPARED, 1)]
    top = unrelated[:, -1]
    return top + np.log(np.exp(np.maximum(unrelated - top[:, None], -30)).mean(1))
