"""Noticing a piece that was scanned twice: the same outline and the same ink, on two scans.

Each piece is laid along its principal axis and reduced to a small signature. Near signatures are compared
pixel by pixel. Ink that is the same all along or all across a piece, such as a ruled line, is left out of
both steps, because a piece's neighbours share it.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from engine.intake.held import box_of
from engine.model import Fragment

CELLS = 240  # in a signature
BLOCK = 1024  # signatures compared at once
NEAR = 0.75  # the correlation of two signatures that earns a closer look
SAME_AREA = 0.08  # in log units
SAME_INK = 0.9  # the correlation of two scans of one piece; like lines of two pages stay far below it
SAME_OUTLINE = 0.93  # the share of their paper that they have in common
SAME_WIGGLES, STRAIGHT = 0.6, 0.4  # the correlation of two scans' widths, unless they vary by so few pixels
LEAST_INK = 30  # black pixels' worth of detail, about two letters: less may be alike by chance
BLUR = 1.2  # pixels, which forgives a second scan's other sampling
STRETCH = 200  # pixels of a long piece that are aligned at once, since it never lies quite the same twice
SLIP = 4  # pixels


def twins(fragments: Sequence[Fragment], first_new: int = 0) -> dict[int, int]:
    """Each fragment from `first_new` on that shows the same piece as an earlier one, and that one."""
    usable = [index for index, fragment in enumerate(fragments) if not (fragment.blank or box_of(fragment))]
    scans = {(fragments[index].sha256, fragments[index].frame) for index in usable}
    if len(scans) < 2 or usable[-1] < first_new:
        return {}
    sizes = np.median([sorted(fragments[index].size) for index in usable], axis=0)
    across = int(np.clip(np.sqrt(CELLS * sizes[0] / sizes[1]), 5, 15))
    signatures = np.stack([_signature(fragments[index], (across, CELLS // across)) for index in usable])
    found: dict[int, int] = {}
    for later, earlier, turned in _near(signatures):
        a, b = usable[earlier], usable[later]
        if b >= first_new and b not in found and _same(fragments[a], fragments[b], turned):
            found[b] = found.get(a, a)
    return found


def _near(signatures: np.ndarray) -> Iterator[tuple[int, int, bool]]:
    """For each signature, the earlier one that is most like it, as it is or turned round."""
    for start in range(0, len(signatures), BLOCK):
        block = signatures[start : start + BLOCK]
        for turned in False, True:
            rows = np.ascontiguousarray(block[:, ::-1]) if turned else block
            likeness = np.tril(rows @ signatures[: start + BLOCK].T, start - 1)
            for row in np.flatnonzero(likeness.max(1) >= NEAR).tolist():
                yield start + row, int(likeness[row].argmax()), turned


def _on_axis(fragment: Fragment) -> tuple[np.ndarray, np.ndarray]:
    """Its darkness and its mask, with its principal axis upright. Shreds stand so already."""
    ink, mask = 255 - fragment.grey, fragment.mask.astype(np.uint8)
    if len(fragment.rim) or mask.all():
        return ink, mask
    moments = cv2.moments(mask, binaryImage=True)
    angle = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2) - 90
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = (fragment.polygon() + np.divide(fragment.size, 2)) @ turn[:, :2].T
    turn[:, 2] = -corners.min(0)
    size = (np.ptp(corners, axis=0).astype(int) + 1).tolist()
    return cv2.warpAffine(ink, turn, size), cv2.warpAffine(mask, turn, size, flags=cv2.INTER_NEAREST)


def _detail(ink: np.ndarray) -> np.ndarray:
    detail = ink - ink.mean(0, dtype=np.float32)
    return detail - detail.mean(1, keepdims=True)


def _signature(fragment: Fragment, size: tuple[int, int]) -> np.ndarray:
    detail = _detail(cv2.resize(_on_axis(fragment)[0], size, interpolation=cv2.INTER_AREA)).ravel()
    return detail / (np.linalg.norm(detail) + 1)


def _same(a: Fragment, b: Fragment, turned: bool) -> bool:
    if (a.sha256, a.frame) == (b.sha256, b.frame) or abs(np.log(a.mask.sum() / b.mask.sum())) > SAME_AREA:
        return False
    if len(a.rim) and len(b.rim) and not _same_wiggles(a.rim, b.rim[::-1] if turned else b.rim):
        return False
    (ink, mask), other = _on_axis(a), _on_axis(b)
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
