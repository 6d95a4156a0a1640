"""Picks one right neighbour for each edge from the ranked candidate sets."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from engine.cut.ranking import leads

UNMATCHED = 3.0  # the error of leaving an edge open; unrelated edges average 2, and none exceeds 4


def partners(best: np.ndarray) -> np.ndarray:
    """Of `SCORED` candidates, the pairs to chain: best buddies first.

    The paper's rule that a taken neighbour leaves every other set is applied to all sets at once, by the
    one-to-one choice with the least total error.
    """
    (firsts, a), (seconds, b) = (np.unique(best[end], return_inverse=True) for end in "ab")
    spare = np.arange(len(firsts))
    costs = 1 + np.concatenate([-best["score"], np.full(len(spare), UNMATCHED)])  # a zero would mean no edge
    graph = csr_array((costs, (np.concatenate([a, spare]), np.concatenate([b, len(seconds) + spare]))))
    chosen = np.flatnonzero(min_weight_full_bipartite_matching(graph)[1][a] == b)
    return best[chosen[np.argsort(-leads(best, best["score"], -UNMATCHED)[chosen], kind="stable")]]
