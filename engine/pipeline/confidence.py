"""The grounds on which the one model of confidence rates the loop's seams (see `engine.nets.confidence`)."""

import numpy as np
from scipy.special import logit

from engine.assembly.columns.cuts import weakest_cuts
from engine.assembly.columns.merges import Assembly, Contest
from engine.matching.score import Scorer
from engine.model.seams import joined
from engine.nets.confidence import Grounds
from engine.pipeline.rivals import CLOSE

FAMILIAR = 10.0  # nats: that the usual cut is firmer than this does a weak one no good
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
        lead = np.where(suspect | (lead < evidence - RIVALLED), lead, np.inf)
    return _grounds(assembly, assembly.held, evidence, lead, contacts, scorer)


def grounds_of_moves(assembly: Assembly, possible: Contest, scorer: Scorer) -> Grounds:
    """For the seams that the moves would make. The contest has weighed their rivals already."""
    evidence, contacts = possible.evidence[possible.move], np.bincount(possible.move)[possible.move]
    return _grounds(assembly, possible.seams, evidence, unrivalled(evidence, scorer), contacts, scorer)


def unrivalled(evidence: np.ndarray, scorer: Scorer) -> np.ndarray:
    """The leads that cuts with this evidence would have, if no other paper fitted there."""
    return np.full(len(evidence), np.inf) if scorer.views.pieces.chopped else evidence


def chances_of(grounds: Grounds, scorer: Scorer) -> np.ndarray:
    return grounds.chances("shreds" if scorer.views.pieces.chopped else "strips")


def _grounds(
    assembly: Assembly,
    seams: np.ndarray,
    evidence: np.ndarray,
    lead: np.ndarray,
    contacts: np.ndarray,
    scorer: Scorer,
) -> Grounds:
    views, held = scorer.views, assembly.held
    # A shred's seam says little by itself, and a strip's says all that there is.
    strengths = weakest_cuts(assembly).evidence if views.pieces.chopped else held["score"] - held["shared"]
    usual = float(np.median(strengths)) if len(held) else 0.0
    usual = min(usual, FAMILIAR) if views.pieces.chopped else usual
    particular = seams["end"]
    if not views.pieces.chopped:  # a join's rival is also a gap in its place, and a gap's is a join
        lost = scorer.lost_between(seams)
        particular, lead = lost > 0.5, np.minimum(lead, np.abs(logit(lost)))
    blank = views.blank[seams["a"]] | views.blank[seams["b"]]
    own, prior = seams["score"] - seams["shared"], scorer.prior(len(views.pieces))
    return Grounds(evidence, prior, lead, contacts, own, blank, usual, (particular,))
