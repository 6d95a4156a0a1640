"""The open edges of a cluster, and how much promise each has."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.editor.trials import held_by_others
from engine.editor.workspace import Workspace
from engine.model import Join, Pose, Side
from engine.model.poses import between
from engine.model.tables import stacked, touching
from engine.traits import BARE_SEAM, LEGIBLE, STRETCHES

SHORTEST = 0.75  # of a piece's width: a shorter gap along an edge takes no piece of its own
SHORTEST_TEAR = 0.3
UNSUGGESTED = 0.1  # the promise of an edge for which the engine has no believable candidate


class Edge(NamedTuple):
    """A stretch of a fragment's edge with nothing against it."""

    fragment: int
    side: Side
    near: tuple[float, float]
    """Its middle, in the fragment's own frame."""
    promise: float
    """The chance, roughly, that its gallery has a piece which a person can tell is right."""


def open_edges(work: Workspace, fragment: int, sides: Sequence[Side], edge_ink: np.ndarray) -> list[Edge]:
    """Those of the fragment's cluster, most promising first. `edge_ink` is from `engine.traits`."""
    members = work.cluster(fragment)
    found = _open_tears(work, members) if Side.TEAR in sides else _open_cuts(work, members, sides, edge_ink)
    found = [edge for edge in found if not _is_border(work, edge)]
    if not found:
        return []
    owners, side, near, legible = map(np.array, zip(*found, strict=True))
    rows = stacked(work.links.seen_from(owners), work.candidates_at(np.unique(owners)))
    rows = rows[(rows["confidence"] > UNSUGGESTED / 2) & ~work.together(rows["a"], rows["b"])]
    rows = rows[~work.rules.forbidden(rows)]
    chances = rows["confidence"] * (1 - held_by_others(work, rows).clip(0)).prod(0)
    i, j = np.nonzero((owners[:, None] == rows["a"]) & (side[:, None] == rows["side"]))
    reach = work.shapes.half_boxes(rows["b"][j], rows["pose"][j]) + 0.3 * work.shapes.widths[owners[i], None]
    there = (np.abs(rows["pose"][j, :2] - near[i]) < reach).all(1)
    best = np.full(len(found), UNSUGGESTED)
    np.maximum.at(best, i[there], chances[j[there]])
    promise = best * legible
    return [
        found[k]._replace(promise=float(promise[k])) for k in np.argsort(-promise, kind="stable").tolist()
    ]


def _is_border(work: Workspace, edge: Edge) -> bool:
    beyond = Join(edge.fragment, -1, edge.side, Pose(*edge.near))
    return any(border.blocks(beyond) for border, _ in work.rules.borders.get(edge.fragment, ()))


def _open_cuts(
    work: Workspace, members: np.ndarray, sides: Sequence[Side], edge_ink: np.ndarray
) -> list[Edge]:
    """Their promise is so far the chance that a person can judge a seam there."""
    sizes, rows = work.shapes.pile.sizes, touching(work.joins.seen_from(members))
    middles, axis = (np.arange(STRETCHES) + 0.5) / STRETCHES - 0.5, 1 - rows["side"] % 2
    apart = sizes[rows["a"], axis, None] * middles - rows["pose"][np.arange(len(rows)), axis, None]
    is_open = np.zeros((len(members), 4, STRETCHES + 2), bool)
    is_open[:, list(sides), 1:-1] = True
    row, stretch = np.nonzero(np.abs(apart) < sizes[rows["b"], axis, None] / 2)
    is_open[np.searchsorted(members, rows["a"][row]), rows["side"][row], stretch + 1] = False

    edges = []
    for (place, side, start), (_, _, end) in np.argwhere(np.diff(is_open)).reshape(-1, 2, 3).tolist():
        fragment, along = int(members[place]), 1 - side % 2
        size = sizes[fragment].astype(float)
        if (end - start) / STRETCHES * size[along] >= SHORTEST * size.min():
            near = size / 2 * (1 if side < Side.LEFT else -1)
            near[along] = size[along] * ((start + end) / 2 / STRETCHES - 0.5)
            ink = edge_ink[fragment, side, start:end].sum(dtype=float)
            edges.append(
                Edge(fragment, Side(side), (near[0], near[1]), 1 - (1 - BARE_SEAM) * np.exp(-ink / LEGIBLE))
            )
    return edges


def _open_tears(work: Workspace, members: np.ndarray) -> list[Edge]:
    """A straight stretch is probably the page's border, so it has little promise."""
    import shapely

    shapes, rows, edges = work.shapes, touching(work.joins.seen_from(members)), []
    neighbours = shapes.outlines(rows["b"], between(work.poses[rows["a"]], work.poses[rows["b"]]))
    neighbours = shapely.buffer(neighbours, 0.05 * shapes.widths[rows["a"]], quad_segs=1)
    for fragment, outline in zip(members.tolist(), shapes.outlines(members), strict=True):
        free = shapely.difference(outline.boundary, shapely.union_all(neighbours[rows["a"] == fragment]))
        for line in shapely.get_parts(shapely.line_merge(free)):
            width = shapes.widths[fragment]
            count = round(line.length / width) or int(line.length > SHORTEST_TEAR * width)
            straight = np.hypot(*np.diff(shapely.get_coordinates(line), axis=0).T).max() > line.length / 3
            for point in shapely.line_interpolate_point(
                line, (np.arange(count) + 0.5) / max(count, 1), normalized=True
            ):
                edges.append(Edge(fragment, Side.TEAR, (point.x, point.y), BARE_SEAM if straight else 1.0))
    return edges
