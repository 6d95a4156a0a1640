"""What a kind of paper supplies: how to propose candidates, and how to assemble them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.model.constraints import Constraints
from engine.model.fragment import Fragment, Pile
from engine.model.join import Join, Side
from engine.model.layout import Layout
from engine.work import Progress


@dataclass(frozen=True)
class Settings:
    """How a case was solved."""

    kind: str
    method: str = "best"
    duplex: bool = False
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that scoring leaves behind. It is stored in the case, so that only assembly runs again."""

    candidates: np.ndarray
    """`JOINS`: the best few for each edge, each join once, seen from either of its fragments."""
    extras: Mapping[str, np.ndarray]
    """Whatever else the kind's assembly needs, as plain arrays."""


class Kind(Protocol):
    """A module with these three functions. Each gives the same result for the same arguments."""

    def propose(
        self, fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress
    ) -> Evidence:
        """Score the fragments against each other."""

    def assemble(
        self,
        pile: Pile,
        evidence: Evidence,
        settings: Settings,
        constraints: Constraints,
        members: np.ndarray,
        progress: Progress,
    ) -> Layout:
        """Lay out the fragments whose indices are in `members`, and leave the rest unplaced.

        Every accepted join between members is among the layout's joins, and no forbidden one is.
        """

    def align(
        self, pile: Pile, evidence: Evidence, settings: Settings, a: int, b: int, side: Side
    ) -> list[Join]:
        """The ways that b can lie against a's `side`, best first and at least one, for a join by hand."""
