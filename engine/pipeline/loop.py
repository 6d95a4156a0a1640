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

CAUTIONS = 3.0, 1.0, -1.0, -2.0, -2.0, -2.0, -2.0  # by round: the log odds that a move needs
CAUTIONS_ON_RETURN = 2.0, 0.0, 0.0  # likewise, when the loop goes on after the operator's decisions
FIRM = 3.0  # log odds against the whole pile, under which a part is torn out to be placed afresh
TRACE = None
TRIES = 1
UNBLOCK = 1
TEARING = 0


class Progression(NamedTuple):
    """Where the loop has got to."""

    assembly: Assembly
    scorer: Scorer
    candidates: Candidates


def begun(views: Views, seed: int, progress: Progress) -> Progression:
    scorer = Scorer(views, Machine.unknown(views), untaught(seed))
    assembly, candidates = Assembly.of(Clusters.loose(views.pieces), scorer), Candidates(views, seed)
    explored = candidates.explore(assembly, scorer, progress)
    return Progression(assembly, Scorer(views, first_guess(scorer, explored), scorer.elms), candidates)


def advanced(
    start: Progression,
    cautions: Sequence[float],
    rulings: Rulings,
    seed: int,
    progress: Progress,
) -> Progression:
    """After a round for each of the `cautions`."""
    assembly, scorer, candidates = start
    assembly = rulings.imposed(assembly.clusters, Ruled(scorer, rulings))
    rng, whole_pile = np.random.default_rng(seed), len(scorer.views.pieces)
    best = assembly
    for done, caution in enumerate(cautions):
        progress("Assembling", done, len(cautions))
        judge = Ruled(scorer, rulings)
        candidates.search(assembly, scorer, progress, blank=done > 0)
        for _ in range(TRIES if caution < 0 else 1):
            attempt = grown(assembly, candidates.seams, judge, caution, rng if caution < 0 else None)
            if UNBLOCK and caution < 0:
                attempt = grown(unblocked(attempt, candidates.seams, judge), candidates.seams, judge, caution)
            best, gain = better_of(best, attempt, judge, scorer.prior(assembly.rivals))
            if TRACE:
                print(done, round(gain), np.count_nonzero(attempt.clusters.sizes), len(best.held))
            assembly = torn(best, judge, FIRM + TEARING * rng.random() - scorer.prior(whole_pile))
        scorer = refitted(scorer, assembly, seed)
        assembly, best = (Assembly.of(each.clusters, Ruled(scorer, rulings)) for each in (assembly, best))
    return Progression(best, scorer, candidates)
