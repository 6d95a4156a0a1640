"""How the two pieces of a seam lie against each other, in pixels."""

import numpy as np

from engine.cut.seams import Seams
from engine.model import Side

LEAST_TOUCH = 0.15  # of the usual overlap
SEEN = np.log(2)  # nats, from which a match is likelier than that a short shred does not reach the seam


def seam_offsets(seams: Seams, table: np.ndarray) -> np.ndarray:
    """(n, 2): from centre to centre across seams (n, 3), each at its best slide."""
    lattice, offsets = seams.lattice, np.zeros((len(table), 2))
    for step, (_, down) in enumerate(lattice.steps):
        chosen = table[:, 0] == step
        _, a, b = table[chosen].T
        offsets[chosen] = lattice.offsets(step, seams.nodes[a], seams.nodes[b], seams.slides(step, a, b))
        offsets[chosen, 1] += np.sign(down) * _lacking(seams, step, table[chosen])
    return offsets


def touching(seams: Seams, table: np.ndarray) -> np.ndarray:
    """Which seams have paper on both sides: a short shred does not reach all its cell's neighbours."""
    touch = np.ones(len(table), bool)
    for step, overlap in enumerate(seams.lattice.overlap):
        chosen = table[:, 0] == step
        touch[chosen] = _lacking(seams, step, table[chosen]) <= (1 - LEAST_TOUCH) * overlap
    return touch


def _lacking(seams: Seams, step: int, table: np.ndarray) -> np.ndarray:
    """By how much short shreds fail to reach seams of one step, unless a match says that they do."""
    lack = seams.lack(step, table[:, 1], table[:, 2])
    if not lack.any() or seams.lattice.side(step) is Side.BELOW:
        return np.zeros(len(table))
    return lack * (seams.of(table) < SEEN)
