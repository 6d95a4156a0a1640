"""The ranked candidates that the operator sees for each edge."""

from typing import NamedTuple

import numpy as np

from engine.cut.decided import Decided, taking_part
from engine.cut.pages import RatedSeams
from engine.cut.ranking import ranks_by_edge, seam_table
from engine.cut.scores import PileScores
from engine.cut.seams import Seams
from engine.cut.strips.solver import listed_pairs
from engine.model import Constraints, Pile, Side
from engine.work import Progress

PER_EDGE = 12  # nine are shown, and some will be ruled out by decisions
KEPT = 64  # partners for each edge
NO_PARTNER = 0.1  # the share of edges at a border, or beside a missing or blank piece
SUREST = 0.99  # for a seam that is weighed without the rest of its page


class Ranked(NamedTuple):
    candidates: np.ndarray
    """`JOINS`, whose confidence weighs each seam alone against the others on its two edges."""
    partners: np.ndarray
    """(fragments, 4, `KEPT`): the best nodes for each `Side`, padded with -1. The gallery starts from
    these, since scoring a whole large pile again would keep the operator waiting."""


def ranked(pile: Pile, scores: PileScores, progress: Progress) -> Ranked:
    fragments = taking_part(pile, Constraints(), np.arange(len(pile)), blanks=scores.lattice.turning)
    scores = scores.among(fragments)
    lattice, everyone = scores.lattice, np.arange(scores.lattice.nodes)
    if lattice.turning:
        best = {Side.RIGHT: listed_pairs(scores)}
    else:
        seams = Seams(scores, Decided.of(Constraints(), lattice, fragments))
        best = {side: seams.best(side, everyone, everyone, KEPT, progress) for side in lattice.sides}
    partners, candidates = np.full((2 * len(pile), 4, KEPT), -1, np.int32), []
    nodes = np.append(fragments, fragments + len(pile))  # in the whole pile's numbering
    for side, pairs in best.items():
        ranks = ranks_by_edge(pairs)
        for rank, own, other, facing in zip(ranks, "ab", "ba", (side, side + 2), strict=True):
            kept = pairs[rank < KEPT]
            partners[nodes[kept[own]], facing, rank[rank < KEPT]] = nodes[kept[other]]
        pairs = pairs[ranks.min(0) < PER_EDGE]
        # Where strips can turn, each seam is listed both ways up, and one of the two is enough.
        once = (pairs["a"] % len(fragments) < pairs["b"] % len(fragments)) | (not lattice.turning)
        candidates.append(_rated(side, pairs, lattice.nodes).where(once).joins(scores, fragments))
    return Ranked(np.concatenate(candidates), partners[: len(pile)])


def _rated(side: Side, pairs: np.ndarray, nodes: int) -> RatedSeams:
    a, b, odds = pairs["a"], pairs["b"], np.exp(pairs["score"].astype(float))
    rivals = np.bincount(a, odds)[a] + np.bincount(b, odds)[b] - odds
    confidence = np.minimum(odds / (rivals + NO_PARTNER * nodes), SUREST)
    return RatedSeams(seam_table(side, pairs), pairs["score"], confidence, np.ones(len(pairs)))
