"""Puts the operator's decisions into the lattice's terms."""

import math
from dataclasses import dataclass

import numpy as np

from engine.cut.lattice import Lattice, Seam
from engine.model import Constraints, Join, Pile


@dataclass(frozen=True, eq=False)
class Decided:
    accepted: dict[Seam, tuple[float, float]]
    """Each accepted seam, both ways up if pieces can turn, with the offset at which it was accepted."""
    rejected: np.ndarray
    """A table of seams."""
    borders: np.ndarray
    """bool, (nodes, 4): the sides against which nothing may lie."""

    @classmethod
    def of(cls, constraints: Constraints, lattice: Lattice, fragments: np.ndarray) -> "Decided":
        """For the `lattice` of these `fragments` alone (see `PileScores.among`)."""
        numbers = {fragment: number for number, fragment in enumerate(fragments.tolist())}

        def seams(joins: tuple[Join, ...]) -> dict[Seam, tuple[float, float]]:
            inside = [join for join in joins if join.a in numbers and join.b in numbers]
            found = [lattice.seam_of(join._replace(a=numbers[join.a], b=numbers[join.b])) for join in inside]
            return dict(filter(None, found))

        borders = np.zeros((lattice.fragments, 4), bool)
        for border in constraints.borders:
            if border.fragment in numbers:
                borders[numbers[border.fragment], round(border.bearing / (math.pi / 2)) % 4] = True
        accepted = seams(constraints.accepted)
        if lattice.turning:
            borders = np.concatenate([borders, np.roll(borders, 2, axis=1)])
            turned = lattice.turned(np.arange(lattice.nodes)).tolist()
            accepted |= {(side, turned[b], turned[a]): offset for (side, a, b), offset in accepted.items()}
        return cls(accepted, _table(seams(constraints.rejected)), borders)

    @property
    def accepted_seams(self) -> np.ndarray:
        return _table(self.accepted)


def taking_part(pile: Pile, constraints: Constraints, members: np.ndarray, *, blanks: bool) -> np.ndarray:
    """The members that are assembled. Without `blanks`, a blank piece must have been joined by hand."""
    chosen = ~pile.blank | blanks
    chosen[[fragment for join in constraints.accepted for fragment in join[:2]]] = True
    chosen[pile.backs[chosen & (pile.backs >= 0)]] = True
    chosen &= np.isin(np.arange(len(pile)), members)
    chosen[list(constraints.aside)] = False
    return np.flatnonzero(chosen)


def _table(seams: dict[Seam, tuple[float, float]]) -> np.ndarray:
    return np.array(list(seams), int).reshape(-1, 3)
