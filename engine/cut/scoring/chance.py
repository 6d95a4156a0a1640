"""What the scored pile as a whole says: how well its edges match by chance, and how it was laid out."""

from dataclasses import replace

import numpy as np

from engine.cut.ranking import CLEAR_LEAD, leads
from engine.cut.scores import SideScores

RIVALS = 600  # partners sampled for each edge
SPARED = 2  # of an edge's best scores, which may be its true partner's
ROUNDS = 6  # the two edges of a seam share its excess, which settles by halves
CHANCE_TURNS = 0.05  # the share of clear matches that are false and turned, even in a tidy pile
RAREST_TURN = 0.002  # even in a tidy pile, this share of neighbours may lie opposite ways up


def normalised(scores: SideScores, nodes: np.ndarray, rng: np.random.Generator) -> SideScores:
    """With the `chance` that brings the scores of `nodes` to the level of a true likelihood ratio.

    Such a ratio averages 1 over unrelated partners. Blank edges suit each other far better than that,
    because their windows repeat one fact many times; unchecked, they would outvote the ink.
    """
    rivals = np.sort(rng.permutation(len(nodes))[:RIVALS])
    tables = scores.of(nodes[:, None], nodes[None, rivals]), scores.of(nodes[rivals, None], nodes[None]).T
    level, chance = np.zeros((2, len(nodes)), np.float32), np.zeros_like(scores.chance)
    for _ in range(ROUNDS):
        wanted = np.stack([_log_mean_odds(tables[end] - level[1 - end, rivals]) for end in (0, 1)])
        level = (level + np.maximum(wanted, 0)) / 2
    chance[:, nodes] = level
    return replace(scores, chance=chance)


def turn_log_odds(scores: SideScores, fragments: int) -> float:
    """That two neighbours were scanned opposite ways up, judging by the clearest matches."""
    pairs = scores.shortlist
    clear = pairs[leads(pairs, scores.of(pairs["a"], pairs["b"]), 0) > CLEAR_LEAD]
    mixed = ((clear["a"] >= fragments) != (clear["b"] >= fragments)).sum() - CHANCE_TURNS * len(clear)
    share = np.clip((max(mixed, 0) + 0.5) / (len(clear) + 1), RAREST_TURN, 0.5)
    return float(np.log(share / (1 - share)))


def _log_mean_odds(scores: np.ndarray) -> np.ndarray:
    unrelated = np.sort(scores, axis=1)[:, : max(scores.shape[1] - SPARED, 1)]
    top = unrelated[:, -1]
    return top + np.log(np.exp(np.maximum(unrelated - top[:, None], -30)).mean(1))
