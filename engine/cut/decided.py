"""Puts the operator's decisions into the lattice's terms."""

import math
from collections.abc import Mapping

import numpy as np

from engine.cut.clusters import Builder, Clusters
from engine.cut.lattice import Lattice, Seam
from engine.cut.seams import Seams
from engine.model import Constraints, Pile


def under_decisions(
    pile: Pile, extras: Mapping[str, np.ndarray], constraints: Constraints, members: np.ndarray
) -> tuple[Seams, np.ndarray]:
    """The seams between the members that take part in assembly, and (n, 3) the accepted ones."""
    lattice = Lattice.stored(pile, extras)
    taking_part = ~pile.blank
    taking_part[[fragment for join in constraints.accepted for fragment in join[:2]]] = True
    taking_part &= np.isin(np.arange(len(pile)), members)
    taking_part[pile.backs[taking_part & (pile.backs >= 0)]] = True
    taking_part[list(constraints.aside)] = False
    borders = [(border.fragment, round(border.bearing / (math.pi / 2)) % 4) for border in constraints.borders]
    if lattice.turning:
        borders += [(fragment + len(pile), (side + 2) % 4) for fragment, side in borders]
    nodes = np.flatnonzero(np.resize(taking_part, lattice.nodes))
    rejected = [seam for join in constraints.rejected for seam in lattice.seams_of(join)]
    accepted = [seam for join in constraints.accepted for seam in lattice.seams_of(join)]
    if "shortfall" in extras:
        extras = {**extras, "shortfall": _reaching(lattice, extras["shortfall"], accepted)}
    seams = Seams(lattice, extras, nodes, rejected, borders)
    return seams, seams.locally(accepted)


def _reaching(lattice: Lattice, shortfall: np.ndarray, accepted: list[Seam]) -> np.ndarray:
    """A short shred lies at that end of its cell where the operator has joined it."""
    shortfall = shortfall.copy()
    for step, *nodes in accepted:
        for node, end in zip(nodes, lattice.ends(step), strict=True):
            if shortfall[node, end]:
                shortfall[node] = np.roll(shortfall[node], 2)
    return shortfall


def joined(seams: Seams, made: np.ndarray) -> Clusters:
    """The clusters that seams (n, 3) hold together."""
    builder = Builder.apart(seams.lattice.steps, len(seams))
    for step, a, b in made.tolist():
        builder.make((step, a, b))
    return builder.built()
