"""The loop: search by place, grow the clusters, tear out what is weak, and learn from what is left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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

CAUTIONS = 3.0, 2.0, 1.0, 0.0, 0.0, -1.0, 0.0, -1.0, 0.0  # by round: the log odds that a move needs
CAUTIONS_ON_RETURN = 2.0, 0.0, 0.0  # likewise, when the loop goes on after the operator's decisions
FIRM = 3.0  # log odds against the whole pile, under which a part is torn out to be placed afresh
TRACE = None
TRIES = 1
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
    rng = np.random.default_rng(seed)
    for done, caution in enumerate(cautions):
        progress("Assembling", done, len(cautions))
        judge = Ruled(scorer, rulings)
        candidates.search(assembly, scorer, progress, blank=done > 0)
        for _ in range(TRIES if caution < 0 else 1):
            assembly = grown(assembly, candidates.seams, judge, caution, rng if caution < 0 else None)
            assembly = torn(assembly, judge, FIRM + TEARING * rng.random() - scorer.prior(len(scorer.views.pieces)))
        scorer = refitted(scorer, assembly, seed)
        assembly = Assembly.of(assembly.clusters, Ruled(scorer, rulings))
        if TRACE:
            TRACE("torn", assembly, scorer, candidates)
    return Progression(assembly, scorer, candidates)
