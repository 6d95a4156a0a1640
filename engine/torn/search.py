"""The search for partners: windows of codes are looked up in an index, and each hit is followed both ways.

The same search finds a tear by its wiggles and a straight cut by its ink, since the codes hold both.
"""

from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.graphs import firsts
from engine.edges.code import CODE, CODE_UNIT, REVERSED, SATURATION
from engine.nearest import nearest
from engine.torn.compiled import extend
from engine.torn.outlines import Outlines
from engine.torn.seams import SAMPLES, SHORTEST, seams_at, spans_of
from engine.torn.tables import best_few, best_first
from engine.work import Progress, in_tiles, silent

TAPS = 12  # in a window, each the sum of some codes in a row
POOLS = 2, 5  # codes to a tap: short windows find short seams, and long ones find worn seams
DIMENSIONS = 48  # principal components that are kept of a window
ASK_EVERY, OFFER_EVERY = 4, 1  # taps between the windows that look for a partner, and those looked at
FITTED_TO = 1500  # windows, from which the components are taken
AT_ONCE = 8192  # windows or runs that are described together, which bounds the memory
STRETCH = 40  # outline points that share one allowance of partners
HITS = 3  # looked up for each partner that is wanted, since neighbouring windows give the same one
COURSE = 6  # outline points to either side, over which an edge's direction is taken
SAME_RUN = 8  # outline points within which two runs are one


class Windows(NamedTuple):
    middles: np.ndarray
    """Indices of outline points, in order."""
    vectors: np.ndarray
    """(k, DIMENSIONS), of unit length."""

    def on(self, outlines: Outlines, piece: int | None) -> "Windows":
        if piece is None:
            return self
        span = slice(*np.searchsorted(self.middles, outlines.starts[piece : piece + 2]))
        return Windows(self.middles[span], self.vectors[span])


class Index:
    """The edges among the outline points in an (m,) mask. Searches give rough `SEAMS`, best first."""

    def __init__(self, outlines: Outlines, usable: np.ndarray) -> None:
        self._outlines, self._codes = outlines, outlines.codes * usable[:, None]
        ahead, behind = (outlines.points[outlines.along(np.arange(len(usable)), k * COURSE)] for k in (1, -1))
        self._courses = (ahead - behind) / (np.abs(ahead - behind) + 1e-6)
        self._scales = [self._windows(np.flatnonzero(usable), pool) for pool in POOLS if usable.any()]

    def of_all(self, per_stretch: int, progress: Progress = silent) -> np.ndarray:
        """The best few partners for each stretch of every edge."""
        seams = self._runs(None, None, HITS * per_stretch, progress)
        middles = seams["samples"].mean(2).astype(int) // STRETCH
        return seams[best_few(middles[:, 0], middles[:, 1], per_stretch)]

    def of_piece(self, piece: int, count: int, partner: int | None = None) -> np.ndarray:
        return self._runs(piece, partner, HITS)[:count]

    def _windows(self, usable: np.ndarray, pool: int) -> tuple[Windows, Windows]:
        """Those that ask, and those on offer, which are read backwards as their partners would see them."""
        outlines, steps = self._outlines, pool * (np.arange(TAPS) - TAPS // 2) + pool // 2
        pooled = np.zeros(self._codes.shape, np.int16)
        for step in range(-(pool // 2), pool - pool // 2):
            pooled[usable] += self._codes[outlines.along(usable, step)]

        def read(middles: np.ndarray, way: int) -> np.ndarray:
            taps = pooled[outlines.along(middles[:, None], steps[::way])] * (REVERSED if way < 0 else 1)
            return taps.reshape(-1, TAPS * CODE).astype(np.float32)

        sample = usable[:: 1 + len(usable) // FITTED_TO]
        means = {way: read(sample, way).mean(0) for way in (1, -1)}
        centred = read(sample, 1) - means[1]
        components = np.linalg.eigh(centred.T @ centred)[1][:, -DIMENSIONS:]

        def described(middles: np.ndarray, way: int) -> Windows:
            runs = np.array_split(middles, 1 + len(middles) // AT_ONCE)
            vectors = np.concatenate([(read(run, way) - means[way]) @ components for run in runs])
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
            return Windows(middles, vectors)

        return described(usable[:: ASK_EVERY * pool], 1), described(usable[:: OFFER_EVERY * pool], -1)

    def _runs(self, a: int | None, b: int | None, hits: int, progress: Progress = silent) -> np.ndarray:
        """Between these pieces, or any. A seam's `samples` lie evenly along its run."""
        outlines = self._outlines

        def looked_up(scale: tuple[Windows, Windows]) -> np.ndarray:
            asking, offered = scale[0].on(outlines, a), scale[1].on(outlines, b)
            rows = nearest(offered.vectors, asking.vectors, hits)[0]
            return np.c_[asking.middles[np.nonzero(rows >= 0)[0]], offered.middles[rows[rows >= 0]]]

        found = in_tiles(looked_up, self._scales, "Finding partners", progress)
        seeds = np.sort(np.concatenate([np.zeros((0, 2), int), *found]))
        seeds = seeds[np.diff(outlines.owners[seeds])[:, 0] > 0]
        seeds = seeds[_once(seeds[:, 0] // STRETCH, seeds.sum(1) // 3)]
        pairs, gains, ends = outlines.owners[seeds], np.zeros(len(seeds)), np.zeros((len(seeds), 2, 2), int)
        extend(self._codes, self._courses, spans_of(outlines, *pairs.T), seeds, gains, ends)
        # Many seeds lead to one run. Its two edges go opposite ways, so the sum of their indices is steady.
        middles = outlines.along(seeds, ends.sum(1) // 2)
        kept = np.flatnonzero(ends[:, 0, 0] - ends[:, 1, 0] >= SHORTEST)
        kept = kept[np.argsort(-gains[kept], kind="stable")]
        for offset in 0, 1:
            places = middles[kept, 0] + offset * STRETCH // 2, middles[kept].sum(1) + offset * SAME_RUN // 2
            kept = kept[_once(places[0] // STRETCH, places[1] // SAME_RUN)]
        batches = np.array_split(kept, 1 + len(kept) // AT_ONCE)
        return best_first(np.concatenate([self._seams(seeds[own], ends[own], gains[own]) for own in batches]))

    def _seams(self, seeds: np.ndarray, ends: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """The runs that `extend` found, laid against each other."""
        outlines, share = self._outlines, np.linspace(0, 1, SAMPLES)
        steps = np.rint(ends[:, 0, :, None] * share + ends[:, 1, :, None] * (1 - share)).astype(int)
        samples, (a, b) = outlines.along(seeds[..., None], steps), outlines.owners[seeds].T
        seams = seams_at(a, b, motions.matching(*outlines.points[samples].swapaxes(0, 1)))
        seams["samples"], seams["length"], seams["score"] = samples, ends[:, 0, 0] - ends[:, 1, 0], gains
        # What two edges earn wherever they are slid to, as blank borders do, must not add up.
        of_a, of_b = self._codes[samples].swapaxes(0, 1) * np.float32(CODE_UNIT)
        out_of_step = (of_a.sum(1) * of_b.sum(1) - (of_a * of_b).sum(1)) @ REVERSED
        steady = seams["length"] * out_of_step.clip(0) / (SAMPLES * (SAMPLES - 1))
        seams["score"] -= steady - SATURATION * np.arcsinh(steady / SATURATION)
        return seams


def _once(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return firsts(first.astype(np.int64) << 32 | second)
