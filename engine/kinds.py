"""The kinds of paper. Each supplies its geometry, and names the solver for each method."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from engine.errors import InputError
from engine.model import Settings, Side, Solver
from engine.model.solver import Divider

METHODS = ("best", "paper")
LONG_SIDES = Side.RIGHT, Side.LEFT
FOUR_SIDES = Side.RIGHT, Side.BELOW, Side.LEFT, Side.ABOVE


@dataclass(frozen=True)
class Kind:
    """Where a piece's edges are, and which poses are possible."""

    sides: tuple[Side, ...]
    """The edges against which a neighbour can lie."""
    slides: bool
    """Whether it can lie anywhere along an edge, and either way up. If not, it lies square on."""
    neighbours: int
    """Of a piece in the middle of a page."""
    solvers: Mapping[str, str]
    """By method, the name of a module that is a `Solver`."""

    @property
    def torn(self) -> bool:
        """Whether a piece has one edge all round, and can lie at any angle."""
        return Side.TEAR in self.sides

    @property
    def page_long(self) -> bool:
        """Whether a piece runs the length of its page."""
        return self.sides == LONG_SIDES


KINDS = {
    "grid": Kind(
        FOUR_SIDES, False, 4, {"best": "engine.grid.solver", "paper": "engine.baselines.zhang.solver"}
    ),
    "strips": Kind(
        LONG_SIDES, True, 2, {"best": "engine.pipeline.solver", "paper": "engine.baselines.zhang.solver"}
    ),
    "staggered": Kind(FOUR_SIDES, True, 6, {"best": "engine.pipeline.solver"}),
    "torn": Kind(
        (Side.TEAR,), True, 4, {"best": "engine.torn.solver", "paper": "engine.baselines.richter.solver"}
    ),
}


def solver_for(settings: Settings) -> Solver:
    """Imported on demand, so that a case pays only for its own solver's libraries."""
    solvers = KINDS[settings.kind].solvers
    if settings.method not in solvers:
        able = ", ".join(name for name, kind in KINDS.items() if settings.method in kind.solvers)
        raise InputError(f"--method {settings.method} handles {able}, not {settings.kind} pieces")
    return cast(Solver, import_module(solvers[settings.method]))


def divider_for(settings: Settings) -> Divider:
    """Only for a batch that is divided."""
    return cast(Divider, solver_for(settings).DIVIDER)
