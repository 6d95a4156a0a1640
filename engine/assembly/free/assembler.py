"""The stages of assembly, in order: offer candidates, grow, repair, and write the layout."""

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.clusters import Clusters
from engine.assembly.free.contacts import Contacts
from engine.assembly.free.growth import Growth
from engine.assembly.free.options import Options, Refitting
from engine.assembly.free.pages import layout_of, lift_conflicts
from engine.assembly.free.relax import relax
from engine.assembly.free.repair import repair
from engine.model import JOINS, UNPLACED, Constraints, Layout, Pile
from engine.work import Progress, silent

CAUTION = 9.0  # log odds that the first merges need beyond the least; each repair asks for less
POLISHES = 2  # times that the finished clusters are judged afresh and relaxed


def assemble(
    pile: Pile,
    scorer: Refitting,
    candidates: np.ndarray,
    constraints: Constraints,
    members: np.ndarray,
    options: Options,
    *,
    upright: np.ndarray | None = None,
    progress: Progress = silent,
) -> Layout:
    """Lay out the fragments in `members`. Of the `JOINS` in `candidates`, only the pairs and poses are read.

    `upright` is complex, (n,): the turn that stands each fragment up, times the weight of its vote.
    """
    if not set(members.tolist()) - constraints.aside:
        none = np.zeros(0, JOINS)
        return Layout(np.full(len(pile), UNPLACED, np.int32), np.zeros((len(pile), 3)), none, none)
    # Doubtful merges would glue the sound parts together and get in their way, so they are let in last.
    levels = np.linspace(CAUTION, 0, options.repairs)
    progress("Assembling", 0, len(levels) + 1)
    assembly = Assembly(pile, scorer, constraints, members, options)
    assembly.offer(candidates)
    assembly.grow(CAUTION)
    for done, level in enumerate(levels, 1):
        progress("Assembling", done, len(levels) + 1)
        assembly.repair(level)
    assembly.grow(0)
    layout = assembly.layout(upright)
    progress("Assembling", len(levels) + 1, len(levels) + 1)
    return layout


class Assembly:
    """An assembly in progress, for a kind that looks for more candidates between one growth and the next."""

    def __init__(
        self,
        pile: Pile,
        scorer: Refitting,
        constraints: Constraints,
        members: np.ndarray,
        options: Options,
    ) -> None:
        members = np.setdiff1d(members, list(constraints.aside)).astype(np.int64)
        self.options, self._rng = options, np.random.default_rng(options.seed)
        self.contacts = Contacts(pile, scorer, constraints, members, options.tolerance)
        self.clusters = Clusters(self.contacts)
        self.growth = Growth(self.clusters)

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

    def repair(self, least_log_odds: float) -> None:
        repair(self.growth, least_log_odds, self._rng)

    def layout(self, upright: np.ndarray | None = None) -> Layout:
        for _ in range(POLISHES):
            self.clusters.survey()
            relax(self.clusters, self.clusters.labels)
        lift_conflicts(self.clusters)
        return layout_of(self.growth, self.options, upright)
