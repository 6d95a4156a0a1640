"""The pure tasks of solving. Each is given all that it needs, and gives bytes for the shelf."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.kinds import divider_for, solver_for
from engine.model import UNPLACED, Constraints, Fragment, Layout, Pile, Settings
from engine.model.packing import Packed, pack_arrays, unpack, unpack_arrays
from engine.model.tables import NO_JOINS
from engine.parts.division import within
from engine.parts.part import UNSCORED, is_scored, pack_evidence, unpack_evidence
from engine.parts.style import first_metric, styles_of
from engine.work import Progress, silent


class Gauging(NamedTuple):
    """Learn from a sample how to sketch a batch."""

    sample: Sequence[Packed]
    settings: Settings

    def __call__(self, progress: Progress = silent) -> bytes:
        sample = list(map(unpack, self.sample))
        own = divider_for(self.settings).gauge(sample, self.settings)
        return pack_arrays(
            {f"kind/{name}": array for name, array in own.items()}
            | {f"metric/{name}": array for name, array in first_metric(sample)._asdict().items()}
        )


class Sketching(NamedTuple):
    fragments: Sequence[Packed]
    gauge: bytes
    settings: Settings

    def __call__(self, progress: Progress = silent) -> bytes:
        fragments, gauge = list(map(unpack, self.fragments)), within("kind/", unpack_arrays(self.gauge))
        rows = divider_for(self.settings).sketch(fragments, gauge)
        return pack_arrays({"rows": rows, "styles": styles_of(fragments)})


class Scoring(NamedTuple):
    fragments: Sequence[Fragment]
    pile: Pile
    settings: Settings
    all_there_is: bool
    """If so, the solver is asked even when there is nothing to match, so that it can say why."""

    def __call__(self, progress: Progress = silent) -> bytes:
        if not self.all_there_is and (~self.pile.blank).sum() < 2:
            return pack_evidence(UNSCORED)
        solver = solver_for(self.settings)
        fragments = self.fragments if solver.SHARES_OUT else self.fragments[:]
        return pack_evidence(solver.propose(fragments, self.pile, self.settings, progress))


class Assembling(NamedTuple):
    evidence: bytes
    pile: Pile
    settings: Settings
    constraints: Constraints
    wanted: np.ndarray

    def __call__(self, progress: Progress = silent) -> bytes:
        evidence, count = unpack_evidence(self.evidence), len(self.pile)
        layout = Layout(np.full(count, UNPLACED), np.zeros((count, 3)), NO_JOINS, NO_JOINS)
        if is_scored(evidence):
            solver = solver_for(self.settings)
            layout = solver.assemble(
                self.pile, evidence, self.settings, self.constraints, self.wanted, progress
            )
        return pack_arrays(vars(layout))


Task = Gauging | Sketching | Scoring | Assembling


def done(task: Task) -> bytes:
    return task()
