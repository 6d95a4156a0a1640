"""Picks one right neighbour for each edge from the ranked candidate sets."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

UNMATCHED = 3.0  # the error of leaving an edge open; unrelated edges average 2, and none exceeds 4


def partners(seams: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Of a table of candidate seams, those to chain: best buddies first.

    The paper's rule that a taken neighbour leaves every other set is applied to all sets at once, by the
    one-to-one choice with the least total error.
    """
    (firsts, a), (seconds, b) = (np.unique(ends, return_inverse=True) for ends in seams[:, 1:].T)
    spare = np.arange(len(firsts))
    costs = 1 + np.concatenate([errors, np.full(len(spare), UNMATCHED)])  # a zero would mean no edge
    graph = csr_array((costs, (np.concatenate([a, spare]), np.concatenate([b, len(seconds) + spare]))))
    chosen = np.flatnonzero(min_weight_full_bipartite_matching(graph)[1][a] == b)
    leads = np.minimum(_nearest_rivals(a, errors), _nearest_rivals(b, errors)) - errors
    return seams[chosen[np.argsort(-leads[chosen], kind="stable")]]


def _nearest_rivals(edges: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """For each candidate, the least error of the others in its edge's set."""
    order = np.lexsort((errors, edges))
    first = np.searchsorted(edges[order], edges)
    rival = np.where(order[first] == np.arange(len(edges)), first + 1, first)
    return np.where(
        np.append(edges[order], -1)[rival] == edges, np.append(errors[order], 0)[rival], UNMATCHED
    )
