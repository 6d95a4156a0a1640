"""Whether a run is a new machine's, or that of a machine which has a batch already."""

from typing import NamedTuple

import numpy as np

from engine.intake.batches.peaks import OWN_CHOPPER
from engine.intake.batches.sizes import CLUMP, EXACT_WINDOW, RUN_WINDOW, Grouping, Sizes

# Differences of size are in log units.
NEAR_RUN = 0.26, 0.14  # two runs whose middles are closer than this share pieces
STUBS = 0.7  # for each whole shred, at most so many stubs of one length
EDGE_STRIPS = 0.15  # for each strip, at most so many of one other width
OWN_MACHINE, STEADY_WIDTH = 10, 0.04  # so many strips, of so nearly one width, were not cut by hand
SAME_PROPORTIONS = 0.12
LEAST_STEP = 0.23  # between a scanner's resolutions: 300 and 400 dpi are the nearest


class _Comparison(NamedTuple):
    """A run beside a batch."""

    wider: float
    longer: float
    same_width: bool
    same_length: bool
    share: float
    """Its number of pieces, over the batch's."""
    alike: bool
    """Whether both are whole files, or both outlined."""
    exact: bool
    """Whether both are whole files."""


def add_run(pile: Sizes, batches: list[Grouping], run: Grouping) -> int:
    """Make the run a batch, or part of one. If it is only odd pieces, return a batch that has such."""
    for batch in batches:
        if _same_machine(pile, batch, run):
            batch.members = np.concatenate([batch.members, run.members])
            return -1
    for number, batch in enumerate(batches):
        if _odd_pieces(pile, batch, run):
            return number
    home = next((batch for batch in batches if _rescaled(pile, batch, run)), None)
    if home is None:
        batches.append(run)
    else:
        home.members = np.concatenate([home.members, run.members])
    return -1


def without_offcuts(
    pile: Sizes, batches: list[Grouping], makers: np.ndarray
) -> tuple[list[Grouping], np.ndarray]:
    """In a large pile, a cross-cut machine's slivers are many enough to have passed for strips."""
    homes = {}
    for number, batch in enumerate(batches):
        for home, machine in enumerate(batches):
            if machine.kind == "staggered" and _offcuts(pile, machine, batch):
                homes[number] = home
                break
    numbers = np.r_[np.cumsum([number not in homes for number in range(len(batches))]) - 1, -1]
    for number, home in homes.items():
        makers[makers == number] = makers[batches[number].members] = home
    return [batch for number, batch in enumerate(batches) if number not in homes], numbers[makers]


def _offcuts(pile: Sizes, machine: Grouping, batch: Grouping) -> bool:
    if batch.kind != "strips" or len(batch.members) > EDGE_STRIPS / 2 * len(machine.core):
        return False
    seen = _compared(pile, machine, batch)
    return seen.wider < RUN_WINDOW[0] and seen.longer < 2 * RUN_WINDOW[1]


def _compared(pile: Sizes, batch: Grouping, run: Grouping) -> _Comparison:
    whole = pile.whole[[batch.core[0], run.core[0]]]
    sizes = pile.sizes if whole.all() else np.log(pile.shapes[:, :2])
    wider, longer = np.median(sizes[run.core], axis=0) - np.median(sizes[batch.core], axis=0)
    same = np.abs([wider, longer]) < (EXACT_WINDOW if whole.all() else RUN_WINDOW)
    share = len(run.core) / len(batch.core)
    return _Comparison(wider, longer, same[0], same[1], share, whole[0] == whole[1], bool(whole.all()))


def _same_machine(pile: Sizes, batch: Grouping, run: Grouping) -> bool:
    seen = _compared(pile, batch, run)
    if batch.kind == run.kind == "strips":
        machines = _is_machine(pile, batch.core) and _is_machine(pile, run.core) and seen.share > EDGE_STRIPS
        same_blades = seen.same_width and pile.is_short(batch.core) == pile.is_short(run.core)
        return same_blades or (seen.same_length and not (machines and abs(seen.wider) > NEAR_RUN[0]))
    if seen.same_width and seen.same_length:
        return batch.kind == run.kind or seen.alike
    # Two runs so close overlap, and neither could be told from the other without parting pages.
    close = (np.abs([seen.wider, seen.longer]) < NEAR_RUN).all()
    return bool(close and batch.kind == "staggered" and not seen.exact and _mingled(pile, batch, run))


def _odd_pieces(pile: Sizes, batch: Grouping, run: Grouping) -> bool:
    """Whether the run may be the stubs, edge strips or clumps of the batch's machine."""
    seen = _compared(pile, batch, run)
    if not seen.alike or seen.longer > np.log(CLUMP):
        return False
    if batch.kind == "strips":
        broken = seen.same_width and len(run.core) < OWN_CHOPPER and seen.share < STUBS
        return broken or (seen.same_length and not _is_machine(pile, run.core))
    if seen.same_width and (seen.longer < 0 or seen.exact):
        return seen.share <= STUBS
    if seen.same_width or seen.same_length:
        return seen.share <= 2 * EDGE_STRIPS
    return not seen.exact and max(seen.wider, seen.longer) < 0 and seen.share <= EDGE_STRIPS / 2


def _rescaled(pile: Sizes, batch: Grouping, run: Grouping) -> bool:
    """Whether the run is the batch's paper, scanned at another resolution or photographed from nearer."""
    seen = _compared(pile, batch, run)
    if seen.exact or _mingled(pile, batch, run):
        return False
    by_hand = batch.kind == run.kind == "strips" and pile.is_short(batch.core) and pile.is_short(run.core)
    kindred = batch.kind == run.kind or (batch.kind, run.kind) == ("staggered", "strips")
    if not (by_hand or (kindred and abs(seen.wider - seen.longer) < SAME_PROPORTIONS)):
        return False
    if any(pile.specimens[piece].any_scale for piece in (batch.core[0], run.core[0])):
        return True
    beds = [{pile.specimens[piece].bed for piece in each.core} - {None} for each in (batch, run)]
    return beds[0].isdisjoint(beds[1]) and abs(seen.longer) > LEAST_STEP


def _mingled(pile: Sizes, batch: Grouping, run: Grouping) -> bool:
    return bool(np.isin(pile.exposures[run.core], pile.exposures[batch.core]).any())


def _is_machine(pile: Sizes, run: np.ndarray) -> bool:
    widths = pile.sizes[run, 0]
    return len(run) >= OWN_MACHINE and bool(np.median(np.abs(widths - np.median(widths))) < STEADY_WIDTH)
