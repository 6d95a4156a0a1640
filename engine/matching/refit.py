"""Learning this case from its own layout: the machine's staggers, and the ELM's corrections."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import Assembly
from engine.matching.lessons import STRANGERS, lessons_from, taught
from engine.matching.machine import Machine
from engine.matching.reading import read
from engine.matching.score import Scorer, as_encoded, untaught
from engine.model.seams import joined, seen
from engine.nets.elm import Lessons

GUESSES = 8  # rounds of expectation and maximisation for the stagger
DECISIVE = 4  # a vote is its chance to this power: look-alikes a line or two out would blur the stagger
VOUCHED = 2.0  # log odds that a join needs from its neighbours alone to be a lesson, so that weak ones count
FEWEST_SEAMS = 20  # from which the machine is fitted afresh
DECISION_WEIGHT = 10.0  # an operator's word, against one lesson from the layout


def first_guess(scorer: Scorer, candidates: np.ndarray) -> Machine:
    """From sides that were searched for at every stagger. Each slot's candidates share one vote."""
    views, machine, candidates = scorer.views, scorer.machine, candidates[~candidates["end"]]
    seams = seen(candidates, as_encoded(views, candidates))
    evidence, slots = seams["score"] - machine.log_odds(views, seams), views.pieces.slots_of(candidates)[0]
    for _ in range(GUESSES):
        odds = np.exp(
            (evidence + machine.log_odds(views, seams) + machine.prior(len(views.pieces))).clip(max=60)
        )
        machine = machine.refitted(views, seams, (odds / (1 + np.bincount(slots, odds)[slots])) ** DECISIVE)
    return machine


def refitted(scorer: Scorer, assembly: Assembly, seed: int) -> Scorer:
    views = scorer.views
    log_odds = weakest_cuts(assembly).evidence + scorer.prior(len(views.pieces))
    # A held seam's drop is where it fits best, and the gap between two ends is where the sides put them.
    lying, y = joined(assembly.held), assembly.clusters.y
    lying["drop"] = np.where(lying["end"], y[lying["b"] >> 2] - y[lying["a"] >> 2], lying["drop"])
    lying = seen(lying, as_encoded(views, lying))
    machine = scorer.machine
    if (log_odds > 0).sum() >= FEWEST_SEAMS:
        machine = machine.refitted(views, lying, expit(log_odds))
        machine = machine.with_losses(scorer.lost_between(lying), expit(log_odds))
    vouched, rng = lying[log_odds - assembly.held["score"] > VOUCHED], np.random.default_rng(seed)
    lessons = [lessons_from(views, vouched, assembly.clusters, end, rng) for end in (False, True)]
    return Scorer(views, machine, taught(untaught(views), *lessons))


def after_decisions(scorer: Scorer, seams: np.ndarray, accepted: np.ndarray) -> Scorer:
    """With the operator's answers as further lessons."""
    seams, elms = seen(seams, as_encoded(scorer.views, seams)), []
    for end, elm in enumerate(scorer.elms[:2]):
        own = seams["end"] == end
        log_odds, _, _, features = read(scorer.views, seams[own])
        weights = DECISION_WEIGHT * np.any(features, axis=1)
        elms.append(elm.taught(Lessons(features, log_odds - np.log(STRANGERS), accepted[own], weights)))
    return replace(scorer, elms=scorer.elms._replace(sides=elms[0], ends=elms[1]), _known={})
