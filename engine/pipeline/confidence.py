"""The grounds on which the one model of confidence rates the loop's seams (see `engine.nets.confidence`)."""

import numpy as np
from scipy.special import expit, logit

from engine.assembly.columns.cuts import Cuts, weakest_cuts
from engine.assembly.columns.merges import Assembly, Contest
from engine.matching.score import Scorer
from engine.model.seams import joined
from engine.nets.confidence import Grounds
from engine.pipeline.rivals import CLOSE

FAMILIAR = 10.0  # nats: that the usual cut is firmer than this does a weak one no good
# The most log odds that good surroundings can lend a cut, beyond its own lead over the pile. The model is
# fitted on small piles, where the last piece that is left is usually right. In a bag it is often a stranger.
VOUCHED = 2.0
# Sizes of pile, and the share of that lead which counts there: the pages of one bag have margins alike.
PILE_SIZES, TRUSTED = (600, 1800), (1, 0.4)
ORDINARY = -4, 8  # nats: a seam beyond these says no more of the rest of its cluster
FEW_SEAMS = 3  # of no evidence, which are counted in, since a small cluster can fit well by luck
RIVALLED = 1.0  # nats by which a lead falls short of the evidence, where a rival bears on it


def grounds_of_joins(assembly: Assembly, leads: np.ndarray, scorer: Scorer) -> Grounds:
    """`leads` are those of the seams alone. A seam is as firm as the cut through it that leads least."""
    evidence, contacts = weakest_cuts(assembly)
    lead = np.minimum(leads, evidence)
    if assembly.clusters.pieces.chopped:
        leading = joined(assembly.held)
        leading["score"], leading["shared"] = leads, 0
        lead = weakest_cuts(assembly._replace(held=leading)).evidence
        # The search misses some rivals, so a piece that has one at any seam is suspected at all of them.
        ends = np.array([leading["a"], leading["b"]]) >> 2
        suspect = np.isin(ends, ends[:, leads < np.minimum(assembly.held["score"], CLOSE) - RIVALLED]).any(0)
        # A rival that seems to fit better is right only half the time, since the loop has passed it over.
        lead = np.where(suspect | (lead < evidence - RIVALLED), lead.clip(0), np.inf)
    return _grounds(assembly, assembly.held, np.zeros((2, len(lead))), Cuts(evidence, contacts), lead, scorer)


def grounds_of_moves(assembly: Assembly, possible: Contest, scorer: Scorer) -> Grounds:
    """For the seams that the moves would make. The contest has weighed their rivals already."""
    seams, move = possible.seams, possible.move
    cuts = Cuts(possible.evidence[move], np.bincount(move)[move])
    ends = move.astype(np.int64) * len(scorer.views.pieces) + (np.array([seams["a"], seams["b"]]) >> 2)
    _, end, counts = np.unique(ends, return_inverse=True, return_counts=True)
    return _grounds(assembly, seams, counts[end], cuts, unrivalled(cuts.evidence, scorer), scorer)


def unrivalled(evidence: np.ndarray, scorer: Scorer) -> np.ndarray:
    """The leads that cuts with this evidence would have, if no other paper fitted there."""
    return np.full(len(evidence), np.inf) if scorer.views.pieces.chopped else evidence


def chances_of(grounds: Grounds, scorer: Scorer) -> np.ndarray:
    if not scorer.views.pieces.chopped:
        return grounds.chances("strips")
    over_the_pile = (grounds.evidence + grounds.prior).clip(0)
    most = VOUCHED + np.interp(len(scorer.views.pieces), PILE_SIZES, TRUSTED) * over_the_pile
    return np.minimum(grounds.chances("shreds"), expit(most))


def _grounds(
    assembly: Assembly, seams: np.ndarray, gained: np.ndarray, cuts: Cuts, lead: np.ndarray, scorer: Scorer
) -> Grounds:
    """`gained` (2, k) counts the neighbours that each seam's pieces would get, beyond those they have."""
    views, held = scorer.views, assembly.held
    particular: tuple[np.ndarray, ...]
    if views.pieces.chopped:  # a shred's seam says little by itself, and a strip's says all that there is
        usual = min(_median(weakest_cuts(assembly).evidence), FAMILIAR)
        particular = seams["end"], *_surroundings(assembly, seams, gained, views.inked)
    else:
        usual, lost = _median(held["score"] - held["shared"]), scorer.lost_between(seams)
        # A join's rival is also a gap in its place, and a gap's is a join.
        particular, lead = (lost > 0.5,), np.minimum(lead, np.abs(logit(lost)))
    blank = views.blank[seams["a"]] | views.blank[seams["b"]]
    own, prior = seams["score"] - seams["shared"], scorer.prior(len(views.pieces))
    return Grounds(cuts.evidence, prior, lead, cuts.contacts, own, blank, usual, particular)


def _surroundings(
    assembly: Assembly, seams: np.ndarray, gained: np.ndarray, inked: np.ndarray
) -> tuple[np.ndarray, ...]:
    """How closely the whole pile packs; how hemmed in the seam's pieces are; how well their cluster fits.

    Strangers can be forced into a few loops, but they leave holes, and their other seams fit badly.
    Each sign is scaled to about unit size.
    """
    (clusters, held), ends = assembly, np.array([seams["a"], seams["b"]]) >> 2
    filled = 1 - assembly.open_slots.reshape(-1, 6).mean(1)
    packing = np.full(len(seams), filled[inked].mean())
    hemmed_in = (filled[ends] + gained / 6).min(0).clip(max=1)
    sides = held[~held["end"]]
    labels, own = clusters.labels[sides["a"] >> 2], (sides["score"] - sides["shared"]).clip(*ORDINARY)
    fits = np.bincount(labels, own, len(filled)) / (np.bincount(labels, None, len(filled)) + FEW_SEAMS)
    return 4 * packing - 3, 2 * hemmed_in - 1, fits[clusters.labels[ends]].max(0) / 2 - 1


def _median(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else 0.0
