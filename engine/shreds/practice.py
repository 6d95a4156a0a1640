"""Imaginary cuts through whole paper, worn as a shredder wears them: what both stroke models learn from."""

from collections.abc import Sequence

import cv2
import numpy as np

DEPTH = 20  # pixels of paper beside an edge that the models see
UNSEEN = -0.3  # stands for the ink beyond the far edge of a narrow shred
WIDEST_GAP = 2.0  # pixels that the two sides of a cut lose between them, on average, at a wear of 1
PRACTICE_ROWS = 28
BLANK_INTEREST = 0.05  # how often blank paper is cut, against inked: it has little to teach
PRACTICE_SHREDS = 400  # enough of a pile to learn its ink from


def cut_windows(
    ink: np.ndarray, x: np.ndarray, y: np.ndarray, wear: float, rng: np.random.Generator, depth: int = DEPTH
) -> np.ndarray:
    """(2, cuts, rows, depth): the ink to the left and right of the paths (x, y), each (cuts, rows).

    Column 0 is at the edge. The right side is given a half turn, so that both are a shred's right edge.
    """
    cuts, rows = x.shape
    inwards = np.arange(depth, dtype=np.float32) + 0.5
    shape = 2, cuts, rows
    nicks = 5 * np.maximum(wander(rng, shape, 14) - 2.8 + 1.5 * wear, 0) * (wear > 0)
    # The loss may be negative: a torn edge has a bevel of bare fibres, which pushes the print inwards.
    lost = wear * WIDEST_GAP * (rng.uniform(-0.4, 1.4, (2, cuts, 1)) + 0.5 * wander(rng, shape, 25))
    lost += nicks + (0.1 + 0.5 * wear) * wander(rng, shape, 3)
    slip = rng.uniform(-0.3, 0.3, (2, cuts, 1)) + (0.1 + wear) * wander(rng, shape, 90)
    shear = (0.01 + 0.06 * wear) * wander(rng, shape, 120)
    outwards = np.array([-1, 1], np.float32)[:, None, None, None]
    across = x[..., None] + outwards * (lost[..., None] + inwards)
    down = (y + slip)[..., None] + shear[..., None] * inwards
    across, down = (each.astype(np.float32).reshape(2 * cuts, -1) for each in (across, down))
    windows = cv2.remap(ink, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT).reshape(*shape, depth)
    # The blade peels the printed surface from the last pixel or two, and the scanner shades what is left.
    bevel = wear * rng.exponential(0.8, (2, cuts, 1)) * np.exp(0.6 * wander(rng, shape, 12))
    windows[..., :6] *= np.clip(inwards[:6] + 0.6 - bevel[..., None], 0, 1)
    shadow = rng.exponential(0.02 + 0.06 * wear, (2, cuts, 1)) * np.exp(0.8 * wander(rng, shape, 4))
    windows[..., :2] += np.minimum(shadow, 0.8)[..., None] * [1, 0.3]
    windows[1] = windows[1, :, ::-1]
    return windows


def wander(rng: np.random.Generator, shape: tuple[int, ...], length: int) -> np.ndarray:
    """Smooth random curves of about unit spread along the last axis, which turn every `length` samples."""
    knots = rng.standard_normal((int(np.prod(shape[:-1])), shape[-1] // length + 3), np.float32)
    curves = cv2.resize(knots, (knots.shape[1] * length, len(knots)), interpolation=cv2.INTER_CUBIC)
    start = length // 2 + rng.integers(length)
    return curves[:, start : start + shape[-1]].reshape(shape)


def practice_cuts(
    inks: Sequence[np.ndarray],
    masks: Sequence[np.ndarray],
    count: int,
    depth: int,
    wear: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """(2, about count, PRACTICE_ROWS, depth): cuts down a pile's own shreds, with paper on both sides."""
    chosen = rng.permutation(len(inks))[:PRACTICE_SHREDS]
    room = np.ones((PRACTICE_ROWS + 2, 2 * (depth + round(wear * WIDEST_GAP)) + 1), np.uint8)
    sheet, places = [], []
    tallest = max(len(inks[index]) for index in chosen)
    for index in chosen:
        padding = (0, tallest - len(inks[index])), (0, 0)
        sheet.append(np.pad(inks[index], padding))
        places.append(np.pad(cv2.erode(masks[index].view(np.uint8), room, borderValue=0), padding))
    ink, (y, x) = np.hstack(sheet), np.nonzero(np.hstack(places))
    if not len(x):
        return np.zeros((2, 0, PRACTICE_ROWS, depth), np.float32)
    interest = np.where(cv2.dilate(ink, np.ones((PRACTICE_ROWS // 2, depth)))[y, x] > 0.4, 1, BLANK_INTEREST)
    at = rng.choice(len(x), count, p=interest / interest.sum())
    across, down = (axis[at, None] + rng.uniform(-0.5, 0.5, (count, 1)) for axis in (x, y))
    down = down + np.arange(PRACTICE_ROWS) - PRACTICE_ROWS // 2
    return cut_windows(ink, np.broadcast_to(across, down.shape), down, wear, rng, depth)
