"""Which way up a picture of writing is, and how far its lines are from level.

Pictures are uint8 grey on white paper, and may be whole pages or single pieces. The way up is read by a
small convolutional network, which `python -m training.upright` fits to pages of our own making.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

INK_BELOW = 150  # grey level; paper has been evened to white
PATCH = 48  # pixels: a few letters at 150 dpi
STRIDES = 2, 2, 2, 1  # of the network's convolutions
AT_ONCE = 48  # patches, whose units then stay in the processor's cache
FAINTEST = 60  # grey levels between paper and ink, under which a patch is bare
FEWEST_INKED = 40  # pixels of a patch; fewer are a speck
WIDEST_STROKE = 4.0  # pixels; a picture with wider strokes is shrunk to this before it is read
SUREST_PATCH = 3.0  # nats; one patch may hold a stamp or a note that lies another way

BAND = 32  # pixels: so narrow a band of a picture shows its lines as level, even when they lean
LINE_SCALES = 1.0, 6.0  # pixels; rows of ink are compared at the detail between these two blurs
SKEW_STEP = np.radians(0.05)
CLEAR_LINES = 2.0  # the `Skew.clarity` from which a picture has lines to be levelled by


class Skew(NamedTuple):
    angle: float
    """Radians by which the lines are turned clockwise on screen. Turning by minus this levels them."""
    clarity: float
    """How well the bands' rows of ink agree at that angle: about 0 without lines. See `CLEAR_LINES`."""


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
    logits = np.concatenate([_network(run) for run in runs]).reshape(-1, 4, 4)
    mean = np.mean([np.roll(logits[:, turns], turns, axis=1) for turns in range(4)], axis=0)
    evidence = np.maximum(mean - mean.max(1, keepdims=True), -SUREST_PATCH).sum(0, dtype=float)
    return evidence - evidence.mean()


def upright_evidence(grey: np.ndarray, *, patches: int = 64) -> float:
    """The log odds that writing is upright and not upside down (see `quarter_turn_evidence`)."""
    evidence = quarter_turn_evidence(grey, patches=patches)
    return float(evidence[0] - evidence[2])


def text_skew(grey: np.ndarray, *, reach: float = np.radians(8)) -> Skew:
    """The lean of lines of writing that are within `reach` radians of level; 15 degrees at the most."""
    starts = np.arange(0, grey.shape[1], BAND)
    ink = np.add.reduceat(255 - grey, starts, axis=1, dtype=np.float32).T
    return skew_of_bands(ink, np.column_stack([starts, np.zeros(len(starts))]), reach=reach)


def skew_of_bands(ink: np.ndarray, corners: np.ndarray, *, reach: float = np.radians(8)) -> Skew:
    """The same from narrow upright bands: their ink by row (n, rows), and their top middles (n, 2).

    The angle is the one along which the bands' ink adds up to the sharpest profile.
    """
    fine, coarse = (
        cv2.GaussianBlur(ink.astype(np.float32), (0, 1), scale, borderType=cv2.BORDER_REPLICATE)
        for scale in LINE_SCALES
    )
    detail = np.sign(fine - coarse) * np.sqrt(
        np.abs(fine - coarse)
    )  # one black rule must not outvote the text
    alone = float((detail**2).sum())
    if alone < 1:
        return Skew(0.0, 0.0)

    def agreement(angle: float) -> float:
        tops = corners[:, 1] - np.tan(angle) * corners[:, 0]
        whole, part = np.divmod(tops - tops.min(), 1)
        rows = (whole.astype(int)[:, None] + np.arange(ink.shape[1])).ravel()
        profile = np.append(np.bincount(rows, (detail * (1 - part[:, None])).ravel()), 0)
        profile[1:] += np.bincount(rows, (detail * part[:, None]).ravel())
        return float(profile @ profile) / alone - 1

    count = int(reach / SKEW_STEP) // 5
    rough = max(5 * SKEW_STEP * np.arange(-count, count + 1), key=agreement)
    angle = max(rough + SKEW_STEP * np.arange(-4, 5), key=agreement)
    return Skew(float(angle), agreement(angle))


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
    """float32: each patch's ink, from 0 on its paper to 1 at its darkest."""
    ink = patches.max((1, 2), keepdims=True) - patches.astype(np.float32)
    return ink / np.maximum(ink.max((1, 2), keepdims=True), FAINTEST)


def stroke_width(grey: np.ndarray) -> float:
    """In pixels: the usual run of ink along a row, which a few black areas do not change."""
    ends = np.flatnonzero(np.diff(grey[::3] < INK_BELOW, prepend=False, append=False))
    return float(np.median(ends[1::2] - ends[::2])) if len(ends) else 1.0


def _at_reading_size(grey: np.ndarray) -> np.ndarray:
    scale = WIDEST_STROKE / stroke_width(grey)
    if scale > 0.75 or min(grey.shape) * scale < PATCH / 3:
        return grey
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _network(patches: np.ndarray) -> np.ndarray:
    """(n, 4): logits for the clockwise quarter turns that each patch needs."""
    # Channels, rows, columns, patches: with the patches last, windows are gathered in long runs.
    weights, units = _weights(), np.ascontiguousarray(network_input(patches).transpose(1, 2, 0))[None]
    for layer, stride in enumerate(STRIDES):
        kernel = weights[f"kernel{layer}"]  # rows, columns, in, out
        windows = sliding_window_view(units, kernel.shape[:2], axis=(1, 2))[:, ::stride, ::stride]
        units = np.tensordot(kernel.transpose(3, 0, 1, 2), windows.transpose(4, 5, 0, 1, 2, 3), axes=3)
        units += weights[f"bias{layer}"][:, None, None, None]
        np.maximum(units, 0, out=units)
    return units.mean((1, 2)).T @ weights["readout"]


@cache
def _weights() -> dict[str, np.ndarray]:
    with files("engine").joinpath("upright.npz").open("rb") as file:
        return {name: array.astype(np.float32) for name, array in np.load(file).items()}
