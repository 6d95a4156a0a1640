"""Places: where one more shred could lie against a cluster, with all the neighbours that it would have there.

They are found by laying a *ghost*, a shred of the usual length, against every open edge.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.clusters import Clusters
from engine.edges.shreds import EITHER_WAY
from engine.matching.machine import STRAY, Machine
from engine.matching.views import Views
from engine.model.seams import down_sign, joined, seams_of, seen

WINDOW = 10  # steps: the stretch of heights that one place stands for
TORN_OFF = 0.1  # of a strip: the most by which its top may lie below its neighbour's
LEAST_SHARED = 0.15  # of the usual length: a shorter seam says too little to search by


class Places(NamedTuple):
    anchors: np.ndarray
    """`SEAMS`: each place's chief contact. The ghost is the view after the last, and stands as fed."""
    contacts: np.ndarray
    """`SEAMS`: all their contacts, place by place."""
    place: np.ndarray
    """Of each contact."""

    def where(self, chosen: np.ndarray) -> "Places":
        kept = chosen[self.place]
        return Places(self.anchors[chosen], self.contacts[kept], (np.cumsum(chosen) - 1)[self.place[kept]])

    def signatures(self) -> np.ndarray:
        """A number for each place that changes when its neighbours do."""
        a, b, end, drop = (self.anchors[name].astype(np.int64) for name in ("a", "b", "end", "drop"))
        own = ((a << 22 | b) << 1 | end) * 1009 + drop // WINDOW
        neighbours = np.minimum(self.contacts["a"], self.contacts["b"]) + 1.0
        return own * 1_000_003 + np.bincount(self.place, neighbours, len(own)).astype(np.int64)


def likely_staggers(machine: Machine, views: Views) -> np.ndarray:
    """In steps: the middles of the fewest windows that hold all the staggers but for strays."""
    left, count, found = machine.staggers.copy(), len(machine.staggers), []
    windows = (np.arange(count)[:, None] + np.arange(WINDOW + 1) - WINDOW // 2) % count
    while (masses := left[windows].sum(1)).max() > min(
        STRAY, 0.3 * WINDOW / count
    ) + 2 * STRAY * WINDOW / count:
        found.append(best := int(masses.argmax()))
        left[windows[best]] = 0
    return np.array(found) * machine.pitch(views) / count


def any_stagger(machine: Machine, views: Views) -> np.ndarray:
    pitch = machine.pitch(views)
    staggers = np.linspace(0, pitch, int(pitch / WINDOW) + 1, endpoint=False)
    return staggers[views.pieces.chopped | (np.minimum(staggers, pitch - staggers) < TORN_OFF * pitch)]


def places_beside(
    views: Views,
    machine: Machine,
    clusters: Clusters,
    room: np.ndarray,
    asking: np.ndarray,
    staggers: np.ndarray,
    *,
    once: bool = True,
) -> Places:
    """The places at the slots that have `room`, of the pieces that are `asking` (bool, (n,)).

    Each of a place's neighbours suggests it. With `once`, only the chief of them does.
    """
    ghost, length, pitch = len(views), views.pieces.length, machine.pitch(views)
    own = np.flatnonzero(views.encoded & asking.repeat(4))
    own = own[
        clusters.as_fed[clusters.labels[own >> 2]] * down_sign(own ^ clusters.ways[own >> 2]) > -EITHER_WAY
    ]
    apart = length / 2 + machine.ends[0]
    upper, lower = (own[~flat[own] & views.pieces.chopped] for flat in views.flat)
    sides, offsets = own.repeat(2 * len(staggers)), np.tile(np.r_[staggers, staggers - pitch], len(own))
    level = views.chops[sides] + length / 2
    anchors = joined(
        seams_of(upper, np.array(ghost), True, views.bottoms[upper] + apart),
        seams_of(np.full(len(lower), ghost), lower, True, apart - views.tops[lower]),
        seams_of(sides, np.array(ghost), False, level + offsets),
        seams_of(np.full(len(sides), ghost), sides, False, offsets - level),
    )
    return _free(
        views, clusters, anchors[np.r_[room, [True] * 6][views.pieces.slots_of(anchors)].all(0)], once
    )


def _free(views: Views, clusters: Clusters, anchors: np.ndarray, once: bool) -> Places:
    """Those of the places where the ghost overlaps nothing."""
    ghost, length, pieces = len(views), views.pieces.length, clusters.pieces
    spans = np.r_[pieces.spans, [[-length / 2, length / 2]]]
    haunted = Clusters(
        replace(pieces, spans=spans),
        np.r_[clusters.labels, len(pieces)],
        *(np.r_[field, 0] for field in (clusters.ways, clusters.columns, clusters.y)),
    )
    moves = haunted.moves_for(anchors)
    clear, contacts, place = haunted.meeting(moves)
    contacts = seen(contacts, moves.way[place])
    (a_top, a_bottom), (b_top, b_bottom) = (haunted.pieces.spans_of(contacts[end]) for end in "ab")
    shared = np.minimum(a_bottom, b_bottom + contacts["drop"]) - np.maximum(a_top, b_top + contacts["drop"])
    # An end fixes the height of a place best, and after that its longest side does.
    claims = np.where(contacts["end"], 2 * length + (contacts["b"] == ghost), shared)
    anchoring = (contacts["a"] == anchors["a"][place]) & (contacts["b"] == anchors["b"][place])
    own, best = np.bincount(place, claims * anchoring, len(anchors)), np.zeros(len(anchors))
    np.maximum.at(best, place, claims)
    chief = (own >= best - WINDOW / 2 * ~anchors["end"]) & (own > LEAST_SHARED * length)
    return Places(anchors, contacts, place).where(clear & (chief | (not once)))
