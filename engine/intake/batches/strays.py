"""Finding a batch for the pieces that are in no machine's run: stubs, edge strips, clumps and torn paper."""

import numpy as np

from engine.intake.batches.sizes import (
    CLUMP,
    EXACT_WINDOW,
    LEAST_EXACT_RUN,
    LEAST_RUN,
    RUN_WINDOW,
    Grouping,
    Sizes,
)
from engine.intake.piece import SHEET_PIECES
from engine.intake.recognise import SHRED_FILL

STUCK_STUBS = 0.04  # for each shred; more pieces that are too wide and too short were torn
POOR = 0.8  # a misfit: the machine could have made the piece, but nothing says that it did
LEAST_TORN = 2  # pieces; a lone misfit stays with the pieces that it was scanned with
SMALLEST_TORN = 0.25  # of the usual torn piece's area


def place_strays(pile: Sizes, batches: list[Grouping], loose: np.ndarray, makers: np.ndarray) -> None:
    """Give each piece outside the machines' runs to a batch, or to a new one of pieces that fit none."""
    misfit = np.array([_misfit(pile, batch, loose) for batch in batches]).reshape(len(batches), len(loose))
    for number, row in enumerate(misfit):
        np.minimum(row, POOR, out=row, where=makers[loose] == number)
    best = misfit.min(0, initial=np.inf)
    for exposure in np.setdiff1d(
        pile.exposures[loose], pile.exposures[np.delete(np.arange(len(makers)), loose)]
    ):
        own = pile.exposures[loose] == exposure  # no machine's run is among these
        if own.sum() >= SHEET_PIECES and np.median(best[own]) > POOR:
            best[own] = 1
    placed = np.zeros(len(loose), bool)
    by_hand = []
    for whole in False, True:
        own = pile.whole[loose] == whole
        strays = own & (best >= 1)
        if strays.sum() < (LEAST_EXACT_RUN if whole else LEAST_TORN) and (batches or not own.any()):
            continue
        if not batches and own.mean() < 0.5 and own.sum() < LEAST_EXACT_RUN:
            continue
        if not whole:
            strays |= own & _passes_for_torn(pile, loose, strays, best, batches)
        by_hand.append(Grouping(pile.kind_of(loose[strays]), loose[strays], loose[strays]))
        placed |= strays
    fitting = ~placed & (best < 1)
    for number, batch in enumerate(batches):
        batch.members = np.append(batch.members, loose[fitting & (misfit.argmin(0) == number)])
    misfits = loose[~placed & ~fitting]
    for exposure in np.unique(pile.exposures[misfits]):
        fellows = pile.exposures == exposure
        home = max(batches + by_hand, key=lambda b: (fellows[b.core].sum(), len(b.core)))
        home.members = np.append(home.members, misfits[fellows[misfits]])
    batches += by_hand


def _misfit(pile: Sizes, batch: Grouping, pieces: np.ndarray) -> np.ndarray:
    """For each piece: 0 if it is just what the batch's machine makes, and 1 or more if it cannot be."""
    sizes = np.log(pile.shapes[:, :2])
    usual = np.tile(np.median(sizes[batch.core], axis=0), (len(pieces), 1))
    fellow = np.isin(pile.exposures[pieces], pile.exposures[batch.members])
    # A sheet may have a scale of its own.
    for exposure in np.setdiff1d(pile.exposures[pieces][fellow], pile.exposures[batch.core]):
        beside = batch.members[pile.exposures[batch.members] == exposure]
        usual[pile.exposures[pieces] == exposure] = np.median(sizes[beside], axis=0)
    wider, longer = (sizes[pieces] - usual).T
    # A stub may be shorter than it is wide, and then its length is the machine's width.
    off_width = np.minimum(np.abs(wider), np.abs(sizes[pieces, 1] - usual[:, 0]))
    slack, clump = 2 * RUN_WINDOW[0], np.log(CLUMP)
    within = (wider < slack) & (longer < 2 * RUN_WINDOW[1])
    stuck = fellow & (wider < clump) & (longer < clump) & (wider + longer < clump)
    odd_width = np.minimum(off_width / slack, 1)
    if batch.kind == "strips":
        ragged = (odd_width > 0.5) & (wider > -1) & (pile.shapes[pieces, 2] < SHRED_FILL)
        broken = np.where(within & ~ragged, 0.4 + 0.3 * odd_width, 1)
        misfit = np.where(np.abs(longer) < RUN_WINDOW[1], 0.0, broken)
        stuck &= longer > -2 * RUN_WINDOW[1]
    else:
        misfit = np.where(within, 0.65 * odd_width, 1)
        squat = stuck & ~within & (longer < -2 * RUN_WINDOW[1])
        if squat.sum() >= max(LEAST_RUN, STUCK_STUBS * len(batch.core)):
            stuck &= ~squat
    if pile.whole[batch.core[0]] and batch.kind == "grid":
        off_size = np.abs(pile.sizes[pieces] - np.median(pile.sizes[batch.core], axis=0))
        in_line = (off_size < EXACT_WINDOW).any(1)
        return np.where(pile.whole[pieces] & stuck, np.where(in_line, 0, 0.97), 1)
    misfit = np.where(stuck, np.minimum(misfit, 0.68), misfit)
    return np.where(fellow, misfit, 0.7 + 0.3 * misfit)  # a piece is likelier to be with its own


def _passes_for_torn(
    pile: Sizes, loose: np.ndarray, strays: np.ndarray, misfit: np.ndarray, batches: list[Grouping]
) -> np.ndarray:
    """Which pieces are more like the strays than like the odd shreds that they might also be."""
    machined = np.concatenate([batch.members for batch in batches] or [loose[:0]])
    exposures, areas = pile.exposures[loose], pile.shapes[loose, 0] * pile.shapes[loose, 1]
    beside_strays = np.isin(exposures, exposures[strays])
    large = areas >= SMALLEST_TORN * np.median(areas[strays])
    boxy = (pile.shapes[loose, 2] >= np.quantile(pile.shapes[loose[strays], 2], 0.75)) & (misfit < 0.3)
    return beside_strays & (~np.isin(exposures, pile.exposures[machined]) | (large & ~boxy & (misfit > 0.15)))
