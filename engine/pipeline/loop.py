"""The loop: search by place, grow the clusters, tear out what is weak, and learn from what is left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.better import better_of
from engine.assembly.columns.blockers import unblocked
from engine.assembly.columns.clusters import Clusters
from engine.assembly.columns.cuts import torn
from engine.assembly.columns.merges import Assembly, grown
from engine.matching.candidates import Candidates
from engine.matching.machine import Machine
from engine.matching.refit import first_guess, refitted
from engine.matching.score import Scorer, untaught
from engine.matching.views import Views
from engine.pipeline.rulings import Ruled, Rulings
from engine.work import Progress

CAUTIONS = 2.0, 0.0, -2.0, -2.0  # log odds that a move needs. The loop takes the next whenever it stalls
STALLED = 0.15  # nats for each shred: a round that gains less has stalled
MOST_ROUNDS = 24
FIRM = 3.0  # log odds against the whole pile, under which a part is torn out to be placed afresh
TRACE = None


class Progression(NamedTuple):
    """Where the loop has got to."""

    assembly: Assembly
    scorer: Scorer
    candidates: Candidates


def begun(views: Views, seed: int, progress: Progress) -> Progression:
    scorer = Scorer(views, Machine.unknown(views), untaught())
    assembly, candidates = Assembly.of(Clusters.loose(views.pieces), scorer), Candidates(views, seed)
    explored = candidates.explore(assembly, scorer, progress)
    return Progression(assembly, Scorer(views, first_guess(scorer, explored), scorer.elms), candidates)


def advanced(
    start: Progression, cautions: Sequence[float], rulings: Rulings, seed: int, progress: Progress
) -> Progression:
    """After as many rounds as it takes to stall at each of the `cautions`."""
    _, scorer, candidates = start
    rng, count, stalls = np.random.default_rng(seed), len(scorer.views.pieces), 0
    best = rulings.imposed(start.assembly.clusters, Ruled(scorer, rulings))
    for done in range(MOST_ROUNDS):
        judge = Ruled(scorer, rulings)
        firm = torn(best, judge, FIRM - judge.prior(count))
        if done:
            scorer = refitted(scorer, firm, seed)
            judge = Ruled(scorer, rulings)
            firm, best = Assembly.of(firm.clusters, judge), Assembly.of(best.clusters, judge)
        candidates.search(firm, scorer, _told(progress, stalls, len(cautions)), blank=done > 0)
        attempt = unblocked(firm, candidates.seams, judge)
        attempt = grown(attempt, candidates.seams, judge, cautions[stalls], rng)
        best, gain = better_of(best, attempt, judge, judge.prior(firm.rivals))
        if TRACE:
            TRACE(done, cautions[stalls], gain, attempt, best, firm, candidates, scorer)
        stalls += gain < STALLED * count
        if stalls == len(cautions):
            break
    return Progression(best, scorer, candidates)


def _told(progress: Progress, stalls: int, most: int) -> Progress:
    """For a search: it reports the loop's own progress, and so can be stopped."""
    return lambda step, done, total: progress("Assembling", stalls, most)
