"""Trying every edge against every other at every offset, by the fast Fourier transform.

The search adds up the cues in a linear form. What it finds is then scored exactly.
"""

from itertools import product

import numpy as np
from scipy import fft

from engine.shreds import wiggles
from engine.shreds.cues import Model
from engine.shreds.machine import Seams
from engine.shreds.strokes import UNIT
from engine.work import Progress, in_tiles

TILE = 128, 512  # edges by edges, for one core
ROWS_AT_ONCE = 4  # so that the scores of all their offsets stay in the processor's cache
LEAST_SHARED = 0.09  # of a shred's length: a shorter contact is a corner
OTHER_WAY_UP = 4.0  # log odds from which a shred is tried only the way up that its ends show
LONGEST = 1.15  # usual lengths of an edge that are searched
SURE_CORRELATION = 0.7  # the linear form cannot forgive a spoilt edge, so it trusts none beyond this
WIGGLE_WEIGHT = 0.7
LINE_WEIGHT = 12.0  # nats between ruled lines that meet and lines half a pitch out, over a whole shred


def search(model: Model, *, ends: bool, count: int, progress: Progress) -> Seams:
    """The `count` best partners of each end, or of each half of each side."""
    edges = model.edges
    every = np.arange(int(ends), len(edges), 2)
    every = every[~edges.flat[every]]
    forwards = (edges.as_fed[every // 4] + max(model.machine.unturned - 1, 0)) * np.where(
        every % 4 < 2, 1, -1
    )
    firsts, seconds = every[forwards > -OTHER_WAY_UP], every[forwards < OTHER_WAY_UP]
    tiles = product(
        *(
            np.array_split(each, 1 + len(each) // size)
            for each, size in zip((firsts, seconds), TILE, strict=True)
        )
    )
    tiles_with_edges = [tile for tile in tiles if min(map(len, tile))]
    found = np.zeros((5, 0))
    step = "Matching ends" if ends else "Matching sides"
    for best in in_tiles(lambda tile: _tile(model, *tile, count), tiles_with_edges, step, progress):
        found = np.hstack([found, best])
        if found.shape[1] > 8 * count * len(every):
            found = _leaders(found, count)
    e, f, _, slide, _ = _leaders(found, count)
    return Seams(e.astype(int), f.astype(int), slide)


def _leaders(found: np.ndarray, count: int) -> np.ndarray:
    """Of columns (edge, partner, half, slide, score), the best few for each half of each edge."""
    groups = 2 * found[0] + found[2]
    order = np.lexsort((found[1], -found[4], groups))
    found, groups = found[:, order], groups[order]
    new = np.r_[True, (np.diff(found[:3]) != 0).any(0)][: len(groups)]
    found, groups = found[:, new], groups[new]
    return found[:, np.arange(len(groups)) - np.searchsorted(groups, groups) < count]


def _tile(model: Model, firsts: np.ndarray, seconds: np.ndarray, count: int) -> np.ndarray:
    edges, end = model.edges, firsts[0] % 2
    length = len(model.machine.staggers)
    size = fft.next_fast_len(int(2 * LONGEST * edges.size[1 - end]) + 4, real=True)
    (ours, our_zeros), (theirs, their_zeros) = (
        _spectra(model, each, size, facing=facing) for each, facing in ((firsts, False), (seconds, True))
    )
    theirs = np.ascontiguousarray(theirs.mT)
    if end:
        halves = [np.arange(-1, 2)]
    else:
        least = int(LEAST_SHARED * length)
        halves = np.array_split(np.arange(least, 2 * length - least), 2)
    scores = np.zeros((len(halves), len(firsts), len(seconds)), np.float32)
    offsets = np.zeros(scores.shape, int)
    for rows in (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(firsts), ROWS_AT_ONCE)):
        slid = fft.irfft(ours[:, rows] @ theirs, size, axis=0)
        for half, tried in enumerate(halves):
            block = slid.take(tried, 0, mode="wrap")
            if not end:
                block += model.machine.staggers[tried % length, None, None]
            scores[half, rows] = best = block.max(0)
            offsets[half, rows] = tried[0] + (
                (block == best) * np.arange(len(tried), dtype=np.int16)[:, None, None]
            ).max(0)
    scores += model.way_up(firsts[:, None], seconds)
    scores[:, firsts[:, None] // 4 == seconds // 4] = -np.inf
    slides = offsets + our_zeros[:, None] + their_zeros
    grids = np.broadcast_arrays(
        firsts[:, None], seconds, np.arange(len(halves))[:, None, None], slides, scores
    )
    found = []
    for axis, order in (2, (0, 1, 2, 3, 4)), (1, (1, 0, 2, 3, 4)):
        top = np.argsort(-scores, axis=axis).take(range(min(count, scores.shape[axis])), axis)
        found.append([np.take_along_axis(grids[index], top, axis).ravel() for index in order])
    columns = np.hstack(found)
    return columns[:, np.isfinite(columns[4])]


def _spectra(model: Model, chosen: np.ndarray, size: int, *, facing: bool) -> tuple[np.ndarray, np.ndarray]:
    """(frequencies, edges, channels) of the edges' linear codes, and the y that each counts as 0."""
    edges, machine, end = model.edges, model.machine, chosen[0] % 2
    zeros = np.rint(edges.anchors(chosen, len(machine.staggers)) - edges.start[chosen]).astype(int)
    along = np.arange(size) - (size // 4 if end else size // 32)
    at = edges.samples(chosen, zeros[:, None] + np.where(along < size // 2, along, -size))
    at = np.roll(at, along[0], axis=1)
    present = (at != edges.rows[-1]).astype(np.float32)[..., None]
    rho = np.minimum(machine.shares[end] @ wiggles.CORRELATIONS, SURE_CORRELATION)
    weights = WIGGLE_WEIGHT * machine.density[end] / (1 - rho**2)
    waves = edges.wiggles[at]
    waves /= np.sqrt(
        (waves**2).sum(1, keepdims=True) / (present.sum(1, keepdims=True) + 1) + wiggles.SMOOTHEST**2
    )
    own = model.strokes.own[at] - waves**2 @ (weights * rho**2 / 2)
    own = own[..., None] - present * (weights * (1 - rho**2) * np.log(1 - rho**2)).sum() / 4
    codes = model.strokes.codes[at] * np.float32(UNIT)
    channels = (
        [codes * model.strokes.signs, waves * -(weights * rho), present] if facing else [codes, waves, own]
    )
    if edges.pitch:
        strength = LINE_WEIGHT / 2 / edges.size[1 - end] / (1 + end)
        phases = edges.phases[at][..., None]
        own -= strength / 2 * np.abs(phases)
        channels += (
            [strength * phases.real, -strength * phases.imag] if facing else [phases.real, phases.imag]
        )
    channels.append(own if facing else present)
    stacked = np.concatenate(channels, axis=2, dtype=np.float32)
    return np.ascontiguousarray(fft.rfft(stacked, axis=1).transpose(1, 0, 2)), edges.start[chosen] + zeros
