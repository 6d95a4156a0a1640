"""What the torn-paper benchmarks share: held-out simulated pages, and solving a pile in memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import engine
from benchmarks.outside import DATA
from engine.evaluate import read_truth
from engine.evaluate.ranking import TrueLayout
from engine.kinds import solver_for
from engine.model import Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.simulate.tear import OFFICE_PAPER, Tearing
from engine.work import silent
from training.piles import TornPile, any_page, torn_pile

OUTSIDE = DATA / "torn"
SEED = 1000  # training uses 0, so these pages and tears are new to the models


def simulated(
    pieces: int, count: int, *, pages: int = 1, tearing: Tearing = OFFICE_PAPER, missing: int = 0
) -> Iterator[TornPile]:
    for number in range(count):
        rng = np.random.default_rng([SEED, pieces, number])
        yield torn_pile([any_page(rng) for _ in range(pages)], pieces, rng, tearing=tearing, missing=missing)


def outside(pieces: int) -> Iterator[TornPile]:
    """The outside test pages that were torn into so many pieces, if they are there."""
    for folder in sorted(OUTSIDE.glob(f"*-{pieces}")):
        with TemporaryDirectory() as scratch, engine.solve(folder / "input", Path(scratch, "case")) as case:
            truth = TrueLayout.of(read_truth([folder / "truth.json"], case).places, len(case.pile))
            yield TornPile(list(case.fragments()), truth)


def solved(
    fragments: Sequence[Fragment], method: str = "best", backs: np.ndarray | None = None
) -> tuple[Evidence, Layout]:
    pile, settings = Pile.of(fragments, backs), Settings("torn", method)
    solver = solver_for(settings)
    evidence = solver.propose(fragments, pile, settings, silent)
    return evidence, solver.assemble(pile, evidence, settings, Constraints(), np.arange(len(pile)), silent)
