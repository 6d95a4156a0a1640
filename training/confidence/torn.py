"""Piles for the confidence of torn paper: worn, incomplete, in stacks, and of forms that look alike."""

import numpy as np

from engine.assembly.free.pages import table_of
from engine.model import Constraints, Pile, Settings
from engine.torn import solver
from engine.torn.tables import from_table
from engine.work import silent
from training.confidence.pages import any_pages
from training.piles import scanned
from training.torn.pages import sketch, varied_page
from training.torn.piles import pile_from

PILES = 110
MOST_PIECES = 10, 22, 22  # one of these, for each pile
AREA = 500_000  # pixels of each page that are used
STACKED = 0.65  # of the piles of several pages
SKETCHED = 0.25  # of the single pages
TOLERANCE = 21  # units by which a true join may be off: 1% of a page's diagonal, as in truth.json
OUT_OF_REACH = -15.0  # nats of lead, below which a rival is never offered


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    count = int(rng.choice([1, 2, 3], p=[0.55, 0.35, 0.1]))
    sketched = count == 1 and rng.random() < SKETCHED
    pages = any_pages(rng, count) if count > 1 else [(sketch if sketched else varied_page)(rng)]
    stack = count if rng.random() < STACKED else 1
    known = scanned(pile_from(pages, rng, AREA * count, rng.choice(MOST_PIECES), stack, smooth=sketched))
    pile, settings = Pile.of(known.fragments), Settings("torn")
    scorer = solver.scorer(pile, solver.propose(known.fragments, pile, settings, silent), settings)
    assembly = solver.assembled(scorer, Constraints(), np.arange(len(pile)), silent)
    claims, outlines = assembly.polished(), scorer.outlines
    seams = from_table(table_of(assembly.clusters, claims))
    true = known.truth.errors(outlines, seams) < TOLERANCE
    kept = claims.leads > OUT_OF_REACH
    return claims.grounds(assembly.clusters).features()[kept], true[kept]
