"""Rigid clusters of pieces: where each piece lies, and the contacts that hold it there."""

import numpy as np

from engine.assembly.free import graphs, motions
from engine.assembly.free.contacts import JudgedContacts
from engine.assembly.free.shapes import NOBODY, Rasters
from engine.model import join_table
from engine.model.join import unordered_keys


class RigidClusters:
    """At first, only the accepted joins are made. On two-sided paper, each cluster has a mirror image."""

    def __init__(self, contacts: JudgedContacts) -> None:
        self.contacts, self.count = contacts, len(contacts.shapes)
        accepted = join_table((join, 0, 1, 1) for join in contacts.constraints.accepted)
        self.accepted = accepted[
            (contacts.piece_of[accepted["a"]] >= 0) & (contacts.piece_of[accepted["b"]] >= 0)
        ]
        """`JOINS`, between fragments."""
        self.bodies, self.motions = _bodies(contacts, self.accepted)
        """Each piece's rigid body, which accepted joins hold together, and its motion in its cluster."""
        self.labels = self.bodies.copy()
        """Each piece's cluster, named after one of its pieces."""
        self.held = np.zeros(0, np.int64)
        """The rows of the contacts inside clusters."""
        self.changed = np.zeros(self.count, bool)
        """Pieces whose cluster has changed since growth last looked."""
        self._rasters = Rasters(contacts.shapes)
        self.mirror()
        self.survey()

    def relative(self, rows: np.ndarray) -> np.ndarray:
        """Where the b of each contact now lies in its a's frame."""
        return motions.between(self.motions[self.contacts["a"][rows]], self.motions[self.contacts["b"][rows]])

    def support(self) -> np.ndarray:
        """The log odds of each held contact, as it lies."""
        return self.contacts.log_odds_at(self.held, self.relative(self.held))

    def ends(self, rows: np.ndarray) -> np.ndarray:
        """(2, k): the two pieces of each contact."""
        return np.stack([self.contacts["a"][rows], self.contacts["b"][rows]])

    def covered(self) -> np.ndarray:
        """(n,): masks of the stretches of edge that have a neighbour."""
        masks = np.zeros(self.count, np.uint64)
        np.bitwise_or.at(masks, self.ends(self.held).T, self.contacts["edges"][self.held])
        return masks

    def pieces_at(self, labels: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(k, p): the piece under each of (k, p) points in the frames of (k,) clusters, or `NOBODY`."""
        wanted = np.zeros(self.count, bool)
        wanted[labels] = True
        pieces = np.flatnonzero((wanted & ~self._rasters.drawn)[self.labels])
        if len(pieces):
            self._rasters.draw(pieces, self.labels[pieces], self.motions[pieces])
        return self._rasters.pieces_at(labels, points)

    def touch(self, pieces: np.ndarray) -> None:
        """Note that the clusters of these pieces have changed."""
        changed = np.isin(self.labels, self.labels[pieces])
        self.changed |= changed
        self._rasters.drawn[changed] = False

    def merge(self, hosts: np.ndarray, guests: np.ndarray, carry: np.ndarray, closed: np.ndarray) -> None:
        """Move each guest cluster into its host's frame by `carry`, and hold the contacts so closed."""
        merge_of = np.full(self.count, -1)
        merge_of[guests] = np.arange(len(guests))
        moved = np.flatnonzero(merge_of[self.labels] >= 0)
        merges = merge_of[self.labels[moved]]
        self.motions[moved] = motions.chain(carry[merges], self.motions[moved])
        self.labels[moved] = hosts[merges]
        self.held = np.r_[self.held, closed]
        self.touch(hosts)

    def split(self, keep: np.ndarray) -> None:
        """Let the clusters fall apart, but for accepted joins and the held contacts in a mask."""
        kept = self.ends(self.contacts.with_backs(self.held[keep]))
        a, b = np.hstack([kept, [np.arange(self.count), self.bodies]])
        self.labels = graphs.components(a, b, self.count)
        ends = self.ends(self.held)
        broken = self.labels[ends[0]] != self.labels[ends[1]]
        self.held = self.held[~broken]
        self._rasters.drawn[:] = False
        self.touch(ends[:, broken])

    def neighbours(self) -> np.ndarray:
        """(2, k): every pair of pieces that lie near each other in a cluster, once."""
        pieces = np.flatnonzero(np.bincount(self.labels)[self.labels] > 1)
        shapes = self.contacts.shapes
        points = motions.move(self.motions[pieces, None], np.c_[shapes.probes[pieces], shapes.cores[pieces]])
        found = self.pieces_at(self.labels[pieces], points)
        rows, probes = np.nonzero((found != NOBODY) & (found != pieces[:, None]))
        pairs = np.stack([pieces[rows], found[rows, probes]])
        return pairs[:, graphs.firsts(unordered_keys(*pairs))]

    def survey(self) -> None:
        """Judge all neighbours as they lie now, and hold the better of each pair's old and new contact."""
        contacts, (a, b) = self.contacts, self.neighbours()
        rows = contacts.judged(a, b, motions.between(self.motions[a], self.motions[b]))
        rows = np.r_[self.held, rows[contacts["touching"][rows] & ~contacts["blocked"][rows]]]
        rows = rows[np.argsort(-contacts.log_odds_at(rows, self.relative(rows)), kind="stable")]
        if contacts.two_sided:
            rows = np.c_[rows, rows ^ 1].ravel()
        self.held = rows[graphs.firsts(unordered_keys(*self.ends(rows)))]

    def mirror(self) -> None:
        """Make each cluster's back the exact mirror image of its front."""
        if self.contacts.two_sided:
            backs = self.contacts.backs
            fronts = np.flatnonzero(self.labels < self.labels[backs])
            self.motions[backs[fronts]] = motions.mirrored(self.motions[fronts])


def _bodies(contacts: JudgedContacts, accepted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels and motions that accepted `JOINS` give by themselves."""
    a, b = contacts.piece_of[accepted["a"]], contacts.piece_of[accepted["b"]]
    joins, count = motions.from_poses(accepted["pose"]), len(contacts.shapes)
    if contacts.two_sided:
        a, b = np.r_[a, contacts.backs[a]], np.r_[b, contacts.backs[b]]
        joins = np.r_[joins, motions.mirrored(joins)]
    parents, edges, depths = graphs.rooted(a, b, count)
    placed = motions.still(count)
    for depth in range(1, depths.max() + 1):
        pieces = np.flatnonzero(depths == depth)
        steps = joins[edges[pieces]]
        steps = np.where((b[edges[pieces]] == pieces)[:, None], steps, motions.inverse(steps))
        placed[pieces] = motions.chain(placed[parents[pieces]], steps)
    return graphs.components(a, b, count), placed
