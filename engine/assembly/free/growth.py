"""Growing clusters in rounds: weigh the open merges, then make the surest of those that do not interfere."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.merges import RigidMerges, exposed_pieces, implied, leaders, weighed
from engine.assembly.free.relax import relax
from engine.assembly.free.rivals import against_rivals

SURE = 6.0  # log odds from which the long shots are not weighed before a merge is made
STRIDE = 3.0  # a round makes the merges within so much of its best,
SHARE, CERTAIN = 0.5, 30.0  # and the sure ones that have this share of the best's log odds, or this much
NEGLIGIBLE = -5.0  # a merge that gains less is nobody's rival, and not worth asking about
HOPELESS = -8.0  # log odds of a lone contact that no other contact of its merge will redeem
LOOSER = 2.0  # errors add up across large clusters, and a photograph has some that no one seam shows
MOSTLY_TAKEN = 0.5  # the share of a candidate's edge that other contacts must hold to rule it out


class OpenMerges(NamedTuple):
    """The distinct merges that are plausible, best first."""

    merges: RigidMerges
    gains: np.ndarray
    log_odds: np.ndarray
    """Alone, and against their rivals."""
    closes: np.ndarray
    """(2, c): a merge, and the row of a contact that it closes."""


class Grower:
    """Candidates are rows of contacts. Each stands for the merge that would make it, as last weighed."""

    def __init__(self, clusters: RigidClusters) -> None:
        self.clusters = clusters
        self.candidates = np.zeros(0, np.int64)
        self._gains, self._carry = np.zeros(0), motions.still(0)
        self._stale, self._collides = np.zeros((2, 0), bool)
        self._closes, self._known = np.zeros((2, 0), np.int64), np.zeros(0, np.int64)

    def offer(self, rows: np.ndarray) -> None:
        """Add candidates."""
        contacts = self.clusters.contacts
        rows = np.setdiff1d(contacts.with_backs(rows), self.candidates)
        rows = rows[
            contacts["touching"][rows] & ~contacts["blocked"][rows] & (contacts["log_odds"][rows] > HOPELESS)
        ]
        self.candidates = np.r_[self.candidates, rows]
        self._gains = np.r_[self._gains, contacts["log_odds"][rows] + contacts.scorer.prior]
        self._carry = np.r_[self._carry, motions.still(len(rows))]
        self._stale = np.r_[self._stale, np.ones(len(rows), bool)]
        self._collides = np.r_[self._collides, np.zeros(len(rows), bool)]

    def grow(self, least: float, rng: np.random.Generator | None = None) -> None:
        """Make merges until none has the least log odds. With `rng`, close calls go either way."""
        best = np.inf
        while True:
            # While there are sure merges, the long shots need not be weighed.
            hurried = best >= max(SURE, least)
            contest = self.contest(0.0 if hurried else -np.inf)
            best = contest.log_odds.max(initial=-np.inf)
            if hurried and best < max(SURE, least):
                continue
            if best < least:
                return
            enough = min(np.clip(SHARE * best, SURE, CERTAIN), best - STRIDE)
            made = np.flatnonzero(contest.log_odds >= max(least, enough))
            luck = 0 if rng is None else rng.gumbel(size=len(made))
            self._make(contest, made[np.argsort(-contest.log_odds[made] - luck, kind="stable")])

    def contest(self, promising: float = -np.inf) -> OpenMerges:
        """Set the open merges against each other. Stale ones count if their last gain was `promising`."""
        clusters, open_ = self.clusters, self._open()
        self._weigh(open_[self._stale[open_] & (self._gains[open_] >= promising)])
        chosen = open_[~self._stale[open_] & (self._gains[open_] > NEGLIGIBLE)]
        chosen = chosen[np.isin(chosen, self._closes[0])]
        chosen = chosen[np.argsort(-self._gains[chosen], kind="stable")]
        merges = implied(clusters, self.candidates[chosen])._replace(carry=self._carry[chosen])
        distinct = leaders(clusters, self.candidates[chosen], merges) == np.arange(len(chosen))
        chosen, merges = chosen[distinct], merges.where(distinct)
        position = np.full(len(self.candidates), -1)
        position[chosen] = np.arange(len(chosen))
        closes = np.stack([position[self._closes[0]], self._closes[1]])
        closes = closes[:, closes[0] >= 0]
        gains = self._gains[chosen]
        return OpenMerges(merges, gains, against_rivals(clusters, gains, merges.hosts, closes), closes)

    def reconsider(self) -> None:
        """After clusters have come apart, what collided may fit."""
        contacts = self.clusters.contacts
        changed = self.clusters.changed[self.clusters.ends(self.candidates)].any(0)
        self._collides &= ~changed
        self._gains[changed] = contacts["log_odds"][self.candidates[changed]] + contacts.scorer.prior

    def loosen(self) -> None:
        """Allow larger misfits from now on. A fit from so far off may go astray, so candidates stand in."""
        contacts = self.clusters.contacts
        contacts.tolerance, contacts.zoom = LOOSER * contacts.tolerance, LOOSER * contacts.zoom
        self._known = self.candidates
        self.clusters.touch(np.arange(self.clusters.count))
        self.reconsider()

    def _open(self) -> np.ndarray:
        """The positions of the candidates that lie between clusters, along edges that are still free."""
        clusters, contacts = self.clusters, self.clusters.contacts
        ends = clusters.ends(self.candidates)
        self._stale |= clusters.changed[ends[0]] | clusters.changed[ends[1]]
        clusters.changed[:] = False
        first, second = clusters.labels[ends]
        apart = (first != second) & ~self._collides
        if contacts.two_sided:  # one face speaks for both, and no cluster meets its own back
            backs = clusters.labels[contacts.backs[ends]]
            apart &= np.minimum(first, second) < backs.min(0)
        open_ = np.flatnonzero(apart)
        edges = contacts["edges"][self.candidates[open_]].T
        held = edges & clusters.covered()[ends[:, open_]]
        taken = np.bitwise_count(held) > MOSTLY_TAKEN * np.bitwise_count(edges)
        return open_[~(taken[0] | taken[1])]

    def _weigh(self, chosen: np.ndarray) -> None:
        """Of the candidates that imply one merge, only the best is weighed and keeps the contacts."""
        if not len(chosen):
            return
        clusters = self.clusters
        chosen = chosen[np.argsort(-clusters.contacts["log_odds"][self.candidates[chosen]], kind="stable")]
        merges = implied(clusters, self.candidates[chosen])
        leading, leader_of = np.unique(
            leaders(clusters, self.candidates[chosen], merges), return_inverse=True
        )
        found = weighed(clusters, self.candidates[chosen[leading]], merges.where(leading), self._known)
        self._gains[chosen], self._carry[chosen] = found.gains[leader_of], found.carry[leader_of]
        self._collides[chosen] = found.collides[leader_of]
        kept = self._closes[:, ~self._stale[self._closes[0]]]
        self._closes = np.c_[kept, np.stack([chosen[leading][found.closes[0]], found.closes[1]])]
        self._stale[chosen] = False

    def _make(self, contest: OpenMerges, ranked: np.ndarray) -> None:
        clusters, contacts = self.clusters, self.clusters.contacts
        merges = contest.merges.where(ranked)
        faces = [merges]
        if contacts.two_sided:
            hosts, guests = (clusters.labels[contacts.backs[labels]] for labels in merges[:2])
            faces.append(RigidMerges(hosts, guests, motions.mirrored(merges.carry)))
        made = _independent(clusters, faces)
        merge, closed = contest.closes[:, np.isin(contest.closes[0], ranked[made])]
        columns = zip(*(face.where(made) for face in faces), strict=True)
        clusters.merge(*map(np.concatenate, columns), closed=contacts.with_backs(closed))  # type: ignore[misc]
        loops = np.flatnonzero(np.bincount(merge) > 1)
        hosts = contest.merges.hosts[loops]
        if contacts.two_sided:  # only the front is relaxed, and the back mirrors it
            hosts = np.minimum(hosts, clusters.labels[contacts.backs[hosts]])
        relax(clusters, hosts)


def _independent(clusters: RigidClusters, faces: list[RigidMerges]) -> np.ndarray:
    """The positions of ranked merges that can be made at once: a host may take guests that lie well apart."""
    shapes = clusters.contacts.shapes
    cell = 2 * max(shapes.reach, shapes.spacing)
    hosts, guests = (np.stack(column, 1).tolist() for column in list(zip(*faces, strict=True))[:2])
    footprints = []
    for merges in faces:
        merge, pieces = exposed_pieces(clusters, merges.guests)
        placed = motions.chain(merges.carry[merge], clusters.motions[pieces])
        points = motions.move(placed[:, None], np.c_[shapes.probes[pieces, ::2], shapes.cores[pieces]]) / cell
        cells = (np.floor(points.real).astype(np.int64) << 32) + np.floor(points.imag).astype(np.int64)
        footprints.append(np.split(cells, np.searchsorted(merge, np.arange(1, len(merges.guests)))))
    claimed: dict[int, set[int]] = defaultdict(set)
    moved: set[int] = set()
    made = []
    for index, (its_hosts, its_guests) in enumerate(zip(hosts, guests, strict=True)):
        if moved.isdisjoint(its_hosts + its_guests) and not any(guest in claimed for guest in its_guests):
            wanted = [
                (host, face[index].ravel().tolist()) for host, face in zip(its_hosts, footprints, strict=True)
            ]
            if all(claimed[host].isdisjoint(cells) for host, cells in wanted):
                for host, cells in wanted:
                    claimed[host].update(cells)
                moved.update(its_guests)
                made.append(index)
    return np.array(made, int)
