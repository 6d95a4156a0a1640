"""Trying every edge against every other at every offset, in the frequency domain.

The search adds up the cues in a linear form, and tries sides at every second pixel. What it finds is
then scored exactly. The Fourier transforms are matrix products, which at this size are quicker than the FFT.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.shreds import wiggles
from engine.shreds.cues import Model
from engine.shreds.machine import Seams, stubs
from engine.work import Progress, in_tiles

TILE = 256  # edges by edges, for one core
ROWS_AT_ONCE = 8  # so that the scores of all their offsets stay in the processor's cache
LEAST_SHARED = 0.09  # of a shred's length: a shorter contact is a corner
OTHER_WAY_UP = 4.0  # log odds from which a shred is tried only the way up that its ends show
OVERHANG = 0.08  # of the usual length: how far beyond its chops an edge is searched
SIDE_BAND = 0.5  # of the frequencies: finer detail is lost anyway between offsets two pixels apart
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

    def can_meet(self, other: "Run") -> bool:
        return self.facing * other.facing <= 0


class Spectra(NamedTuple):
    """A run's linear codes in the frequency domain."""

    run: Run
    waves: np.ndarray
    """(frequencies, 2, channels, edges): the real and imaginary parts."""
    starts: np.ndarray
    """The y on each edge from which offsets are counted."""


class Search:
    """Of a model's sides, or of its ends. What it finds is columns of (edge, partner, half, slide, score)."""

    def __init__(self, model: Model, *, ends: bool, rarest: float = -np.inf) -> None:
        """Sides need not be tried at offsets whose log chance in `Machine.staggers` is under `rarest`."""
        self.model, self.ends, staggers = model, ends, model.machine.staggers
        length = len(staggers)
        if ends:
            self._before = before = int((0.5 + OVERHANG) * model.edges.size[0]) + 1
            self._rows, self._tried, band = 2 * before + 1, np.arange(-1, 2)[None], 1.0
        else:
            self._before, least = (before := int(OVERHANG * length)), int(LEAST_SHARED * length / 2)
            self._rows, band = length + 2 * before, SIDE_BAND
            self._tried = 2 * (least + np.arange(2 * max(length // 2 - least, 1)).reshape(2, -1))
            odds = staggers[self._tried % length]
            usual = np.argsort(-odds, axis=1, kind="stable")[:, : max((odds >= rarest).sum(1).max(), 1)]
            self._tried = np.take_along_axis(self._tried, np.sort(usual), 1)
        lags = self._tried.ravel() + 2 * before
        size = max(2 * self._rows - lags.min(), lags.max() + 1) | 1  # so that no tried lag wraps round
        turns = 2 * np.pi / size * np.arange(int(band * size / 2) + 1)
        self._forward = _waves(turns, np.arange(self._rows))
        self._back = _waves(turns, lags).T * np.float32(2 / size)
        self._back[:, :2] /= 2
        self._bonus = (staggers[self._tried % length] * (not ends))[..., None]

    def runs(self, chosen: np.ndarray) -> list[Run]:
        """Those of the `chosen` edges that it searches, in runs of `TILE` at most."""
        edges, machine = self.model.edges, self.model.machine
        every, length = chosen[(chosen % 2 == self.ends) & ~edges.flat[chosen]], len(machine.staggers)
        short = stubs(edges, every) & (not self.ends)
        anchors = np.where(short, edges.first[every], edges.anchors(every, length))
        every, anchors = np.r_[every, every[short]], np.r_[anchors, edges.last[every[short]] - length]
        forwards = (edges.as_fed[every // 4] + max(machine.unturned, 0)) * np.where(every % 4 < 2, 1, -1)
        facings = np.sign(forwards) * (np.abs(forwards) > OTHER_WAY_UP)
        groups = {facing: np.flatnonzero(facings == facing) for facing in (1, 0, -1)}
        return [
            Run(every[part], anchors[part], facing)
            for facing, group in groups.items()
            for part in np.array_split(group, 1 + len(group) // TILE)
            if len(part)
        ]

    def spectra(self, run: Run, *, facing: bool = False) -> Spectra:
        starts = self.model.edges.start[run.edges]
        first = np.rint(run.anchors - starts).astype(int) - self._before
        codes = _linear_codes(self.model, run.edges, first[:, None] + np.arange(self._rows), facing=facing)
        waves = (self._forward @ codes).reshape(len(codes), -1, 2, codes.shape[2])
        return Spectra(run, np.ascontiguousarray(np.moveaxis(waves, 0, 3)), starts + first + self._before)

    def between(self, ours: Spectra, theirs: Spectra, count: int, *, both: bool = False) -> np.ndarray:
        """The best partners of our edges among their `facing` ones, and with `both` of theirs among ours."""
        scores, slides = self._best_slides(ours, theirs)
        e, f = ours.run.edges[:, None], theirs.run.edges
        scores += self.model.way_up(e, f)
        scores[:, e // 4 == f // 4] = -np.inf
        halves = np.arange(len(scores))[:, None, None]
        found = []
        for axis, pair in [(2, (e, f)), (1, (f, e))][: 1 + both]:
            most = min(count, scores.shape[axis])
            top = np.argpartition(-scores, most - 1, axis=axis).take(range(most), axis)
            grids = np.broadcast_arrays(*pair, halves, slides, scores)
            found.append([np.take_along_axis(grid, top, axis).ravel() for grid in grids])
        columns = np.hstack(found)
        return columns[:, np.isfinite(columns[4])]

    def _best_slides(self, ours: Spectra, theirs: Spectra) -> tuple[np.ndarray, np.ndarray]:
        """(halves, ours, theirs) twice: the best score of each pair in each half of its range, and where."""
        (halves, tried), (frequencies, _, _, count) = self._tried.shape, theirs.waves.shape
        right = theirs.waves.reshape(frequencies, -1, count)
        real, imaginary = np.moveaxis(ours.waves, (1, 3), (0, 2))
        # A complex product, written out in real numbers so that the next product can read it as it lies.
        left = np.stack([np.concatenate(parts, 2) for parts in ((real, -imaginary), (imaginary, real))], 1)
        scores = np.zeros((halves, len(ours.starts), count), np.float32)
        offsets = np.zeros(scores.shape, int)
        numbers = np.arange(tried, dtype=np.min_scalar_type(tried))[:, None]
        for start in range(0, len(ours.starts), ROWS_AT_ONCE):
            some = slice(start, start + ROWS_AT_ONCE)
            products = left[:, :, some].reshape(frequencies, -1, right.shape[1]) @ right
            slid = (self._back @ products.reshape(2 * frequencies, -1)).reshape(halves, tried, -1)
            slid += self._bonus
            best = slid.max(1, keepdims=True)
            # This is `argmax`, in a form that is many times faster along an outer axis.
            at = ((slid == best) * numbers).max(1)
            scores[:, some] = best.reshape(halves, -1, count)
            offsets[:, some] = np.take_along_axis(self._tried, at, 1).reshape(halves, -1, count)
        return scores, offsets + ours.starts[:, None] + theirs.starts


def all_against_all(model: Model, *, ends: bool, count: int, progress: Progress) -> Seams:
    """The `count` best partners of each end, or of each half of each side."""
    search = Search(model, ends=ends)
    runs = search.runs(np.arange(len(model.edges)))
    spectra = list(in_tiles(search.spectra, runs))

    def against_earlier(last: int) -> np.ndarray:
        theirs = search.spectra(runs[last], facing=True)
        able = (ours for ours in spectra[: last + 1] if ours.run.can_meet(theirs.run))
        return leaders(
            [search.between(ours, theirs, count, both=ours.run is not theirs.run) for ours in able], count
        )

    step = "Matching ends" if ends else "Matching sides"
    return seams_in(leaders(list(in_tiles(against_earlier, range(len(runs))[::-1], step, progress)), count))


def leaders(found: Sequence[np.ndarray], count: int) -> np.ndarray:
    """Of what searches found, the best few for each half of each edge."""
    columns = np.hstack([np.zeros((5, 0)), *found])
    groups = 2 * columns[0] + columns[2]
    order = np.lexsort((-columns[4], groups))
    groups = groups[order]
    return columns[:, order[np.arange(len(groups)) - np.searchsorted(groups, groups) < count]]


def seams_in(found: np.ndarray) -> Seams:
    return Seams(found[0].astype(int), found[1].astype(int), found[3])


def _waves(turns: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(2 * frequencies, places): the cosine and the sine of each frequency in turn."""
    angles = turns[:, None] * places
    return np.stack([np.cos(angles), np.sin(angles)], 1, dtype=np.float32).reshape(-1, len(places))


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
    codes = model.strokes.codes.take(at, 0)
    wave = (waves @ np.sqrt(weights * rho))[..., None]  # octaves do not mix, so one channel holds them all
    channels = [codes * model.strokes.weights, -wave, present] if facing else [codes, wave, own]
    if edges.pitch:
        strength = LINE_WEIGHT / 2 / edges.size[1 - end] / (1 + end)
        phases = edges.phases[at][..., None]
        own -= strength / 2 * np.abs(phases)
        channels += (
            [strength * phases.real, -strength * phases.imag] if facing else [phases.real, phases.imag]
        )
    channels.append(own if facing else present)
    return np.concatenate(channels, axis=2, dtype=np.float32)
