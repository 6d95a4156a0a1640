"""The search for partners by shape: short stretches of tear, compared in one matrix product."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.torn.outlines import Outlines, lateral_profiles
from engine.torn.seams import seams_at
from engine.torn.tables import best_few, ranks
from engine.work import Progress, in_tiles, silent

SAMPLES = 24  # points that describe a stretch
STRIDES = 1, 2, 3  # outline points between samples: short stretches find short seams, long ones are surer
WAVES = 10  # cosine waves kept of a profile; finer ones are mostly lost fibres
WHITENING = 0.7  # long waves are larger in every tear, so each is scaled by its frequency to this power
QUERY_EVERY = 5  # outline points between the stretches that look for a partner
TARGET_EVERY = 2  # and between those that are looked at
BLOCK = 16  # neighbouring targets, of which only the best counts
HITS = 3  # partners kept for each stretch
MOSTLY_USABLE = 0.8  # of a stretch; its ends may run into a seam already made, or a border
SAME_SEAM = 16  # outline points; hits that slide less than this against each other vote together
CHUNK = 128 * BLOCK  # targets compared at once, so that the products stay in the processor's cache


class Stretches(NamedTuple):
    middles: np.ndarray
    """Indices of outline points, in order."""
    descriptors: np.ndarray
    """(k, WAVES), of unit length."""
    stride: int

    def span(self, outlines: Outlines, piece: int) -> slice:
        return slice(*np.searchsorted(self.middles, outlines.starts[piece : piece + 2]))

    def on(self, outlines: Outlines, piece: int) -> "Stretches":
        span = self.span(outlines, piece)
        return Stretches(self.middles[span], self.descriptors[span], self.stride)


class Hits(NamedTuple):
    """Stretches that look alike, by the indices of their middle points."""

    on_a: np.ndarray
    on_b: np.ndarray
    stride: np.ndarray
    likeness: np.ndarray


NO_HITS = Hits(*np.zeros((4, 0), int))


class ShapeIndex:
    """The stretches of tear among the points in an (m,) mask. Searches give rough `SEAMS`, best first."""

    def __init__(self, outlines: Outlines, usable: np.ndarray) -> None:
        self._outlines = outlines
        self._scales = [_both_ways(outlines, usable & ~outlines.straight, stride) for stride in STRIDES]

    def of_piece(self, piece: int, count: int) -> np.ndarray:
        return _voted(self._outlines, self._search(piece), lambda a, b: np.arange(len(a)) < count)

    def of_all(self, per_piece: int, progress: Progress = silent) -> np.ndarray:
        found = in_tiles(self._search, range(len(self._outlines)), "Finding partners", progress)
        return _voted(self._outlines, chain.from_iterable(found), lambda a, b: best_few(a, b, per_piece))

    def _search(self, piece: int) -> list[Hits]:
        return [_hits(self._outlines, asking, offered, piece) for asking, offered in self._scales]


def likely_alignments(outlines: Outlines, pairs: np.ndarray, *, per_pair: int) -> np.ndarray:
    """Rough `SEAMS` for given (k, 2) pairs of pieces, along any of their edges."""
    asking, offered = _both_ways(outlines, np.isin(outlines.owners, pairs), STRIDES[1])
    found = [_hits(outlines, asking, offered.on(outlines, b), a) for a, b in pairs]

    def first_few(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return ranks(a * len(outlines) + b, -np.ones_like(a))[:, 0] < per_pair

    return _voted(outlines, found, first_few)


def _voted(
    outlines: Outlines, found: Iterable[Hits], choose: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """One seam for each group of hits that agree, laid by its best hit. `choose` thins the ranked pairs."""
    hits = Hits(*map(np.concatenate, zip(NO_HITS, *found, strict=True)))
    hits = Hits(np.minimum(hits.on_a, hits.on_b), np.maximum(hits.on_a, hits.on_b), *hits[2:])
    a, b = outlines.owners[hits.on_a], outlines.owners[hits.on_b]
    # A close likeness is far rarer by chance than a fair one, and the more so the longer the stretch.
    weight = hits.stride * np.log1p(-(np.minimum(hits.likeness, 0.99) ** 2)) ** 2
    # Two edges of a seam run opposite ways, so the sum of the indices is the same all along it.
    keys = (a * len(outlines) + b) * len(outlines.points) + (hits.on_a + hits.on_b) // SAME_SEAM
    order = np.argsort(-weight, kind="stable")
    _, first, group = np.unique(keys[order], return_index=True, return_inverse=True)
    votes = np.bincount(group, weight[order])
    ranked = np.argsort(-votes, kind="stable")
    leaders = order[first][ranked]
    keep = choose(a[leaders], b[leaders])
    leaders = leaders[keep]
    steps = hits.stride[leaders, None] * (np.arange(SAMPLES) - SAMPLES // 2)
    fixed = outlines.points[outlines.along(hits.on_a[leaders, None], steps)]
    moving = outlines.points[outlines.along(hits.on_b[leaders, None], -steps)]
    rough = seams_at(a[leaders], b[leaders], motions.matching(fixed, moving))
    rough["score"] = votes[ranked][keep]
    return rough


def _hits(outlines: Outlines, asking: Stretches, offered: Stretches, piece: int) -> Hits:
    """The best partners, on all the other pieces, for each stretch of one piece."""
    asking = asking.on(outlines, piece)
    wanted, blocks = asking.descriptors, -(-len(offered.middles) // BLOCK)
    if not len(wanted) or not blocks:
        return NO_HITS
    others = np.pad(offered.descriptors, ((0, blocks * BLOCK - len(offered.middles)), (0, 0)))
    others[offered.span(outlines, piece)] = 0
    products = (others[start : start + CHUNK] @ wanted.T for start in range(0, len(others), CHUNK))
    peaks = np.hstack([product.reshape(-1, BLOCK, len(wanted)).max(1).T for product in products])
    best = np.argpartition(-peaks, min(HITS, blocks) - 1, axis=1)[:, :HITS]
    likeness = np.einsum("qhbw,qw->qhb", others.reshape(blocks, BLOCK, WAVES)[best], wanted)
    alike = likeness.max(2) > 0
    on_a = asking.middles[np.nonzero(alike)[0]]
    on_b = offered.middles[(best * BLOCK + likeness.argmax(2))[alike]]
    return Hits(on_a, on_b, np.full(len(on_a), asking.stride), likeness.max(2)[alike])


def _both_ways(outlines: Outlines, usable: np.ndarray, stride: int) -> tuple[Stretches, Stretches]:
    """The stretches that look for a partner, and those looked at, which are read backwards."""
    asking = _stretches(outlines, usable, stride, QUERY_EVERY)
    return asking, _stretches(outlines, usable, -stride, TARGET_EVERY)


def _stretches(outlines: Outlines, usable: np.ndarray, stride: int, every: int) -> Stretches:
    """Those that lie mostly on usable points."""
    middles = np.flatnonzero(usable)[::every]
    samples = outlines.along(middles[:, None], stride * (np.arange(SAMPLES) - SAMPLES // 2))
    whole = usable[samples].mean(1) > MOSTLY_USABLE
    frequencies = np.arange(2, 2 + WAVES)
    waves = np.cos(np.pi * np.outer(np.arange(SAMPLES) + 0.5, frequencies) / SAMPLES) * frequencies**WHITENING
    described = lateral_profiles(outlines.points[samples[whole]]) @ waves.astype(np.float32)
    lengths = np.linalg.norm(described, axis=1, keepdims=True) + 1e-6
    return Stretches(middles[whole], described / lengths, stride)
