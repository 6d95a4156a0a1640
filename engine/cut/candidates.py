"""The ranked candidates that the operator sees for each edge."""

import numpy as np

from engine.cut.decided import Decided, taking_part
from engine.cut.pages import RatedSeams
from engine.cut.ranking import best_of_pairs, seam_table
from engine.cut.scores import PileScores
from engine.cut.seams import Seams
from engine.cut.strips.solver import listed_pairs
from engine.model import Constraints, Pile, Side
from engine.work import Progress

PER_EDGE = 12  # nine are shown, and some will be ruled out by decisions
NO_PARTNER = 0.1  # the share of edges at a border, or beside a missing or blank piece
SUREST = 0.99  # for a seam that is weighed without the rest of its page


def candidate_sets(pile: Pile, scores: PileScores, progress: Progress) -> np.ndarray:
    """`JOINS`, whose confidence weighs each seam alone against the others on its two edges."""
    fragments = taking_part(pile, Constraints(), np.arange(len(pile)), blanks=scores.lattice.turning)
    scores = scores.among(fragments)
    lattice, everyone = scores.lattice, np.arange(scores.lattice.nodes)
    if lattice.turning:
        pairs = best_of_pairs(listed_pairs(scores), PER_EDGE)
        once = pairs["a"] % lattice.fragments < pairs["b"] % lattice.fragments  # the rest are these, turned
        return _rated(Side.RIGHT, pairs, lattice.nodes).where(once).joins(scores, fragments)
    seams = Seams(scores, Decided.of(Constraints(), lattice, fragments))
    best = {side: seams.best(side, everyone, everyone, PER_EDGE, progress) for side in lattice.sides}
    return np.concatenate([_rated(side, best[side], lattice.nodes).joins(scores, fragments) for side in best])


def _rated(side: Side, pairs: np.ndarray, nodes: int) -> RatedSeams:
    a, b, odds = pairs["a"], pairs["b"], np.exp(pairs["score"].astype(float))
    rivals = np.bincount(a, odds)[a] + np.bincount(b, odds)[b] - odds
    confidence = np.minimum(odds / (rivals + NO_PARTNER * nodes), SUREST)
    return RatedSeams(seam_table(side, pairs), pairs["score"], confidence, np.ones(len(pairs)))
