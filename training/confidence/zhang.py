"""Pages cut into rectangles and solved by the published method: whole or with losses, clean or noisy."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from engine.baselines.zhang.confidence import grounds_of
from engine.baselines.zhang.elm import score_pile
from engine.baselines.zhang.rows import arranged
from engine.evaluate.truth import Truth, truth_of
from engine.grid.seams import Seams
from engine.intake import read_scans
from engine.model import Constraints, Fragment, Pile, Settings, Side
from engine.nets.confidence import Grounds
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page
from engine.work import silent
from training.confidence.pages import any_pages

PILES = 24
FIRST_PAGE = 2000  # the benchmarks and the seam network use the simulator's pages before this
CUTS = (11, 19), (11, 19), (11, 19), (9, 14), (14, 20)  # rows and columns of a page that is alone
COARSE_CUTS = (11, 19), (8, 10), (8, 10), (6, 6), (6, 6)  # and of one among others


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    fragments, pile, truth = any_pile(rng)
    scores = score_pile(fragments, pile, Settings("grid", "paper"), silent)
    seams = Seams(scores, pile, Constraints(), np.arange(len(pile)))
    return labelled(seams, *grounds_of(arranged(seams, silent), seams), truth)


def any_pile(rng: np.random.Generator) -> tuple[Sequence[Fragment], Pile, Truth]:
    count = int(rng.choice([1, 1, 2, 2, 3]))
    if rng.random() < 0.25:  # written from edge to edge
        pages = [mixed_page(FIRST_PAGE + int(number)) for number in rng.integers(10**6, size=count)]
    else:
        pages = any_pages(rng, count)
    # Copies of one form always get noise, since intake would take identical pieces for second scans.
    noise = rng.choice([0, 0, 0, 0.002, 0.01, 0.05] if count == 1 else [1e-4, 0.001, 0.002, 0.01])
    rows, columns = rng.choice(CUTS if count == 1 else COARSE_CUTS).tolist()
    missing, damage = rng.choice([0, 0, 0, 0.03, 0.15]), rng.random() < 0.08
    return _pile_of(pages, Shredding(rows, columns, noise=noise, missing=missing, damage=int(damage)), rng)


def _pile_of(
    pages: list[np.ndarray], cut: Shredding, rng: np.random.Generator
) -> tuple[Sequence[Fragment], Pile, Truth]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        shred_pictures(pages, folder, cut, int(rng.integers(2**31)))
        fragments = list(read_scans([folder / "input"], kind="grid").fragments)
        return fragments, Pile.of(fragments), truth_of([folder / "truth.json"], fragments, name)


def labelled(
    seams: Seams, table: np.ndarray, grounds: Grounds, truth: Truth
) -> tuple[np.ndarray, np.ndarray]:
    """The features of a table of seams, and which are true. The truth is silent about blank pieces."""
    true = {(Side[pair.side.upper()], pair.a, pair.b) for pair in truth.pairs}
    table = np.c_[table[:, 0], seams.fragments[table[:, 1:]]]
    known = np.isin(table[:, 1:], list(truth.known)).all(1)
    return grounds.features()[known], np.array([tuple(seam) in true for seam in table[known].tolist()], bool)
