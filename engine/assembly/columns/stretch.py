"""Paper stretches, so two long clusters that fit at one height may be several steps out at another."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.clusters import Clusters, Moves
from engine.model.seams import joined

STRETCHES = np.linspace(-0.015, 0.015, 11)  # of the guest against the host
USUAL = 0.006  # their spread
FEWEST, PROMISING = 3, 9.0  # a move is tried stretched if it has so many sides, and so many nats for it


class Stretched(NamedTuple):
    seams: np.ndarray
    """`SEAMS`: the moves' contacts, judged as they then lie."""
    stretches: np.ndarray
    """(moves, 2): by what share each guest is lengthened, and about which y of its host."""


def stretched(
    clusters: Clusters,
    moves: Moves,
    contacts: np.ndarray,
    move: np.ndarray,
    judged: Callable[[np.ndarray], np.ndarray],
) -> Stretched:
    """Each move's guest is stretched about its best side, as far as suits all its `contacts` best."""
    seams, count = judged(contacts), len(moves.host)
    sides, stretches = np.where(seams["end"], 0, seams["score"].clip(0)), np.zeros((count, 2))
    worthy = (np.bincount(move, sides, count) > PROMISING) & (np.bincount(move, ~seams["end"], count) >= FEWEST)
    rows = np.flatnonzero((worthy & (clusters.sizes[moves.guest] > 1))[move])
    if not len(rows):
        return Stretched(seams, stretches)
    own, (chosen, number) = contacts[rows], np.unique(move[rows], return_inverse=True)
    a, b = own["a"] >> 2, own["b"] >> 2
    guest_is_b = clusters.labels[a] == moves.host[move[rows]]
    heights = np.where(guest_is_b, clusters.y[a] + own["drop"], clusters.y[b] - own["drop"])
    stretches[chosen, 1] = heights[np.lexsort((sides[rows], number))[np.cumsum(np.bincount(number)) - 1]]
    levers = (heights - stretches[move[rows], 1]) * np.where(guest_is_b, 1, -1)

    trials = joined(*[own] * len(STRETCHES))
    trials["drop"] += np.outer(STRETCHES, levers).ravel()
    trials = judged(trials).reshape(len(STRETCHES), -1)
    totals = np.array([np.bincount(number, scores) for scores in trials["score"]])
    best = (totals - (STRETCHES[:, None] / USUAL) ** 2 / 2).argmax(0)
    seams[rows], stretches[chosen, 0] = trials[best[number], np.arange(len(rows))], STRETCHES[best]
    return Stretched(seams, stretches)
