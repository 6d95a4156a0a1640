"""What the pile as a whole says about its seams, once they are all scored."""

import numpy as np

from engine.cut.lattice import BRICKS, Lattice
from engine.cut.ranking import CLEAR_LEAD, leads
from engine.cut.scoring.levels import levels
from engine.cut.seams import Seams
from engine.model import Side

CHANCE_TURNS = 0.05  # the share of clear matches that are false and turned, even in a tidy pile
RAREST_TURN = 0.002  # even in a tidy pile, this share of neighbours may lie opposite ways up
SHORT = 0.93  # of the usual length; a shorter shred came from the top or the bottom of its page


def with_priors(
    lattice: Lattice, extras: dict[str, np.ndarray], nodes: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Adds `levels`, and where they apply `mixing` and `shortfall`."""
    extras = extras | {"levels": levels(Seams(lattice, extras, nodes), rng)}
    bricks = np.array_equal(lattice.steps, BRICKS)
    if not (lattice.turning or bricks):
        return extras
    best = Seams(lattice, extras, nodes).favourites
    if lattice.turning:
        extras["mixing"] = _mixing(nodes >= lattice.fragments, best)
    if bricks:
        extras["shortfall"] = _shortfall(lattice, nodes, best)
    return extras


def _mixing(turned: np.ndarray, best: list[np.ndarray]) -> np.ndarray:
    """Log odds that two neighbours were scanned opposite ways up, judging by the clearest matches."""
    clear = np.concatenate([pairs[leads(pairs, pairs["score"], 0) > CLEAR_LEAD] for pairs in best])
    mixed = (turned[clear["a"]] != turned[clear["b"]]).sum() - CHANCE_TURNS * len(clear)
    share = np.clip((max(mixed, 0) + 0.5) / (len(clear) + 1), RAREST_TURN, 0.5)
    return np.array(np.log(share / (1 - share)))


def _shortfall(lattice: Lattice, nodes: np.ndarray, best: list[np.ndarray]) -> np.ndarray:
    """(nodes, 4): by how much each shred fails to fill its cell, at the end that matches others worse."""
    support = np.zeros((lattice.nodes, 4))
    for step, pairs in enumerate(best):
        for node, end in zip("ab", lattice.ends(step), strict=True):
            strongest = np.zeros(lattice.nodes)
            np.maximum.at(strongest, nodes[pairs[node]], pairs["score"])
            support[:, end] += strongest
    lean = support[:, Side.BELOW] - support[:, Side.ABOVE]
    lacks_top = lean[: lattice.fragments] > 0
    if lattice.turning:
        lacks_top = np.concatenate([lacks_top, ~lacks_top])
    full, lengths = lattice.overlap.sum(), lattice.boxes[:, Side.BELOW] - lattice.boxes[:, Side.ABOVE]
    shortfall = np.zeros((lattice.nodes, 4), np.float32)
    ends = np.where(lacks_top, Side.ABOVE, Side.BELOW)
    shortfall[np.arange(lattice.nodes), ends] = np.where(lengths < SHORT * full, full - lengths, 0)
    return shortfall
