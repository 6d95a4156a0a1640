"""How probable each seam is, when an edge can have only one partner."""

import numpy as np

from engine.cut.ranking import log_sum_of_others

ROUNDS = 40  # of belief propagation, which settles well before this


def marginal_log_odds(edges: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """For seams between `edges` (2, k), whose `log_odds` are against leaving both edges open.

    This is belief propagation on a matching: each edge tells each of its seams how likely it is to be free
    of all the others.
    """
    free = np.zeros(edges.shape)
    for _ in range(ROUNDS):
        bids = log_odds + free[::-1]
        others = log_sum_of_others(edges.ravel(), bids.ravel()).reshape(edges.shape)
        free = (free - np.logaddexp(0, others)) / 2  # half steps, or two rivals would take turns for ever
    return log_odds + free.sum(0)
