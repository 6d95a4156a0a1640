"""What else could lie at each seam: a piece with room to spare, or one that would change places."""

from typing import NamedTuple

import numpy as np

from engine.assembly.columns.merges import Assembly, Judge, overlays_of
from engine.model.join import unordered_keys
from engine.model.seams import joined, seams_of, seen

CLOSE = 3.0  # nats: an alternative that loses less is about as good
FEWEST_VOTES, VOTES_A_PIECE = 4, 0.25  # close alternatives that show a cluster to have a look-alike


class Rivals(NamedTuple):
    leads: np.ndarray
    """For each held seam: the nats by which it beats the best other paper for its place, or none at all."""
    seams: np.ndarray
    """`SEAMS`: those that the best alternatives would make."""
    against: np.ndarray
    """For each of them, the held seam that it would replace."""


def rivals_of(assembly: Assembly, candidates: np.ndarray, judge: Judge) -> Rivals:
    """A candidate takes one piece from each of two seams, and the pieces that are left may suit each other.

    If they do so as well as the held seams did, two look-alike pages could exchange parts there.
    """
    clusters, held = assembly
    pieces = clusters.pieces
    holders = np.full(6 * len(pieces), -1)
    holders[pieces.slots_of(held)] = np.arange(len(held))
    pairs = unordered_keys(candidates["a"] >> 2, candidates["b"] >> 2)
    rivals = judge.judged(candidates[~np.isin(pairs, unordered_keys(held["a"] >> 2, held["b"] >> 2))])
    rivals = rivals[(rivals["score"] > 0) & (holders[pieces.slots_of(rivals)] >= 0).any(0)]
    taken = holders[pieces.slots_of(rivals)]
    losses = np.append(held["score"], 0)[taken].sum(0) - rivals["score"]

    both = np.flatnonzero((taken >= 0).all(0))
    first, second = (_lying_as(held[taken[n, both]], rivals[end][both]) for n, end in enumerate("ab"))
    drops = first["drop"] + second["drop"] - rivals["drop"][both]
    leftovers = judge.judged(seams_of(second["a"], first["b"], first["end"], drops))
    fitting = (leftovers["score"] > 0) & (leftovers["a"] >> 2 != leftovers["b"] >> 2)
    both, leftovers = both[fitting], leftovers[fitting]
    losses[both] -= leftovers["score"]

    if pieces.chopped:
        losses[~_of_a_whole(assembly, rivals, losses < CLOSE)] = np.inf
    leads = np.append(held["score"].astype(float), np.inf)
    np.minimum.at(leads, taken.ravel(), np.tile(losses, 2))
    best = (taken >= 0) & (leads[taken] == losses)
    rows, against = np.flatnonzero(best.any(0)), np.where(best[0], taken[0], taken[1])
    exchanged = best.any(0)[both]
    seams = joined(rivals[rows], leftovers[exchanged])
    return Rivals(leads[:-1], seams, against[np.r_[rows, both[exchanged]]])


def _of_a_whole(assembly: Assembly, rivals: np.ndarray, close: np.ndarray) -> np.ndarray:
    """Which rivals lay one cluster over another in a way that many `close` ones do.

    A shred's seam is so short that some stranger always fits it. Only a look-alike fits them all at once.
    """
    clusters = assembly.clusters
    moves = clusters.moves_for(rivals)
    overlay = overlays_of(moves)
    votes = np.bincount(overlay, close)[overlay]
    return votes >= np.maximum(FEWEST_VOTES, VOTES_A_PIECE * clusters.sizes[moves.guest])


def _lying_as(seams: np.ndarray, views: np.ndarray) -> np.ndarray:
    """Each seam, turned or flipped so that its own view of that piece is this one."""
    return seen(seams, (np.where(seams["a"] >> 2 == views >> 2, seams["a"], seams["b"]) ^ views) & 3)
