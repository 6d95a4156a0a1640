"""Second thoughts: undo doubtful merges, grow again, and keep whichever arrangement is worth more."""

from typing import NamedTuple

import numpy as np

from engine.cut.assembly.evidence import worth
from engine.cut.assembly.growth import Growth, grow
from engine.cut.clusters import Clusters
from engine.cut.decided import joined
from engine.cut.lattice import Seam
from engine.cut.seams import Seams
from engine.work import Progress

DOUBTFUL = 7.0  # nats of firmness under which a merge is tried without
MISFIT = -1.0  # nats; the pieces on both sides of a worse seam are placed afresh
EFFORT_PER_NODE = 900  # in proposals weighed: counted, not timed, so that the result never varies
MOST_EFFORT = 900_000


class Trial(NamedTuple):
    growth: Growth
    worth: float
    banned: Seam | None


def repair(growth: Growth, seams: Seams, accepted: np.ndarray, progress: Progress) -> list[Trial]:
    """Every arrangement that was tried, the best first."""
    trials = [Trial(growth, worth(growth.clusters, seams), None)]
    budget, spent = min(EFFORT_PER_NODE * len(seams), MOST_EFFORT), 0

    def attempt(growth: Growth, banned: Seam | None) -> bool:
        nonlocal spent
        spent += growth.effort
        trial = Trial(growth, worth(growth.clusters, seams), banned)
        better = trial.worth > trials[0].worth + 1e-3
        trials.insert(0 if better else len(trials), trial)
        return better

    def report(step: str, done: int, total: int) -> None:
        progress("Repairing", min(spent, budget), budget)

    changed = True
    while spent < budget:
        best = trials[0].growth
        if changed and (lifted := _without_misfits(best.clusters, seams, accepted)):
            refilled = grow(lifted, seams, best.closings, progress=report)
            spent += refilled.effort
            changed = attempt(grow(joined(seams, refilled.clusters.seams), seams, refilled.closings), None)
            continue
        seam = _most_doubtful(best, seams, {trial.banned for trial in trials})
        if seam is None:
            break
        firm = joined(seams, best.clusters.seams[best.closing()["firmness"] >= DOUBTFUL])
        changed = attempt(grow(firm, seams, best.closings, {seam, seams.twin(seam) or seam}, report), seam)
    return trials


def _without_misfits(clusters: Clusters, seams: Seams, accepted: np.ndarray) -> Clusters | None:
    """Lifts out both pieces of every bad seam, and leaves the rest of the page as a frame round the holes."""
    lifted = np.setdiff1d(clusters.seams[seams.of(clusters.seams) < MISFIT, 1:], accepted[:, 1:])
    labels = clusters.labels.copy()
    labels[lifted] = len(clusters) + np.arange(len(lifted))
    return Clusters(clusters.steps, labels, clusters.cells) if len(lifted) else None


def _most_doubtful(growth: Growth, seams: Seams, tried: set[Seam | None]) -> Seam | None:
    """The strongest seam of the least likely merge that has not been tried without."""
    made, closing = growth.clusters.seams, growth.closing()
    order = np.lexsort((-seams.of(made), closing["odds"]))
    for index in order[np.unique(closing["odds"][order], return_index=True)[1]].tolist():
        step, a, b = made[index].tolist()
        if closing["firmness"][index] < DOUBTFUL and not tried & {
            (step, a, b),
            seams.twin((step, a, b)) or (step, a, b),
        }:
            return step, a, b
    return None
