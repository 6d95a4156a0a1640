"""Learning this case from its own layout: the machine's staggers, and the ELM's corrections."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from engine.assembly.columns.clusters import Clusters, Moves
from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import Assembly
from engine.matching.machine import Machine
from engine.matching.score import SHARED, Elms, Scorer, as_encoded, read, untaught
from engine.matching.views import Views
from engine.model.seams import FLIPPED, joined, seen, slots_of
from engine.nets.elm import Elm, Lessons

GUESSES = 8  # rounds of expectation and maximisation for the stagger
VOUCHED = 2.0  # log odds that a join needs from its neighbours alone to be a lesson, so that weak ones count
FEWEST_LESSONS, MOST_LESSONS = 20, 2000
STRANGERS = 16  # false seams for each true one
SHIFTS = -8, -6, -4, -3, -2, -1, 2, 3, 4, 6, 8  # columns by which a cluster is slid, to find look-alikes
PLAINLY_FALSE = 0.0  # log odds; strangers that score less are sampled, ever more thinly
DECISION_WEIGHT = 10.0  # an operator's word, against one lesson from the layout


def first_guess(scorer: Scorer, candidates: np.ndarray) -> Machine:
    """From sides that were searched for at every stagger. Each slot's candidates share one vote."""
    views, machine, candidates = scorer.views, scorer.machine, candidates[~candidates["end"]]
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
    alike, elms = _look_alikes(views, assembly.clusters, rng), list(untaught(seed))
    for end in 0, 1:
        true = _on_both_faces(views, vouched[vouched["end"] == end])
        if len(true) < FEWEST_LESSONS:
            continue
        sample = true[rng.permutation(len(true))[:MOST_LESSONS]]
        elms[end] = elms[end].taught(_lessons(views, sample, _exchanged(views, sample, true, rng), rng))
        false = _on_both_faces(views, alike[alike["end"] == end])
        lessons = _lessons(views, sample, false[rng.permutation(len(false))[: STRANGERS * len(sample)]], rng)
        gained = elms[end].correction(lessons.features) - SHARED * lessons.features[:, -1].clip(0) * 2
        elms[2 + end] = elms[2 + end].taught(lessons._replace(log_odds=lessons.log_odds + gained))
    return Scorer(views, machine, Elms(*elms))


def after_decisions(scorer: Scorer, seams: np.ndarray, accepted: np.ndarray) -> Scorer:
    """With the operator's answers as further lessons."""
    seams, elms = seen(seams, as_encoded(scorer.views, seams)), []
    for end, elm in enumerate(scorer.elms[:2]):
        own = seams["end"] == end
        log_odds, *_, features = read(scorer.views, seams[own])
        weights = DECISION_WEIGHT * np.any(features, axis=1)
        elms.append(elm.taught(Lessons(features, log_odds - np.log(STRANGERS), accepted[own], weights)))
    return replace(scorer, elms=scorer.elms._replace(sides=elms[0], ends=elms[1]), _known={})


def _on_both_faces(views: Views, seams: np.ndarray) -> np.ndarray:
    seams = joined(seams, seen(seams, FLIPPED)) if views.two_sided else seams
    return seams[views.encoded[seams["a"]] & views.encoded[seams["b"]]]


def _exchanged(views: Views, sample: np.ndarray, true: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Strangers that differ from true seams in nothing but their partners."""
    false = sample.repeat(STRANGERS)
    others = true["b"][rng.integers(len(true), size=len(false))]
    strange = (others >> 2 != false["b"] >> 2) & (others >> 2 != false["a"] >> 2)
    false["drop"] += views.chops[false["b"]] - views.chops[others]
    false["b"] = others
    return false[strange]


def _look_alikes(views: Views, clusters: Clusters, rng: np.random.Generator) -> np.ndarray:
    """Strangers from the same lines of the same page: the seams of each cluster with itself, slid sideways."""
    labels = rng.permutation(np.flatnonzero(clusters.sizes > 2))
    labels = labels[np.cumsum(clusters.sizes[labels]) - clusters.sizes[labels] < MOST_LESSONS]
    labels, shifts = labels.repeat(len(SHIFTS)), np.tile(SHIFTS, len(labels))
    seams = clusters.meeting(Moves(labels, labels, 0 * labels, shifts, 0 * labels)).seams
    seams = seams[~clusters.overlapping(seams) & (seams["a"] != seams["b"])]
    return seen(seams, as_encoded(views, seams))


def _lessons(views: Views, true: np.ndarray, false: np.ndarray, rng: np.random.Generator) -> Lessons:
    log_odds, *_, features = read(views, joined(true, false))
    is_true = np.arange(len(log_odds)) < len(true)
    share = np.where(is_true, 1, np.exp((log_odds - PLAINLY_FALSE).clip(max=0) / 2).clip(0.03))
    kept = (rng.random(len(share)) < share) & features.any(1) & (len(false) > 0)
    before = log_odds[kept] - np.log(max(len(false), 1) / len(true))
    return Lessons(features[kept], before, is_true[kept], 1 / share[kept])
