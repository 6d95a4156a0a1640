"""What two pieces have in common: their print, their cut, or both."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.signature import on_axis
from engine.model import Fragment

SAME_OUTLINE = 0.93  # the share of their paper that they have in common
SAME_TEAR = 0.97  # likewise, for outlines that are taken to be one tear
SAME_WIGGLES, STRAIGHT = 0.6, 0.4  # the correlation of two scans' widths, unless they vary by so few pixels
PLAIN_CORNERS = 8  # an outline with no more was made by straight cuts
LEAST_INK = 30  # black pixels' worth of detail, about two letters: less may be alike by chance
RESAMPLING = 0.1, 0.03  # of a tile's ink: what two scans of it may differ by, at most and as a rule
OTHER_MARK = 0.33  # unmatched: a 3 for an 8 leaves 0.5 or more, and a second scan seldom over 0.2
BLUR = 1.2  # pixels, which forgives a second scan's other sampling
TILE = 16  # pixels that are aligned at once, since a piece never lies quite the same twice
SLIP, FINER = 4, 5  # pixels by which it may be out, and the steps tried within each


class Likeness(NamedTuple):
    same_cut: bool
    """Whether they have one irregular outline. Any copy of a page could have plain edges like another's."""
    unmatched: float
    """Black pixels' worth of detail that only one has, in the tile where they differ most."""
    faintly: float
    """The same, with less forgiven. Only beside that of other pairs does it mean anything."""
    inked: bool
    """Whether there is too much print for it to be alike by chance."""


UNLIKE = Likeness(False, np.inf, np.inf, False)


def likeness_of(a: Fragment, b: Fragment, turned: bool) -> Likeness:
    """`turned` says that b lies the other way round."""
    shreds = bool(len(a.rim) and len(b.rim))
    wiggles = _wiggles_agree(a.rim, b.rim[::-1] if turned else b.rim) if shreds else None
    if wiggles is False:
        return UNLIKE
    (ink, mask), other = on_axis(a), on_axis(b)
    other_ink, other_mask = (
        cv2.resize(layer[::-1, ::-1] if turned else layer, ink.shape[::-1], interpolation=how)
        for layer, how in zip(other, (cv2.INTER_LINEAR, cv2.INTER_NEAREST), strict=True)
    )
    if (overlap := np.count_nonzero(mask & other_mask) / min(mask.sum(), other_mask.sum())) < SAME_OUTLINE:
        return UNLIKE
    same_cut = wiggles if shreds else overlap >= SAME_TEAR and _is_ragged(a)
    inner = cv2.erode(mask & other_mask, np.ones((5, 5)), None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
    these, those = (_inner_detail(layer, inner) for layer in (ink, other_ink))
    energy, other_energy = np.square(these).sum(), np.square(those).sum()
    those *= np.sqrt(energy / other_energy) if min(energy, other_energy) >= LEAST_INK else 1
    these, those = (cv2.GaussianBlur(each, (0, 0), 1) for each in (these, those))  # slips fade; marks stay
    unmatched, faintly = np.maximum(_unmatched(these, those), _unmatched(those, these)).tolist()
    return Likeness(bool(same_cut), unmatched, faintly, bool(max(energy, other_energy) >= LEAST_INK))


def _unmatched(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """For each `RESAMPLING`: the squared difference in the worst tile, with each moved to fit best.

    It stops at the first `OTHER_MARK`, since one is enough to tell two pieces apart.
    """
    padded, reach, worst = np.pad(those, SLIP), TILE + 2 * SLIP, np.full(len(RESAMPLING), -np.inf)
    for y, x in product(*(range(0, side, TILE) for side in these.shape)):
        around, tile = padded[y : y + reach, x : x + reach], these[y : y + TILE, x : x + TILE]
        left = _least(cv2.matchTemplate(around, tile, cv2.TM_SQDIFF))
        worst = np.maximum(worst, left - np.multiply(RESAMPLING, np.square(tile).sum()))
        if worst[0] >= OTHER_MARK:
            break
    return worst


def _least(table: np.ndarray) -> float:
    """The lowest point of a smooth surface, which lies between its samples."""
    return float(cv2.resize(table, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LANCZOS4).min())


def _is_ragged(piece: Fragment) -> bool:
    return len(cv2.approxPolyDP(piece.polygon().astype(np.float32), SLIP / 2, True)) > PLAIN_CORNERS


def _wiggles_agree(rim: np.ndarray, other: np.ndarray) -> bool | None:
    """Blades never wander twice alike. None if the edges are too short or straight to tell."""
    if len(rim) < 10 * SLIP:
        return None
    widths = [cv2.resize(np.diff(edges, axis=1), (1, len(rim)))[SLIP:-SLIP] for edges in (rim, other)]
    usual = np.median(widths[0])
    these, those = (
        cv2.GaussianBlur(np.clip(w - np.median(w), -usual / 10, usual / 10), (0, 0), 2) for w in widths
    )
    these, those = (wiggle - cv2.GaussianBlur(wiggle, (0, 0), 30) for wiggle in (these, those))
    if min(these.std(), those.std()) < STRAIGHT:
        return None
    return bool(cv2.matchTemplate(those, these[SLIP:-SLIP], cv2.TM_CCOEFF_NORMED).max() > SAME_WIGGLES)


def _inner_detail(ink: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Marks the size of strokes, from 0 to 1, less what runs right across or along the piece."""
    weight = inner.astype(np.float32)
    smooth = cv2.GaussianBlur(ink / np.float32(255), (0, 0), BLUR) * weight
    detail = smooth - cv2.blur(smooth, (15, 15)) / (cv2.blur(weight, (15, 15)) + 1e-3) * weight
    for axis in 0, 1:
        detail -= weight * detail.sum(axis, keepdims=True) / (weight.sum(axis, keepdims=True) + 1e-3)
    return detail
