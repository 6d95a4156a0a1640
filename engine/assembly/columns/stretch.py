"""Paper stretches and crumples, so two long clusters that fit at one height may be well out at another."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.clusters import Clusters, Moves, Warp

OFFSETS = np.arange(-15, 16, 3)  # steps by which a part of the guest may be lowered
DRIFT = 0.04  # the variance that the offset gains with each step down the cut
NEARBY = 20.0  # steps: contacts at one height may differ as if they were so far apart
FEWEST, PROMISING = 3, 9.0  # a move is tried stretched if it has so many sides, and so many nats for it


class Stretched(NamedTuple):
    seams: np.ndarray
    """`SEAMS`: the moves' contacts, judged as they then lie."""
    warps: dict[int, Warp]
    """For the moves whose guests are stretched."""


def stretched(
    clusters: Clusters,
    moves: Moves,
    contacts: np.ndarray,
    move: np.ndarray,
    judged: Callable[[np.ndarray], np.ndarray],
) -> Stretched:
    """The `contacts` of each promising move get the offsets that suit them best, and drift only slowly."""
    seams, count = judged(contacts), len(moves.host)
    worthy = np.bincount(move, seams["score"].clip(0) * ~seams["end"], count) > PROMISING
    worthy &= (np.bincount(move, ~seams["end"], count) >= FEWEST) & (clusters.sizes[moves.guest] > 2)
    if not worthy.any():
        return Stretched(seams, {})
    a, b, drops = contacts["a"] >> 2, contacts["b"] >> 2, contacts["drop"]
    guest_is_b = clusters.labels[a] == moves.host[move]
    heights = np.where(guest_is_b, clusters.y[a] + drops, clusters.y[b] - drops)
    rows = np.flatnonzero(worthy[move])
    rows = rows[np.lexsort((heights[rows], move[rows]))]
    lowered = contacts[rows].repeat(len(OFFSETS))
    lowered["drop"] += np.outer(np.where(guest_is_b[rows], 1, -1), OFFSETS).ravel()
    trials = judged(lowered).reshape(len(rows), -1)

    firsts = np.flatnonzero(np.diff(move[rows], prepend=-1))
    chosen = _likeliest(trials["score"], heights[rows], firsts)
    seams[rows] = trials[np.arange(len(rows)), chosen]
    warps = map(Warp, np.split(heights[rows], firsts[1:]), np.split(OFFSETS[chosen], firsts[1:]))
    return Stretched(seams, dict(zip(move[rows[firsts]].tolist(), warps, strict=True)))


def _likeliest(scores: np.ndarray, heights: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """For each row of `scores`, its offset's number: Viterbi's path, through each run of rows in turn."""
    lengths, changes = np.diff(firsts, append=len(scores)), (OFFSETS[:, None] - OFFSETS) ** 2
    totals, before = scores - 0.01 * np.abs(OFFSETS), np.zeros(scores.shape, int)  # ties go to no offset
    for step in range(1, lengths.max()):
        rows = firsts[lengths > step] + step
        variances = DRIFT * (heights[rows] - heights[rows - 1] + NEARBY)
        paths = totals[rows - 1, None] - changes / (2 * variances[:, None, None])
        totals[rows], before[rows] = totals[rows] + paths.max(2), paths.argmax(2)
    chosen = totals.argmax(1)
    for step in range(lengths.max() - 1, 0, -1):
        rows = firsts[lengths > step] + step
        chosen[rows - 1] = before[rows, chosen[rows]]
    return chosen
