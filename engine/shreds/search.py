"""Trying every edge against every other at every offset, by the fast Fourier transform.

The search adds up the cues in a linear form, and tries sides at every second pixel. What it finds is
then scored exactly.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import fft

from engine.shreds import wiggles
from engine.shreds.cues import Model
from engine.shreds.machine import Seams, stubs
from engine.shreds.strokes import UNIT
from engine.work import Progress, in_tiles

TILE = 256  # edges by edges, for one core
ROWS_AT_ONCE = 8  # so that the scores of all their offsets stay in the processor's cache
LEAST_SHARED = 0.09  # of a shred's length: a shorter contact is a corner
OTHER_WAY_UP = 4.0  # log odds from which a shred is tried only the way up that its ends show
OVERHANG = 0.08  # of the usual length: how far beyond its chops an edge is searched
SURE_CORRELATION = 0.7  # the linear form cannot forgive a spoilt edge, so it trusts none beyond this
WIGGLE_WEIGHT = 0.7
LINE_WEIGHT = 12.0  # nats between ruled lines that meet and lines half a pitch out, over a whole shred


class Run(NamedTuple):
    """Edges that are searched together."""

    edges: np.ndarray
    anchors: np.ndarray
    """See `Edges.anchors`. A stub comes twice, anchored at either end."""
    facing: int
    """1 or -1 if they all faced one way or the other in the machine, and 0 if that is not known."""


def search(model: Model, *, ends: bool, count: int, progress: Progress) -> Seams:
    """The `count` best partners of each end, or of each half of each side."""
    pairs = combinations_with_replacement(_runs(model, ends), 2)
    tiles = [(one, other) for one, other in pairs if one.facing * other.facing <= 0]
    found = np.zeros((5, 0))
    step = "Matching ends" if ends else "Matching sides"
    for best in in_tiles(lambda tile: _tile(model, *tile, count), tiles, step, progress):
        found = np.hstack([found, best])
        if found.shape[1] > 3 * count * len(model.edges):
            found = _leaders(found, count)
    e, f, _, slide, _ = _leaders(found, count)
    return Seams(e.astype(int), f.astype(int), slide)


def _runs(model: Model, ends: bool) -> list[Run]:
    edges, length = model.edges, len(model.machine.staggers)
    every = np.arange(int(ends), len(edges), 2)
    every = every[~edges.flat[every]]
    short = stubs(edges, every) & (not ends)
    anchors = np.where(short, edges.first[every], edges.anchors(every, length))
    every, anchors = np.r_[every, every[short]], np.r_[anchors, edges.last[every[short]] - length]
    forwards = (edges.as_fed[every // 4] + max(model.machine.unturned, 0)) * np.where(every % 4 < 2, 1, -1)
    facings = np.sign(forwards) * (np.abs(forwards) > OTHER_WAY_UP)
    groups = {facing: np.flatnonzero(facings == facing) for facing in (1, 0, -1)}
    return [
        Run(every[part], anchors[part], facing)
        for facing, group in groups.items()
        for part in np.array_split(group, 1 + len(group) // TILE)
        if len(part)
    ]


def _leaders(found: np.ndarray, count: int) -> np.ndarray:
    """Of columns (edge, partner, half, slide, score), the best few for each half of each edge."""
    groups = 2 * found[0] + found[2]
    order = np.lexsort((-found[4], groups))
    groups = groups[order]
    return found[:, order[np.arange(len(groups)) - np.searchsorted(groups, groups) < count]]


def _tile(model: Model, ours: Run, theirs: Run, count: int) -> np.ndarray:
    scores, slides = _best_slides(model, ours, theirs)
    e, f = ours.edges[:, None], theirs.edges
    scores += model.way_up(e, f)
    scores[:, e // 4 == f // 4] = -np.inf
    halves = np.arange(len(scores))[:, None, None]
    found = []
    for axis, pair in [(2, (e, f)), (1, (f, e))][: 1 if ours is theirs else 2]:
        top = np.argsort(-scores, axis=axis).take(range(min(count, scores.shape[axis])), axis)
        grids = np.broadcast_arrays(*pair, halves, slides, scores)
        found.append([np.take_along_axis(grid, top, axis).ravel() for grid in grids])
    columns = np.hstack(found)
    return columns[:, np.isfinite(columns[4])]


def _best_slides(model: Model, ours: Run, theirs: Run) -> tuple[np.ndarray, np.ndarray]:
    """(halves, ours, theirs) twice: the best score of each pair in each half of its range, and where."""
    staggers, end = model.machine.staggers, ours.edges[0] % 2
    length = len(staggers)
    if end:
        before = int((0.5 + OVERHANG) * model.edges.size[0]) + 1
        stride, rows, halves = 1, 2 * before + 1, [np.arange(-1, 2)]
    else:
        before, least = int(OVERHANG * length), int(LEAST_SHARED * length / 2)
        stride, rows = 2, length + 2 * before
        halves = np.array_split(2 * np.arange(least, max(length - least, least + 2)), 2)
    size = fft.next_fast_len(2 * rows // stride + 2, real=True)
    spectra, starts = [], []
    for run, facing in (ours, False), (theirs, True):
        first = np.rint(run.anchors - model.edges.start[run.edges]).astype(int) - before
        codes = _linear_codes(model, run.edges, first[:, None] + np.arange(rows), facing=facing)
        spectra.append(fft.rfft(codes, stride * size, axis=1)[:, : size // 2 + 1])
        starts.append(model.edges.start[run.edges] + first + before)
    left = np.ascontiguousarray(spectra[0].transpose(1, 0, 2)) / np.float32(stride)
    right = np.ascontiguousarray(spectra[1].transpose(1, 2, 0))
    scores = np.zeros((len(halves), len(ours.edges), len(theirs.edges)), np.float32)
    offsets = np.zeros(scores.shape, int)
    for some in (slice(start, start + ROWS_AT_ONCE) for start in range(0, left.shape[1], ROWS_AT_ONCE)):
        slid = fft.irfft(left[:, some] @ right, size, axis=0)
        for half, tried in enumerate(halves):
            block = slid[(tried + 2 * before) // stride]
            if not end:
                block += staggers[tried % length, None, None]
            scores[half, some] = best = block.max(0)
            # This is `argmax`, in a form that is many times faster along the first axis.
            numbers = np.arange(len(tried), dtype=np.int16)[:, None, None]
            offsets[half, some] = tried[((block == best) * numbers).max(0)]
    return scores, offsets + starts[0][:, None] + starts[1]


def _linear_codes(model: Model, chosen: np.ndarray, along: np.ndarray, *, facing: bool) -> np.ndarray:
    """(edges, samples, channels), whose products with the `facing` form add up to about the log odds."""
    edges, machine, end = model.edges, model.machine, chosen[0] % 2
    at = edges.samples(chosen, along)
    present = (at != edges.rows[-1]).astype(np.float32)[..., None]
    rho = np.minimum(machine.shares[end] @ wiggles.CORRELATIONS, SURE_CORRELATION).astype(np.float32)
    weights = np.float32(WIGGLE_WEIGHT * machine.density[end]) / (1 - rho**2)
    waves = edges.wiggles.take(at, 0)
    energy = np.einsum("eso,eso->eo", waves, waves) / (present.sum(1) + 1)
    waves /= np.sqrt(energy + wiggles.SMOOTHEST**2)[:, None]
    own = model.strokes.own[at] - waves**2 @ (weights * rho**2 / 2)
    own = own[..., None] - present * (weights * (1 - rho**2) * np.log(1 - rho**2)).sum() / 4
    codes = model.strokes.codes.take(at, 0) * (model.strokes.signs * UNIT**2 if facing else np.float32(1))
    channels = [codes, waves * -(weights * rho), present] if facing else [codes, waves, own]
    if edges.pitch:
        strength = LINE_WEIGHT / 2 / edges.size[1 - end] / (1 + end)
        phases = edges.phases[at][..., None]
        own -= strength / 2 * np.abs(phases)
        channels += (
            [strength * phases.real, -strength * phases.imag] if facing else [phases.real, phases.imag]
        )
    channels.append(own if facing else present)
    return np.concatenate(channels, axis=2, dtype=np.float32)
