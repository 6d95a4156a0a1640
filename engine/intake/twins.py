"""Noticing a piece that was scanned twice: the same outline and the same ink, on two scans.

Pieces whose signatures are near are compared pixel by pixel, again without ruled lines and the like.
"""

from collections.abc import Callable, Iterator
from itertools import compress

import cv2
import numpy as np

from engine.intake.runs import in_runs
from engine.intake.signature import UNIT, on_axis
from engine.model import Fragment
from engine.model.packing import Packed, unpack
from engine.nearest import nearest
from engine.work import Progress, in_tasks, repeatable

BLOCK = 256  # signatures compared at once
ALL_PAIRS = 50_000_000  # up to so many pairs are compared, in about a second; beyond it an index is searched
CELLS_SEARCHED, NEIGHBOURS = 8, 4  # a second scan is far nearer than any other piece, so few are enough
NEAR = 0.75  # the correlation of two signatures that earns a closer look
SAME_AREA = 0.08  # in log units
SAME_INK = 0.9  # the correlation of two scans of one piece; like lines of two pages stay far below it
SAME_OUTLINE = 0.93  # the share of their paper that they have in common
SAME_WIGGLES, STRAIGHT = 0.6, 0.4  # the correlation of two scans' widths, unless they vary by so few pixels
LEAST_INK = 30  # black pixels' worth of detail, about two letters: less may be alike by chance
BLUR = 1.2  # pixels, which forgives a second scan's other sampling
STRETCH = 200  # pixels of a long piece that are aligned at once, since it never lies quite the same twice
SLIP = 4  # pixels


def twins(
    measures: np.ndarray, first_new: int, packed: Callable[[int], Packed], progress: Progress
) -> dict[int, int]:
    """Each fragment from `first_new` on that shows the same piece as an earlier one, and that one."""
    usable = np.flatnonzero(measures["signature"].any(1))
    start, scans = int(np.searchsorted(usable, first_new)), measures["scan"]
    if start == len(usable) or (scans[usable] == scans[usable[0]]).all():
        return {}
    signatures = measures["signature"][usable] / np.float32(UNIT)
    search = _near if (len(usable) - start) * len(usable) <= ALL_PAIRS else _near_by_index
    with repeatable():
        near = [(int(usable[a]), int(usable[b]), turned) for b, a, turned in search(signatures, start)]
    areas = np.log(measures["shape"][:, :2].prod(1))
    pairs = sorted(
        (a, b, turned)
        for a, b, turned in near
        if scans[a] != scans[b] and abs(areas[a] - areas[b]) <= SAME_AREA
    )
    runs, long = in_runs(int(measures["size"][a].prod()) for a, _, _ in pairs)
    tasks = ([(packed(a), packed(b), turned) for a, b, turned in pairs[run]] for run in runs)
    found: dict[int, int] = {}
    if runs:
        verdicts = in_tasks(_compared, tasks, len(runs), "Looking for second scans", progress, long=long)
        for a, b, _ in compress(pairs, [same for run in verdicts for same in run]):
            found.setdefault(b, found.get(a, a))
    return found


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


def _compared(pairs: list[tuple[Packed, Packed, bool]]) -> list[bool]:
    return [_same(unpack(a), unpack(b), turned) for a, b, turned in pairs]


def _same(a: Fragment, b: Fragment, turned: bool) -> bool:
    if len(a.rim) and len(b.rim) and not _same_wiggles(a.rim, b.rim[::-1] if turned else b.rim):
        return False
    (ink, mask), other = on_axis(a), on_axis(b)
    other_ink, other_mask = (
        cv2.resize(layer[::-1, ::-1] if turned else layer, ink.shape[::-1], interpolation=how)
        for layer, how in zip(other, (cv2.INTER_LINEAR, cv2.INTER_NEAREST), strict=True)
    )
    if np.count_nonzero(mask & other_mask) < SAME_OUTLINE * min(mask.sum(), other_mask.sum()):
        return False
    inner = cv2.erode(mask & other_mask, np.ones((5, 5)), None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
    these, those = (_inner_detail(layer, inner) for layer in (ink, other_ink))
    energies = np.square(these).sum(), np.square(those).sum()
    if min(energies) < LEAST_INK:
        return False
    padded, shared = np.pad(those, SLIP), 0.0
    for top in range(0, len(these), STRETCH):
        part = these[top : top + STRETCH]
        shared += cv2.matchTemplate(padded[top : top + len(part) + 2 * SLIP], part, cv2.TM_CCORR).max()
    return bool(shared >= SAME_INK * np.sqrt(np.prod(energies)))


def _same_wiggles(rim: np.ndarray, other: np.ndarray) -> bool:
    """Two copies of a page may be cut alike and bear the same ink, but blades never wander twice alike."""
    if len(rim) < 10 * SLIP:
        return True
    widths = [cv2.resize(np.diff(edges, axis=1), (1, len(rim)))[SLIP:-SLIP] for edges in (rim, other)]
    usual = np.median(widths[0])
    these, those = (
        cv2.GaussianBlur(np.clip(w - np.median(w), -usual / 10, usual / 10), (0, 0), 2) for w in widths
    )
    these, those = (wiggle - cv2.GaussianBlur(wiggle, (0, 0), 30) for wiggle in (these, those))
    if min(these.std(), those.std()) < STRAIGHT:
        return True
    return bool(cv2.matchTemplate(those, these[SLIP:-SLIP], cv2.TM_CCOEFF_NORMED).max() > SAME_WIGGLES)


def _inner_detail(ink: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Marks the size of strokes, from 0 to 1, less what runs right across or along the piece."""
    weight = inner.astype(np.float32)
    smooth = cv2.GaussianBlur(ink / np.float32(255), (0, 0), BLUR) * weight
    detail = smooth - cv2.blur(smooth, (15, 15)) / (cv2.blur(weight, (15, 15)) + 1e-3) * weight
    for axis in 0, 1:
        detail -= weight * detail.sum(axis, keepdims=True) / (weight.sum(axis, keepdims=True) + 1e-3)
    return detail
