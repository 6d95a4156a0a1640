"""Piles for the confidence of torn paper: worn, incomplete, in stacks, and of forms that look alike."""

import numpy as np

from engine.assembly.free.pages import table_of
from engine.model import Constraints, Pile, Settings
from engine.torn import solver
from engine.torn.tables import from_table
from engine.work import silent
from training.confidence.pages import any_pages
from training.piles import scanned
from training.torn.pages import varied_page
from training.torn.piles import pile_from

PILES = 90
MOST_PIECES = 22
AREA = 500_000  # pixels of each page that are used
STACKED = 0.65  # of the piles of several pages
TOLERANCE = 21  # units by which a true join may be off: 1% of a page's diagonal, as in truth.json
OUT_OF_REACH = -15.0  # nats of lead, below which a rival is never offered


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    count = int(rng.choice([1, 2, 3], p=[0.4, 0.45, 0.15]))
    pages, stack = (
        any_pages(rng, count) if count > 1 else [varied_page(rng)],
        count if rng.random() < STACKED else 1,
    )
    known = scanned(pile_from(pages, rng, AREA * count, MOST_PIECES, stack))
    pile, settings = Pile.of(known.fragments), Settings("torn")
    scorer = solver.scorer(pile, solver.propose(known.fragments, pile, settings, silent), settings)
    assembly = solver.assembled(scorer, Constraints(), np.arange(len(pile)), silent)
    claims, outlines = assembly.polished(), scorer.outlines
    seams = from_table(table_of(assembly.clusters, claims))
    true = known.truth.errors(outlines, seams) < TOLERANCE
    kept = claims.leads > OUT_OF_REACH
    return claims.grounds(assembly.clusters).features()[kept], true[kept]
