"""Graphs of pieces and joins: components, spanning forests, and the cuts that hold a page together."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.model.join import unordered_keys
from engine.model.tables import clusters_of

WEIGHT_STEP = 0.01  # SciPy finds flows in whole numbers


def components(a: np.ndarray, b: np.ndarray, count: int) -> np.ndarray:
    """(count,): for each node, the lowest node that edges from a to b connect it with."""
    labels = clusters_of(count, a, b)
    return np.unique(labels, return_index=True)[1][labels]


def firsts(keys: np.ndarray) -> np.ndarray:
    """The positions, in order, at which each key first appears."""
    return np.sort(np.unique(keys, return_index=True)[1])


def spanning_forest(a: np.ndarray, b: np.ndarray, count: int) -> np.ndarray:
    """The positions, in order, of the edges in the spanning forest that prefers earlier ones."""
    edges = firsts(unordered_keys(a, b))
    graph = sparse.csr_array(
        (edges + 1.0, (a[edges].astype(np.int32), b[edges].astype(np.int32))), (count, count)
    )
    return np.sort(csgraph.minimum_spanning_tree(graph).data.astype(int) - 1)


def rooted(a: np.ndarray, b: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """That forest, hung from each tree's lowest node: every node's parent, its edge to it, and its depth."""
    forest = spanning_forest(a, b, count)
    a, b = a[forest].astype(np.int32), b[forest].astype(np.int32)
    graph = sparse.csr_array((np.ones(len(a)), (a, b)), (count, count))
    roots = np.unique(components(a, b, count))
    depths, parents, _ = csgraph.dijkstra(graph, False, roots, return_predecessors=True, min_only=True)
    edges = np.full(count, -1)
    edges[np.where(parents[a] == b, a, b)] = forest
    return parents, edges, depths.astype(int)


def cuts(a: np.ndarray, b: np.ndarray, count: int) -> sparse.csr_array:
    """(count, edges): the edges that break when a node is lifted off with its branch of the forest."""
    parents, _, depths = rooted(a, b, count)
    edges, ends = np.arange(len(a)), np.stack([a, b]).astype(int)
    crossed = [np.zeros((2, 0), int)]
    while len(edges):  # climb from the deeper end of each edge, until its two ends meet
        ends = np.where(depths[ends[0]] >= depths[ends[1]], ends, ends[::-1])
        crossed.append(np.stack([ends[0], edges]))
        ends[0] = parents[ends[0]]
        apart = ends[0] != ends[1]
        edges, ends = edges[apart], ends[:, apart]
    nodes, edges = np.hstack(crossed)
    return sparse.csr_array((np.ones(len(edges)), (nodes, edges)), (count, len(a)))


def weakest(crossing: sparse.csr_array, log_odds: np.ndarray) -> np.ndarray:
    """For each edge, the cut of lowest log odds among those that it crosses."""
    cut, edge = crossing.nonzero()
    order = np.lexsort((log_odds[cut], edge))
    return cut[order][np.unique(edge[order], return_index=True)[1]]


def least_cuts(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each edge, the least weight of edges that must break to part its two nodes."""
    nodes, ends = np.unique(np.r_[a, b], return_inverse=True)
    a, b = ends.astype(np.int32).reshape(2, -1)
    capacities = np.tile(np.rint(weights / WEIGHT_STEP).astype(np.int32), 2)
    graph = sparse.csr_array((capacities, (np.r_[a, b], np.r_[b, a])), (len(nodes), len(nodes)))
    flows = [csgraph.maximum_flow(graph, *pair).flow_value for pair in zip(a, b, strict=True)]
    return WEIGHT_STEP * np.array(flows)
