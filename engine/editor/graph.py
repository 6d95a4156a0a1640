"""A page as a graph of joins: where it parts most easily, and how far certainty spreads from one join.

SciPy is imported where it is used, so that commands that only read a case do not wait for it.
"""

from typing import Any

import numpy as np

from engine.editor.workspace import Workspace
from engine.model import Join, Side
from engine.model.join import SUREST
from engine.model.tables import NO_JOINS, touching

PER_NAT = 100  # the flow algorithm needs whole numbers
UNBREAKABLE = 10**7


def weakest_cut(work: Workspace, a: int, b: int) -> np.ndarray | None:
    """The fragments to lift so that a and b part at the least cost; None if accepted joins hold them.

    A join of confidence p costs -log(1 - p) to break, so the cheapest cut is the likeliest to be all false.
    """
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    members = work.cluster(a)
    rows = work.joins.at(members)
    costs = 1 - PER_NAT * np.log1p(-np.minimum(rows["confidence"].astype(float), SUREST))
    graph = _graph(members, rows, np.where(work.rules.acceptances(rows), UNBREAKABLE, costs).astype(np.int32))
    source, sink = np.searchsorted(members, [a, b]).tolist()
    flow = maximum_flow(graph, source, sink)
    if flow.flow_value >= UNBREAKABLE:
        return None
    spare = (graph - flow.flow) > 0
    sides = (
        breadth_first_order(spare.T, sink, return_predecessors=False),
        breadth_first_order(spare, source, return_predecessors=False),
    )
    return members[np.sort(min(sides, key=len))]


def spread_confidence(work: Workspace, join: Join, confidence: float) -> np.ndarray:
    """A page is rigid, so a join is as sure as any chain of joins between its pieces that runs through
    this. A gap's pose is too rough to vouch for any contact. Returns the joins that it has raised.
    """
    from scipy.sparse.csgraph import dijkstra

    if join.side is Side.GAP:
        return NO_JOINS
    members = work.cluster(join.a)
    rows = touching(work.joins.at(members))
    sureness = np.where(work.rules.acceptances(rows), 1, rows["confidence"].astype(float))
    graph = _graph(members, rows, 1e-9 - np.log(np.maximum(sureness, 1e-9)))
    ends = np.searchsorted(members, join[:2])
    doubt, _, nearest = dijkstra(graph, indices=ends, min_only=True, return_predecessors=True)
    a, b = (np.searchsorted(members, rows[end]) for end in "ab")
    chained = np.minimum(confidence * np.exp(-doubt[a] - doubt[b]), SUREST).astype(np.float32)
    itself = np.isin(a, ends) & np.isin(b, ends)
    raised = (nearest[a] != nearest[b]) & ~itself & (chained > rows["confidence"])
    if raised.any():
        rows["confidence"], rows["stake"] = chained, 1
        work.joins.put(work.both_faces(rows[raised]))
    return rows[raised]


def _graph(members: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Any:
    from scipy.sparse import csr_array

    a, b = (np.searchsorted(members, rows[end]).astype(np.int32) for end in "ab")
    return csr_array((np.r_[weights, weights], (np.r_[a, b], np.r_[b, a])), (len(members), len(members)))
