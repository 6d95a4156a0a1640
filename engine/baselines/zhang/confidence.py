"""The paper ranks seams by their error and rates none. Here errors are read as log odds, for the review."""

import numpy as np

from engine.baselines.zhang.rows import candidates
from engine.grid.clusters import Clusters
from engine.grid.confidence import LEAST_LINK
from engine.grid.contacts import LatticeScorer
from engine.grid.cuts import weakest_cuts
from engine.grid.margins import INKED_EDGE
from engine.grid.scores import softened
from engine.grid.seams import Seams
from engine.model import Side
from engine.nets.confidence import UNRIVALLED, Grounds

ERROR_NATS = 4.0  # for each unit of squared error below the next figure
EVEN_ERROR = 1.0  # half the error of unrelated edges, which counts as no evidence either way
CLEAR_LEAD = 0.2  # of error, beyond which a lead says little more
CLEAR_NATS = 10.0  # that such a lead is worth
ROW_STAKE = 10  # rows cannot be ordered until they are right, so their own joins are asked about first
LINKS = 2  # offered for each open edge


class ErrorScorer(LatticeScorer):
    def log_odds(self, seams: np.ndarray) -> np.ndarray:
        blank = self.scores.borders_of(seams).min(0) > INKED_EDGE
        return _nats(softened(self.scores.ratios[tuple(seams.T)])) * ~blank


def rated(clusters: Clusters, seams: Seams) -> tuple[np.ndarray, np.ndarray]:
    """`JOINS`: those that were made, and the links."""
    table, grounds = grounds_of(clusters, seams)
    joins = seams.joins(table, grounds.chances("zhang"), np.where(table[:, 0] == Side.BELOW, 1, ROW_STAKE))
    made = clusters.holds(table)
    return joins[made], joins[~made & (joins["confidence"] >= LEAST_LINK)]


def grounds_of(clusters: Clusters, seams: Seams) -> tuple[np.ndarray, Grounds]:
    """For the seams that were made, and then for the best of those between open edges."""
    made = clusters.seams
    table = np.vstack([made, *(candidates(clusters, seams, side, LINKS) for side in range(len(seams.steps)))])
    blank, down, unmade = seams.blank(table), table[:, 0] == Side.BELOW, ~clusters.holds(table)
    own, clear = _nats(seams.of(table)) * ~blank, np.tanh(seams.leads(table) / CLEAR_LEAD)
    evidence, contacts, lead = own.copy(), np.ones(len(table)), np.full(len(table), UNRIVALLED)
    evidence[~unmade], contacts[~unmade] = weakest_cuts(clusters, own[~unmade])
    lead[~unmade] = weakest_cuts(clusters, CLEAR_NATS * clear[~unmade].clip(0))[0]
    usual = float(np.median(own[~unmade])) if len(made) else 0.0
    particular = clear, np.arcsinh(lead / CLEAR_NATS) * ~unmade, down, down & blank, unmade
    return table, Grounds(evidence, -np.log(len(seams)), lead, contacts, own, blank, usual, particular)


def _nats(scores: np.ndarray) -> np.ndarray:
    return ERROR_NATS * (scores + EVEN_ERROR)
