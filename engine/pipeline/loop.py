"""The loop: search by place, grow the clusters, tear out what is weak, and learn from what is left."""

from typing import NamedTuple

import numpy as np

from engine.assembly.columns.better import better_of
from engine.assembly.columns.blockers import unblocked
from engine.assembly.columns.clusters import Clusters
from engine.assembly.columns.cuts import shaken, torn
from engine.assembly.columns.merges import Assembly, grown
from engine.matching.candidates import Candidates
from engine.matching.machine import Machine
from engine.matching.refit import first_guess, refitted
from engine.matching.score import Scorer, untaught
from engine.matching.views import Views
from engine.pipeline.rulings import Ruled, Rulings
from engine.work import Progress

STALLED = 0.1  # nats for each shred: a round that gains less has stalled
MOST_ROUNDS = 16  # of one spell
FIRM = 3.0  # log odds against the whole pile, under which a part is torn out to be placed afresh
SHAKEN = 0.2  # of the contacts, which are torn out as well once a spell has stalled
IN_SCRAPS = 0.22  # the share of the inked shreds' slots that are open, from which a bold spell is tried
MOST_TRIES = 5  # bold spells
WORTH_ANOTHER = 0.3  # nats for each shred, which the last must have gained
CHEAP = 4500  # shreds times spells: so much work is done whatever it gains


class Spell(NamedTuple):
    """A run of rounds."""

    cautions: tuple[float, ...]
    """The log odds that a move needs. The next is taken whenever a round stalls."""
    boldness: float
    """Nats that are added to every seam, so that whatever closes loops is tried."""


FIRST, BOLD, AGAIN = Spell((2, 0), 1), Spell((2, 0, 0), 4), Spell((0, -0.5), 1)


class Progression(NamedTuple):
    """Where the loop has got to."""

    assembly: Assembly
    scorer: Scorer
    candidates: Candidates


class _Rounds:
    """A `Progress` that names the round. Nobody can tell how many there will be."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self.number = progress, 0

    def __call__(self, step: str, done: int, total: int) -> None:
        self._progress(f"{step}, round {self.number}", done, total)


def begun(views: Views, seed: int, progress: Progress) -> Progression:
    scorer = Scorer(views, Machine.unknown(views), untaught(views))
    assembly, candidates = Assembly.of(Clusters.loose(views.pieces), scorer), Candidates(views, seed)
    explored = candidates.explore(assembly, scorer, progress)
    machine = first_guess(scorer, explored) if views.pieces.chopped else scorer.machine
    return Progression(assembly, Scorer(views, machine, scorer.elms), candidates)


def advanced(start: Progression, rulings: Rulings, seed: int, progress: Progress) -> Progression:
    """As far as the loop can take it.

    Where every seam is faint, no first move is likely, and yet the whole page would be. So a pile that is
    left in scraps gets a bold spell. Its result is judged soberly, and kept only where it is the better.
    """
    imposed = rulings.imposed(start.assembly.clusters, Ruled(start.scorer, rulings))
    rounds = _Rounds(progress)
    state = _spell(start._replace(assembly=imposed), FIRST, rulings, seed, rounds)
    inked, gain = start.scorer.views.inked, np.inf
    for done in range(1, 1 + MOST_TRIES * start.scorer.views.pieces.chopped):  # strips close no loops
        in_scraps = state.assembly.open_slots.reshape(-1, 6)[inked].mean() > IN_SCRAPS
        cheap = done * len(inked) <= CHEAP and (in_scraps or done == 1)
        if not (cheap or (in_scraps and gain > WORTH_ANOTHER * len(inked))):
            break
        bold = _spell(state, BOLD, rulings, seed + done, rounds)
        assembly, scorer, candidates = _spell(bold, AGAIN, rulings, seed + done, rounds)
        judge = Ruled(scorer, rulings, AGAIN.boldness)
        earlier = Assembly.of(state.assembly.clusters, judge)
        assembly, gain = better_of(earlier, assembly, judge, judge.prior(earlier.rivals))
        state = Progression(assembly, scorer, candidates)
    return state


def _spell(start: Progression, spell: Spell, rulings: Rulings, seed: int, rounds: _Rounds) -> Progression:
    (clusters, _), scorer, candidates = start
    rng, count, stalls = np.random.default_rng(seed), len(clusters.labels), 0
    judge = Ruled(scorer, rulings, spell.boldness)
    best = Assembly.of(clusters, judge)
    if spell is AGAIN:  # what only boldness held together is no standard to beat
        best = torn(best, judge, FIRM - judge.prior(count))
    for _ in range(MOST_ROUNDS):
        rounds.number += 1
        firm = torn(best, judge, FIRM - judge.prior(count))
        if len(firm.held):
            scorer = refitted(scorer, firm, seed)
            judge = Ruled(scorer, rulings, spell.boldness)
            firm, best = Assembly.of(firm.clusters, judge), Assembly.of(best.clusters, judge)
        if stalls:
            firm = shaken(firm, judge, SHAKEN, rng)
        candidates.search(firm, scorer, rounds, blank=len(firm.held) > 0)
        rounds("Assembling", 0, 1)
        attempt = unblocked(firm, candidates.seams, judge)
        attempt = grown(attempt, candidates.seams, judge, spell.cautions[stalls], rng)
        best, gain = better_of(best, attempt, judge, judge.prior(firm.rivals))
        stalls += gain < STALLED * count
        if stalls == len(spell.cautions):
            break
    return Progression(best, scorer, candidates)
