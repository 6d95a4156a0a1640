"""Which way up a picture of writing is.

Pictures are uint8 grey on white paper, and may be whole pages or single pieces. The way up is read by a
small convolutional network, which `python -m training.upright` fits to pages of our own making.
"""

import cv2
import numpy as np

from engine.nets import runtime

INK_BELOW = 150  # grey level; paper has been evened to white
PATCH = 48  # pixels: a few letters at 150 dpi
AT_ONCE = 48  # patches, whose units then stay in the processor's cache
FAINTEST = 60  # grey levels between paper and ink, under which a patch is bare
FEWEST_INKED = 40  # pixels of a patch; fewer are a speck
WIDEST_STROKE = 4.0  # pixels; a picture with wider strokes is shrunk to this before it is read
SUREST_PATCH = 3.0  # nats; one patch may hold a stamp or a note that lies another way


def quarter_turn_evidence(grey: np.ndarray, *, patches: int = 64) -> np.ndarray:
    """(4,): log likelihoods, with a mean of 0, that 0 to 3 clockwise quarter turns stand the writing up.

    Its lines should be within about 10 degrees of level or plumb. At most `patches` places are read, at
    about 0.2 ms each. The evidence of separate pieces adds up, and a lead of 10 is a clear answer.
    """
    found = inked_patches(_at_reading_size(grey), patches)
    if not len(found):
        return np.zeros(4)
    # Reading each patch all four ways round makes the answer turn exactly with the picture.
    turned = np.stack([np.rot90(found, -turns, (1, 2)) for turns in range(4)], axis=1)
    runs = np.array_split(turned.reshape(-1, PATCH, PATCH), -(-4 * len(found) // AT_ONCE))
    logits = np.concatenate([runtime.run("upright", network_input(run)) for run in runs]).reshape(-1, 4, 4)
    mean = np.mean([np.roll(logits[:, turns], turns, axis=1) for turns in range(4)], axis=0)
    evidence = np.maximum(mean - mean.max(1, keepdims=True), -SUREST_PATCH).sum(0, dtype=float)
    return evidence - evidence.mean()


def inked_patches(grey: np.ndarray, most: int) -> np.ndarray:
    """uint8 (n, PATCH, PATCH): the tiles of a picture with the most detail both across and down."""
    tiles = np.maximum(np.rint(np.array(grey.shape) / PATCH).astype(int), 1)
    spare = tiles * PATCH - grey.shape
    padded = np.pad(
        grey, [(max(each, 0) // 2, (max(each, 0) + 1) // 2) for each in spare], constant_values=255
    )
    top, left = np.maximum(-spare, 0) // 2
    tiled = padded[top : top + tiles[0] * PATCH, left : left + tiles[1] * PATCH]
    found = tiled.reshape(tiles[0], PATCH, tiles[1], PATCH).swapaxes(1, 2).reshape(-1, PATCH, PATCH)
    inked = found < found.max((1, 2), keepdims=True).astype(np.int16) - FAINTEST
    detail = np.minimum(*(np.count_nonzero(np.diff(inked, axis=axis), axis=(1, 2)) for axis in (1, 2)))
    best = np.argsort(-detail, kind="stable")
    best = best[detail[best] >= FEWEST_INKED]
    return found[best[:: max(len(best) // (2 * most), 1)][:most]]  # from all over the busier half


def network_input(patches: np.ndarray) -> np.ndarray:
    """float32 (n, 1, PATCH, PATCH): each patch's ink, from 0 on its paper to 1 at its darkest."""
    ink = patches.max((1, 2), keepdims=True) - patches.astype(np.float32)
    return (ink / np.maximum(ink.max((1, 2), keepdims=True), FAINTEST))[:, None]


def stroke_width(grey: np.ndarray) -> float:
    """In pixels: the usual run of ink along a row, which a few black areas do not change."""
    ends = np.flatnonzero(np.diff(grey[::3] < INK_BELOW, prepend=False, append=False))
    return float(np.median(ends[1::2] - ends[::2])) if len(ends) else 1.0


def _at_reading_size(grey: np.ndarray) -> np.ndarray:
    scale = WIDEST_STROKE / stroke_width(grey)
    if scale > 0.75 or min(grey.shape) * scale < PATCH / 3:
        return grey
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
