"""Clusters of pieces that stand in columns, and the contacts that they have or could have."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.meeting import GROUP, meet
from engine.model.seams import TURNED, across_sign, down_sign, seams_of, seen
from engine.model.tables import clusters_of

END_PLAY = 0.06  # of the usual length: the gap or overlap at which two ends still touch
CORNER = 0.04  # of the usual length: sides that share less only meet at a corner
LARGE_CLUSTERS = 1.0  # nats against a merge, for each factor of e in its guest's size: pages have borders
TOO_LARGE = 60.0  # and for each factor of e by which it would outgrow a page
FED_SIDEWAYS = 18.0  # at most, since a page may have gone in sideways


@dataclass(frozen=True, eq=False)
class Pieces:
    """What assembly knows of the pieces, as they lie when not turned. Lengths are in steps."""

    spans: np.ndarray
    """(n, 2): the y of the top and the bottom, from the centre."""
    as_fed: np.ndarray
    """(n,): the log odds that this is the way up in which it went through the machine."""
    upright: np.ndarray
    """(n,): the log odds that its writing is upright."""
    length: float
    """Of the usual piece."""
    chopped: bool = True
    """Whether they meet end to end. If not, each runs the length of its page."""
    to_a_page: float = np.inf
    """How many make a page, if that is known."""

    def __len__(self) -> int:
        return len(self.spans)

    def spans_of(self, views: np.ndarray) -> np.ndarray:
        """(2, k): the y of the top and the bottom of these views."""
        pieces, turned = views >> 2, views & TURNED
        return np.array([self.spans[pieces, turned], self.spans[pieces, 1 - turned]]) * down_sign(views)

    @property
    def slots(self) -> np.ndarray:
        """bool, (6,): those that a piece has (see `slots_of`)."""
        return np.array([True, self.chopped] * 2 + [self.chopped] * 2)

    def slots_of(self, seams: np.ndarray) -> np.ndarray:
        """(2, k): the room that each seam takes on its two pieces, numbered 6 * piece + slot.

        A shred has a slot at each end, and two on each side: for a neighbour higher than itself, and a lower
        one. A strip has only the first on each side.
        """
        slots = []
        for views, facing in (seams["a"], 1), (seams["b"], -1):
            down = down_sign(views) * facing
            on_side = 2 * (across_sign(views) * facing < 0) + (down * seams["drop"] > 0) * self.chopped
            slots.append(6 * (views >> 2) + np.where(seams["end"], 4 + (down < 0), on_side))
        return np.array(slots)


class Moves(NamedTuple):
    """Ways to lay one cluster against another: the guest is turned or flipped, and then shifted."""

    host: np.ndarray
    guest: np.ndarray
    way: np.ndarray
    columns: np.ndarray
    drop: np.ndarray

    def at(self, rows: np.ndarray) -> "Moves":
        return Moves(*(field[rows] for field in self))


class Warp(NamedTuple):
    """How much further a guest is lowered, at some heights in its host's frame."""

    heights: np.ndarray
    offsets: np.ndarray


class Meeting(NamedTuple):
    clear: np.ndarray
    """bool, for each move: whether it overlaps nothing."""
    seams: np.ndarray
    """`SEAMS`: the contacts of the clear moves, as their hosts lie."""
    move: np.ndarray
    """The move that makes each of them."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """Where every piece lies in its cluster. A cluster's label is the number of one of its pieces."""

    pieces: Pieces
    labels: np.ndarray
    ways: np.ndarray
    columns: np.ndarray
    y: np.ndarray

    @classmethod
    def loose(cls, pieces: Pieces) -> "Clusters":
        count = len(pieces)
        return cls(pieces, np.arange(count), np.zeros(count, int), np.zeros(count, int), np.zeros(count))

    @cached_property
    def views(self) -> np.ndarray:
        return 4 * np.arange(len(self.ways)) + self.ways

    @cached_property
    def sizes(self) -> np.ndarray:
        """By label."""
        return np.bincount(self.labels, minlength=len(self.labels))

    @cached_property
    def as_fed(self) -> np.ndarray:
        """By label: the log odds that the cluster stands as it went through the machine."""
        return np.bincount(self.labels, self.pieces.as_fed * down_sign(self.ways), len(self.labels))

    @cached_property
    def upright(self) -> np.ndarray:
        """By label: the log odds that the cluster's writing is upright."""
        return np.bincount(self.labels, self.pieces.upright * down_sign(self.ways), len(self.labels))

    @cached_property
    def heights(self) -> np.ndarray:
        """(n, 3): the y of each piece's top, centre and bottom."""
        top, bottom = self.pieces.spans_of(self.views)
        return np.column_stack([self.y + top, self.y, self.y + bottom])

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        keys = GROUP * self.labels + self.columns
        order = np.argsort(keys, kind="stable")
        return keys[order], np.r_[0, np.cumsum(self.sizes)], self.views[order], self.heights[order]

    def against_merging(self, guests: np.ndarray, hosts: np.ndarray) -> np.ndarray:
        """Nats against merging clusters of these sizes."""
        page = np.maximum(hosts, self.pieces.to_a_page)
        outgrown = np.log(((guests + hosts) / page).clip(1))
        return LARGE_CLUSTERS * np.log(guests) + np.minimum(TOO_LARGE * outgrown, FED_SIDEWAYS)

    def moves_for(self, seams: np.ndarray) -> Moves:
        """The move that makes each seam. The smaller cluster is the guest."""
        first, second = self.labels[seams["a"] >> 2], self.labels[seams["b"] >> 2]
        rank = self.sizes * len(self.labels) - np.arange(len(self.labels))
        host_view = np.where(rank[first] > rank[second], seams["a"], seams["b"])
        host = host_view >> 2
        seams = seen(seams, (host_view ^ self.ways[host]) & 3)
        forwards = np.where(seams["a"] >> 2 == host, 1, -1)
        guest_view = np.where(forwards > 0, seams["b"], seams["a"])
        guest = guest_view >> 2
        way = (guest_view ^ self.ways[guest]) & 3
        columns = self.columns[host] + forwards * ~seams["end"] - across_sign(way) * self.columns[guest]
        drop = self.y[host] + forwards * seams["drop"] - down_sign(way) * self.y[guest]
        return Moves(self.labels[host], self.labels[guest], way, columns, drop)

    def meeting(self, moves: Moves, forgiven: int = 0) -> Meeting:
        """A move is clear if no more than `forgiven` pairs of pieces would overlap."""
        table, clear = np.column_stack(moves[:4]).astype(np.int64), np.zeros(len(moves.host), bool)
        play, corner = END_PLAY * self.pieces.length, CORNER * self.pieces.length
        room, count, shifts = 0, 4 * (len(clear) + len(self.labels)), moves.drop.astype(float)
        while count > room:
            room, found, drops = count, np.empty((count, 4), np.int32), np.empty(count, np.float32)
            count = meet(*self._sorted, table, shifts, play, corner, forgiven, found, drops, clear)
        move, a, b, end = found[:count].T
        return Meeting(clear, seams_of(a, b, end, drops[:count]), move)

    def overlapping(self, seams: np.ndarray) -> np.ndarray:
        """Which of the contacts lay paper on paper."""
        bottoms, tops = self.pieces.spans_of(seams["a"])[1], self.pieces.spans_of(seams["b"])[0]
        return seams["end"] & (bottoms - tops - seams["drop"] > END_PLAY * self.pieces.length)

    def contacts(self) -> np.ndarray:
        """`SEAMS`: all that touch within the clusters. Pieces that overlap count as end to end."""
        labels = np.flatnonzero(self.sizes > 1)
        still = np.zeros(len(labels), int)
        return self.meeting(Moves(labels, labels, still, still, still)).seams

    def moved(self, moves: Moves, warps: Mapping[int, Warp]) -> "Clusters":
        """After these moves, and the `warps` of some guests. No guest is in two moves, or hosts one."""
        row = np.full(len(self.labels), -1)
        row[moves.guest] = np.arange(len(moves.guest))
        moving = np.flatnonzero(row[self.labels] >= 0)
        own = moves.at(row[self.labels[moving]])
        labels, ways, columns, y = (field.copy() for field in (self.labels, self.ways, self.columns, self.y))
        labels[moving], ways[moving] = own.host, ways[moving] ^ own.way
        columns[moving] = across_sign(own.way) * columns[moving] + own.columns
        y[moving] = down_sign(own.way) * y[moving] + own.drop
        for guest, warp in warps.items():
            members = moving[self.labels[moving] == guest]
            y[members] += np.interp(y[members], *warp)
        return Clusters(self.pieces, labels, ways, columns, y)

    def held_by(self, seams: np.ndarray) -> "Clusters":
        """Parted wherever these contacts do not hold them together."""
        parts = clusters_of(len(self.labels), seams["a"] >> 2, seams["b"] >> 2)
        return replace(self, labels=np.unique(parts, return_index=True)[1][parts])
