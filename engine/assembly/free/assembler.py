"""The stages of assembly, in order: offer candidates, grow, repair, and write the layout."""

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.confidence import ContactClaims, claims
from engine.assembly.free.contacts import JudgedContacts
from engine.assembly.free.exchanges import stand_ins
from engine.assembly.free.growth import Grower
from engine.assembly.free.options import Options, Refitting
from engine.assembly.free.pages import layout_of, lift_conflicts
from engine.assembly.free.relax import relax
from engine.assembly.free.repair import repair
from engine.model import Constraints, Layout, Pile
from engine.work import Progress, silent

REPAIRS = 9.0, 4.5, 0.0  # log odds that merges need, each time that the doubtful parts are grown again
LOOSE_REPAIRS = 2  # more, which allow larger misfits, if any merge is still plausible
RIVAL_LOST = 0.05  # where a page has a look-alike, the chance that a join's true rival is lost
POLISHES = 2  # times that the finished clusters are judged afresh and relaxed


class FreeAssembly:
    """An assembly of the fragments in `members`. More candidates may be offered after any growth."""

    def __init__(
        self, pile: Pile, scorer: Refitting, constraints: Constraints, members: np.ndarray, options: Options
    ) -> None:
        members = np.setdiff1d(members, list(constraints.aside)).astype(np.int64)
        self.options, self._rng = options, np.random.default_rng(0)
        self.contacts = JudgedContacts(pile, scorer, constraints, members, options)
        self.clusters = RigidClusters(self.contacts)
        self.growth = Grower(self.clusters)

    def offer(self, candidates: np.ndarray) -> None:
        """Add `JOINS`. Those that are not between members, or that lie within one body, are passed over."""
        a, b = (self.contacts.piece_of[candidates[end]] for end in "ab")
        keep = (a >= 0) & (b >= 0) & (self.clusters.bodies[a] != self.clusters.bodies[b])
        self.growth.offer(
            self.contacts.judged(a[keep], b[keep], motions.from_poses(candidates["pose"][keep]))
        )

    def grow(self, least_log_odds: float) -> None:
        self.growth.grow(least_log_odds)
        self.clusters.survey()
        self._offer_stand_ins()

    def complete(self, progress: Progress = silent) -> None:
        """Doubtful merges would glue the sound parts together and get in their way, so they come last."""
        progress("Assembling", 0, len(REPAIRS))
        self.grow(REPAIRS[0])
        for done, level in enumerate(REPAIRS, 1):
            repair(self.growth, level, self._rng)
            self._offer_stand_ins()
            progress("Assembling", done, len(REPAIRS))
        self.growth.loosen()
        for _ in range(LOOSE_REPAIRS):
            if len(self.growth.contest().gains):
                repair(self.growth, 0, self._rng)
        self.grow(0)

    def layout(self, upright: np.ndarray | None = None) -> Layout:
        """`upright` is complex, (n,): the turn that stands each fragment up, times the weight of its vote."""
        found = self.polished()
        chances = self.options.chances(found.grounds(self.clusters))
        return layout_of(self.clusters, found, np.minimum(chances, 1 - RIVAL_LOST * found.alike), upright)

    def polished(self) -> ContactClaims:
        for _ in range(POLISHES):
            self.clusters.survey()
            relax(self.clusters, self.clusters.labels)
        lift_conflicts(self.clusters)
        self._offer_stand_ins()
        return claims(self.clusters, self.growth.candidates, self.growth.contest())

    def _offer_stand_ins(self) -> None:
        self.growth.offer(stand_ins(self.clusters, self.growth.candidates))
