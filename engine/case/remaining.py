"""How many errors probably remain: false joins made, plus true joins missed.

The links cover only the missed joins that the engine can name. A piece with no place, or a page in two
halves, lacks joins even if it can name none, so those are counted from the open edges of such scraps:
by a fitted model where pieces lie on a lattice, and else by a rule of thumb.
"""

from dataclasses import dataclass

import numpy as np

from engine.case.ledger import Ledger
from engine.case.open_edges import clusters_among, missed_joins
from engine.case.queue import Open
from engine.kinds import KINDS, Kind
from engine.model import UNPLACED, Layout, Pile
from engine.traits import SeamInk

PAGE_AREA = 2_500_000  # working pixels: A4 at a little over 150 dpi
PAGE_WIDTH = 0.75  # of its height, which is the length of a strip
TORN_FILL = 0.6  # of its picture, which a torn piece covers
LIKE_THE_LARGEST = 0.7  # of the largest cluster's area, from which another may be a whole page as well
INNER_EDGES = 0.6  # the share of a scrap's open edges that do not face the page's margin
DISPLACED = 0.7  # true joins that each false one on a lattice keeps out, since some lie at a margin
WORTH_A_LOOK = 0.03  # the chance of an error from which its own seam is looked at for ink
POOR = 0.25  # errors for each join that the pages should have, from which a result is poor


@dataclass(frozen=True)
class Remaining:
    total: float
    in_writing: float
    """The part of them that is at seams which ink crosses."""
    by_page: np.ndarray
    """(pages,): the part of them that concerns each page."""
    in_writing_by_page: np.ndarray
    poor: bool


def remaining(ledger: Ledger, queue: Open, kinds: list[str], ink: SeamInk) -> Remaining:
    layout, pile = ledger.layout, ledger.rules.pile
    inked = ~pile.blank
    inked[list(ledger.rules.aside)] = False
    done = np.isin(ledger.stored.pages, ledger.done_pages)
    owners, faces = queue.table["a"].astype(np.intp), 1 + (pile.backs >= 0)
    # Likely joins are many and count for little, so their whole pieces say whether they are in writing.
    written, doubtful = ink.written, np.flatnonzero(queue.errors > WORTH_A_LOOK)
    crossed = ink.roughly(queue.table).astype(float)
    crossed[doubtful] = ink.crossed(queue.table.take(doubtful))
    each = queue.errors, queue.errors * crossed  # from here on: all the errors, and those in writing
    errors, named = (
        np.array([np.bincount(owners[rows], own[rows], len(pile)) for own in each]) * faces
        for rows in (queue.made, ~queue.made)
    )
    wanted = 0.0
    for batch, kind in enumerate(KINDS[name] for name in kinds):
        own = ledger.batch_of == batch
        if len(members := np.flatnonzero(own & inked)):
            lacking = _lacking(layout, pile, own, members, kind, errors[0]) * ~done
            unnamed = np.array([lacking, lacking * written])
            counted = not kind.slides or lacking.sum() > named[0] @ own  # the fitted model reads the links
            errors = errors + (unnamed if counted else named * own)
            wanted += len(members) * kind.neighbours / 2
    total, in_writing = errors.sum(1).tolist()
    by_page = [np.bincount(layout.pages + 1, own, layout.page_count + 1)[1:] for own in errors]
    return Remaining(total, in_writing, by_page[0], by_page[1], total > POOR * wanted)


def _lacking(
    layout: Layout, pile: Pile, batch: np.ndarray, members: np.ndarray, kind: Kind, false: np.ndarray
) -> np.ndarray:
    """(n,): the joins missing round each of a batch's inked `members`. `false` are those expected at each."""
    count, labels = len(pile), clusters_among(layout, members)
    lacking, areas = np.zeros(count), pile.sizes.prod(1, dtype=float) * (TORN_FILL if kind.torn else 1)
    if not kind.slides:
        lacking[members] = DISPLACED * false[members]
    if labels.max() < (pile.backs[members] >= 0).any() + 1:
        return lacking
    if not kind.slides:
        lacking[members] += missed_joins(layout, pile, members, labels, float(pile.blank[batch].mean()))
        return lacking
    a, b = layout.joins["a"], layout.joins["b"]
    open_edges = (kind.neighbours - np.bincount(np.r_[a, b], minlength=count)[members]).clip(0)

    page_area = PAGE_WIDTH * np.median(pile.sizes[members, 1]) ** 2 if kind.page_long else PAGE_AREA
    sizes = np.bincount(labels, areas[members])
    expected = max(round(areas[batch].sum() / page_area), 1 + (pile.backs[members] >= 0).any())
    large = sizes >= LIKE_THE_LARGEST * max(sizes.max(), page_area / 2)
    whole = large | (np.argsort(np.argsort(-sizes, kind="stable")) < expected)
    whole &= (np.bincount(labels) > 1) & (sizes > (1 - LIKE_THE_LARGEST) * sizes.max())

    scrap_edges = open_edges * ~whole[labels]
    between_scraps = scrap_edges.sum() / max(open_edges.sum(), 1)  # such a seam is counted from both sides
    # Blank pieces that have no place part the inked ones, and such seams are nobody's errors.
    written = 1 - (pile.blank & (layout.pages == UNPLACED))[batch].mean()
    lacking[members] = INNER_EDGES * written**2 * scrap_edges / (1 + between_scraps)
    return lacking
