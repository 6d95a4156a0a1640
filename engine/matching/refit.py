"""Learning this case from its own layout: the machine's staggers, and the ELM's corrections."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import Assembly
from engine.matching.machine import Machine
from engine.matching.score import Scorer, as_encoded, read, untaught
from engine.matching.views import Views
from engine.model.seams import FLIPPED, joined, seen, slots_of
from engine.nets.elm import Elm, Lessons

GUESSES = 8  # rounds of expectation and maximisation for the stagger
VOUCHED = 2.0  # log odds that a join needs from its neighbours alone to be a lesson, so that weak ones count
FEWEST_LESSONS, MOST_LESSONS = 20, 3000
STRANGERS = 30  # false seams for each true one
PLAINLY_FALSE = 0.0  # log odds; strangers that score less are sampled, ever more thinly
DECISION_WEIGHT = 10.0  # an operator's word, against one lesson from the layout


def first_guess(scorer: Scorer, candidates: np.ndarray) -> Machine:
    """From seams that were searched for at every stagger. Each slot's candidates share one vote."""
    views, machine = scorer.views, scorer.machine
    seams = seen(candidates, as_encoded(views, candidates))
    evidence, slots = seams["score"] - machine.log_odds(views, seams), slots_of(candidates)[0]
    for _ in range(GUESSES):
        odds = np.exp(
            (evidence + machine.log_odds(views, seams) + machine.prior(len(views.pieces))).clip(max=60)
        )
        machine = machine.refitted(views, seams, odds / (1 + np.bincount(slots, odds)[slots]))
    return machine


def refitted(scorer: Scorer, assembly: Assembly, seed: int) -> Scorer:
    views = scorer.views
    log_odds = weakest_cuts(assembly).evidence + scorer.prior(len(views.pieces))
    # A held seam's drop is where it fits best, and the gap between two ends is where the sides put them.
    lying = assembly.clusters.contacts()
    lying["drop"] = np.where(lying["end"], lying["drop"], assembly.held["drop"])
    lying = seen(lying, as_encoded(views, lying))
    machine = scorer.machine
    if (log_odds > 0).sum() >= FEWEST_LESSONS:
        machine = machine.refitted(views, lying, expit(log_odds))
    vouched, rng = lying[log_odds - assembly.held["score"] > VOUCHED], np.random.default_rng(seed)
    if views.two_sided:
        vouched = joined(vouched, seen(vouched, FLIPPED))
    sides, ends = (
        _taught(elm, views, vouched[vouched["end"] == end], rng) for end, elm in enumerate(untaught(seed))
    )
    return Scorer(views, machine, (sides, ends))


def after_decisions(scorer: Scorer, seams: np.ndarray, accepted: np.ndarray) -> Scorer:
    """With the operator's answers as further lessons."""
    seams, elms = seen(seams, as_encoded(scorer.views, seams)), []
    for end, elm in enumerate(scorer.elms):
        own = seams["end"] == end
        log_odds, _, features = read(scorer.views, seams[own])
        weights = DECISION_WEIGHT * np.any(features, axis=1)
        elms.append(elm.taught(Lessons(features, log_odds - np.log(STRANGERS), accepted[own], weights)))
    return replace(scorer, elms=(elms[0], elms[1]), _known={})


def _taught(elm: Elm, views: Views, true: np.ndarray, rng: np.random.Generator) -> Elm:
    """Strangers are made by exchanging the partners of true seams, so that they differ in nothing else."""
    true = true[views.encoded[true["a"]] & views.encoded[true["b"]]]
    if len(true) < FEWEST_LESSONS:
        return elm
    chosen = true[rng.permutation(len(true))[:MOST_LESSONS]]
    false = chosen.repeat(STRANGERS)
    others = true["b"][rng.integers(len(true), size=len(false))]
    false["drop"] += views.chops[false["b"]] - views.chops[others]
    strange = (others >> 2 != false["b"] >> 2) & (others >> 2 != false["a"] >> 2)
    false["b"] = others
    log_odds, _, features = read(views, joined(chosen, false[strange]))
    is_true = np.arange(len(log_odds)) < len(chosen)
    share = np.where(is_true, 1, np.exp((log_odds - PLAINLY_FALSE).clip(max=0) / 2).clip(0.03))
    kept = (rng.random(len(share)) < share) & features.any(1)
    return elm.taught(
        Lessons(features[kept], log_odds[kept] - np.log(STRANGERS), is_true[kept], 1 / share[kept])
    )
