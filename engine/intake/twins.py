"""Noticing a piece that was scanned twice: the same paper on two scans, and not merely the same print.

Pieces whose signatures are near are compared by `engine.intake.likeness`. Pages that were torn or shredded
as a stack share their outlines too, so any pair with the same cut and different print puts all in doubt.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.intake.likeness import OTHER_MARK, Likeness, likeness_of
from engine.intake.runs import in_runs
from engine.intake.signature import UNIT
from engine.model.packing import Packed, unpack
from engine.nearest import nearest
from engine.work import Progress, in_tasks, repeatable

BLOCK = 256  # signatures compared at once
ALL_PAIRS = 50_000_000  # up to so many pairs are compared, in about a second; beyond it an index is searched
CELLS_SEARCHED, NEIGHBOURS = 8, 4  # a second scan is far nearer than any other piece, so few are enough
NEAR = 0.75  # the correlation of two signatures that earns a closer look
SAME_AREA = 0.08  # in log units
SAME_SHAPE, LEFT_OVER = 0.03, 400  # so many pairs with unlike print, and so near in shape, are compared
# A thin digit leaves less, but more than FAINT_MARK and STANDS_OUT times what this quantile of the pairs do.
FAINT_MARK, STANDS_OUT, USUAL_PAIR = 0.05, 4, 0.75
SAME_SHEET = 3  # two scans with so many pieces in common vouch for those whose edges are too plain to tell

Pair = tuple[int, int, bool]
"""An earlier piece, a later one, and whether that is turned round."""


class Twins(NamedTuple):
    same: dict[int, int]
    """Each fragment that shows the same piece as an earlier one, and that one."""
    doubted: dict[int, int]
    """Likewise, where only the print is known to be the same."""


def twins(measures: np.ndarray, first_new: int, packed: Callable[[int], Packed], progress: Progress) -> Twins:
    """Of the fragments from `first_new` on."""
    usable, found = np.flatnonzero(measures["signature"].any(1)), Twins({}, {})
    start, scans = int(np.searchsorted(usable, first_new)), measures["scan"]
    if start == len(usable) or (scans[usable] == scans[usable[0]]).all():
        return found
    signatures = measures["signature"][usable] / np.float32(UNIT)
    search = _near if (len(usable) - start) * len(usable) <= ALL_PAIRS else _near_by_index
    with repeatable():
        near = [(int(usable[a]), int(usable[b]), turned) for b, a, turned in search(signatures, start)]
    areas = np.log(measures["shape"][:, :2].prod(1))

    def compared(pairs: list[Pair]) -> dict[Pair, Likeness]:
        pairs = sorted(
            p for p in pairs if scans[p[0]] != scans[p[1]] and np.ptp(areas[[*p[:2]]]) <= SAME_AREA
        )
        runs, long = in_runs(int(measures["size"][a].prod()) for a, _, _ in pairs)
        tasks = ([(packed(a), packed(b), turned) for a, b, turned in pairs[run]] for run in runs)
        each = in_tasks(_compared, tasks, len(runs), "Looking for second scans", progress, long=long)
        return dict(zip(pairs, (verdict for run in each for verdict in run), strict=True)) if runs else {}

    verdicts = compared(near)
    printed = {pair: own for pair, own in verdicts.items() if own.inked and own.unmatched < OTHER_MARK}
    same = [pair for pair, own in printed.items() if own.same_cut]
    shared, stacked = Counter((scans[a], scans[b]) for a, b, _ in same), False
    if same:
        usual = np.quantile([printed[pair].faintly for pair in same], USUAL_PAIR, method="lower")
        faint = FAINT_MARK + STANDS_OUT * max(usual, 0)
        verdicts |= compared(_left_over(measures, same))
        cut = {pair: own for pair, own in verdicts.items() if own.same_cut}
        alike = [pair for pair, own in cut.items() if own.unmatched < OTHER_MARK and own.faintly < faint]
        stacked = bool(
            {piece for pair in cut for piece in pair[:2]} - {piece for pair in alike for piece in pair[:2]}
        )
    for (a, b, _), own in printed.items():
        proven = own.same_cut or shared[scans[a], scans[b]] >= SAME_SHEET
        kept = found.same if proven and not stacked else found.doubted
        kept.setdefault(b, kept.get(a, a))
    return found


def _left_over(measures: np.ndarray, same: list[Pair]) -> list[Pair]:
    """Of the pieces that have no twin, the pairs that are nearest in shape."""
    from scipy.spatial import KDTree  # few piles come so far

    free = np.setdiff1d(np.arange(len(measures)), [piece for pair in same for piece in pair[:2]])
    if len(free) < 2:
        return []
    shapes = np.log(measures["shape"][free])
    gaps, others = KDTree(shapes).query(shapes, min(len(free), NEIGHBOURS))
    own, other = np.repeat(free, others.shape[1]), free[others.ravel()]
    usable = (measures["scan"][own] != measures["scan"][other]) & (gaps.ravel() < SAME_SHAPE)
    closest = np.flatnonzero(usable)[np.argsort(gaps.ravel()[usable], kind="stable")][:LEFT_OVER]
    pairs = np.unique(np.sort(np.column_stack([own, other])[closest], axis=1), axis=0).tolist()
    return [(a, b, turned) for a, b in pairs for turned in (False, True)]


def _near(signatures: np.ndarray, first: int) -> Iterator[tuple[int, int, bool]]:
    """For each signature from `first` on, the earlier one that is most like it, as it is or turned round."""
    for start in range(first, len(signatures), BLOCK):
        block = signatures[start : start + BLOCK]
        for turned in False, True:
            rows = np.ascontiguousarray(block[:, ::-1]) if turned else block
            likeness = rows @ signatures[: start + BLOCK].T
            likeness[:, start:] = np.tril(likeness[:, start:], -1)
            for row in np.flatnonzero(likeness.max(1) >= NEAR).tolist():
                yield start + row, int(likeness[row].argmax()), turned


def _near_by_index(signatures: np.ndarray, first: int) -> Iterator[tuple[int, int, bool]]:
    """As `_near`, without comparing all pairs."""
    queries, squares = np.r_[signatures[first:], signatures[first:, ::-1]], np.square(signatures).sum(1)
    others, distances = nearest(signatures, queries, NEIGHBOURS, cells_searched=CELLS_SEARCHED)
    own = np.tile(np.arange(first, len(signatures)), 2)
    likeness = (squares[own, None] + squares[others] - distances) / 2
    earlier = (likeness >= NEAR) & (others >= 0) & (others < own[:, None])
    for row in np.flatnonzero(earlier.any(1)).tolist():
        yield int(own[row]), int(others[row, earlier[row].argmax()]), 2 * row >= len(own)


def _compared(pairs: list[tuple[Packed, Packed, bool]]) -> list[Likeness]:
    return [likeness_of(unpack(a), unpack(b), turned) for a, b, turned in pairs]
