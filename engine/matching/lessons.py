"""Lessons for the ELMs: seams that are taken to be true, and strangers to set against them."""

from typing import NamedTuple

import numpy as np

from engine.assembly.columns.clusters import Clusters, Moves
from engine.matching.reading import read
from engine.matching.score import Elms, as_encoded
from engine.matching.views import Views
from engine.model.seams import FLIPPED, joined, seen
from engine.nets.elm import Lessons

FEWEST, MOST = 20, 1500  # true seams
STRANGERS = 16  # false seams for each true one
SHIFTS = -8, -6, -4, -3, -2, -1, 2, 3, 4, 6, 8  # columns by which a cluster is slid, to find look-alikes
THINNEST = 0.03  # plainly false seams are sampled ever more thinly, down to this share


class Course(NamedTuple):
    """For sides, or for ends."""

    against_any: Lessons
    against_look_alikes: Lessons


def lessons_from(
    views: Views, true: np.ndarray, clusters: Clusters, end: bool, rng: np.random.Generator
) -> Course:
    """The `true` seams stand as encoded. Too few of them teach nothing."""
    true, alike = (_on_both_faces(views, seams, end) for seams in (true, _look_alikes(views, clusters, rng)))
    sample = true[rng.permutation(len(true))[: MOST // views.sections * (len(true) >= FEWEST)]]
    alike = alike[rng.permutation(len(alike))[: STRANGERS * len(sample)]]
    return Course(*(_lessons(views, sample, false, rng) for false in (_exchanged(views, sample, rng), alike)))


def taught(elms: Elms, sides: Course, ends: Course) -> Elms:
    """The ELM for look-alikes corrects what the other one has already corrected."""
    learned = list(elms)
    for end, (against_any, alike) in enumerate((sides, ends)):
        learned[end] = elms[end].taught(against_any)
        corrected = alike.log_odds + learned[end].correction(alike.features)
        learned[2 + end] = elms[2 + end].taught(alike._replace(log_odds=corrected))
    return Elms(*learned)


def _on_both_faces(views: Views, seams: np.ndarray, end: bool) -> np.ndarray:
    seams = joined(seams, seen(seams, FLIPPED)) if views.two_sided else seams
    return seams[(seams["end"] == end) & views.encoded[seams["a"]] & views.encoded[seams["b"]]]


def _exchanged(views: Views, true: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Strangers that differ from true seams in nothing but their partners."""
    false = true.repeat(STRANGERS)
    others = rng.permutation(false["b"])
    strange = (others >> 2 != false["b"] >> 2) & (others >> 2 != false["a"] >> 2)
    false["drop"] += views.chops[false["b"]] - views.chops[others]
    false["b"] = others
    return false[strange]


def _look_alikes(views: Views, clusters: Clusters, rng: np.random.Generator) -> np.ndarray:
    """Strangers from the same lines of the same page: each cluster's seams with itself, slid sideways."""
    labels = rng.permutation(np.flatnonzero(clusters.sizes > 2))
    labels = labels[np.cumsum(clusters.sizes[labels]) - clusters.sizes[labels] < MOST]
    labels, shifts = labels.repeat(len(SHIFTS)), np.tile(SHIFTS, len(labels))
    seams = clusters.meeting(Moves(labels, labels, 0 * labels, shifts, 0 * labels)).seams
    seams = seams[~clusters.overlapping(seams) & (seams["a"] != seams["b"])]
    return seen(seams, as_encoded(views, seams))


def _lessons(views: Views, true: np.ndarray, false: np.ndarray, rng: np.random.Generator) -> Lessons:
    log_odds, _, _, features = read(views, joined(true, false))
    is_true = np.arange(len(log_odds)) < len(true)
    share = np.where(is_true, 1, np.exp(log_odds.clip(max=0) / 2).clip(THINNEST))
    kept = (rng.random(len(share)) < share) & features.any(1) & (len(false) > 0)
    before = log_odds[kept] - np.log(max(len(false), 1) / max(len(true), 1))
    return Lessons(features[kept], before, is_true[kept], 1 / share[kept])
