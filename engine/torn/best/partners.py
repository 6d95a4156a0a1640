"""The cheap search for likely partners: short stretches of tear, compared in one matrix product."""

from typing import NamedTuple

import numpy as np

from engine.torn import motions, seams
from engine.torn.outlines import Outlines, lateral_profiles
from engine.torn.tables import best_few
from engine.work import Progress, in_tiles, silent

SAMPLES = 24  # points that describe a stretch
STRIDES = 1, 2, 3  # outline points between samples: short stretches find short seams, long ones are surer
WAVES = 10  # cosine waves kept of a profile; finer ones are mostly lost fibres
WHITENING = 0.7  # long waves are larger in every tear, so each is scaled by its frequency to this power
QUERY_EVERY = 5  # outline points between the stretches that look for a partner
TARGET_EVERY = 2  # and between those that are looked at
BLOCK = 16  # neighbouring targets, of which only the best counts
HITS = 3  # partners kept for each stretch
SAME_SEAM = 16  # outline points; hits that slide less than this against each other vote together
CHUNK = 128 * BLOCK  # targets compared at once, so that the products stay in the processor's cache


class Hits(NamedTuple):
    """Stretches that look alike, by the indices of their middle points."""

    on_a: np.ndarray
    on_b: np.ndarray
    stride: np.ndarray
    likeness: np.ndarray


def likely_seams(
    outlines: Outlines,
    queries: np.ndarray,
    targets: np.ndarray,
    *,
    per_piece: int,
    strides: tuple[int, ...] = STRIDES,
    progress: Progress = silent,
) -> np.ndarray:
    """Rough `SEAMS` between the outline points in two (m,) masks, scored by votes and best first."""
    found = [hits for stride in strides for hits in _search(outlines, queries, targets, stride, progress)]
    if not found:
        return np.zeros(0, seams.SEAMS)
    hits = Hits(*map(np.concatenate, zip(*found, strict=True)))
    hits = Hits(np.minimum(hits.on_a, hits.on_b), np.maximum(hits.on_a, hits.on_b), *hits[2:])
    a, b = outlines.owners[hits.on_a], outlines.owners[hits.on_b]
    weight = hits.stride * np.log1p(-(np.minimum(hits.likeness, 0.99) ** 2)) ** 2
    # Two edges of a seam run opposite ways, so the sum of the indices is the same all along it.
    keys = (a * len(outlines) + b) * len(outlines.points) + (hits.on_a + hits.on_b) // SAME_SEAM
    order = np.argsort(-weight, kind="stable")
    _, first, group = np.unique(keys[order], return_index=True, return_inverse=True)
    votes = np.bincount(group, weight[order])
    ranked = np.argsort(-votes, kind="stable")
    leaders = order[first][ranked]
    keep = best_few(a[leaders], b[leaders], per_piece)
    leaders = leaders[keep]
    steps = hits.stride[leaders, None] * (np.arange(SAMPLES) - SAMPLES // 2)
    fixed = outlines.points[outlines.along(hits.on_a[leaders, None], steps)]
    moving = outlines.points[outlines.along(hits.on_b[leaders, None], -steps)]
    rough = seams.pairs(a[leaders], b[leaders], motions.matching(fixed, moving))
    rough["score"] = votes[ranked][keep]
    return rough


def _search(
    outlines: Outlines, queries: np.ndarray, targets: np.ndarray, stride: int, progress: Progress
) -> list[Hits]:
    asking, asked = _stretches(outlines, queries, stride, QUERY_EVERY)
    offering, offered = _stretches(outlines, targets, -stride, TARGET_EVERY)
    if not len(asking) or not len(offering):
        return []
    padding = -len(offering) % BLOCK
    offering, offered = np.pad(offering, (0, padding), "edge"), np.pad(offered, ((0, padding), (0, 0)))
    owners = outlines.owners[offering]

    def compare(tile: np.ndarray) -> Hits:
        """Every stretch of one piece against those of all the others."""
        own = slice(*np.searchsorted(owners, outlines.owners[asking[tile[0]]] + np.arange(2)))
        others = offered.copy()
        others[own] = 0
        wanted = asked[tile]
        peaks = np.concatenate(
            [
                (others[start : start + CHUNK] @ wanted.T).reshape(-1, BLOCK, len(tile)).max(1).T
                for start in range(0, len(others), CHUNK)
            ],
            axis=1,
        )
        best = np.argpartition(-peaks, min(HITS, peaks.shape[1]) - 1, axis=1)[:, :HITS]
        likeness = np.einsum("qhbw,qw->qhb", others.reshape(-1, BLOCK, WAVES)[best], wanted)
        alike = likeness.max(2) > 0
        partners = offering[best * BLOCK + likeness.argmax(2)][alike]
        askers = asking[tile][np.nonzero(alike)[0]]
        return Hits(askers, partners, np.full(len(askers), stride), likeness.max(2)[alike])

    tiles = np.split(np.arange(len(asking)), 1 + np.flatnonzero(np.diff(outlines.owners[asking])))
    if len(tiles) == 1:
        return [compare(tiles[0])]
    return list(in_tiles(compare, tiles, "Finding partners", progress))


def _stretches(
    outlines: Outlines, usable: np.ndarray, stride: int, every: int
) -> tuple[np.ndarray, np.ndarray]:
    """The middle points of the stretches that are mostly usable, and their (k, WAVES) unit descriptors."""
    middles = np.flatnonzero(usable)[::every]
    samples = outlines.along(middles[:, None], stride * (np.arange(SAMPLES) - SAMPLES // 2))
    whole = usable[samples].mean(1) > 0.8
    frequencies = np.arange(2, 2 + WAVES)
    waves = np.cos(np.pi * np.outer(np.arange(SAMPLES) + 0.5, frequencies) / SAMPLES) * frequencies**WHITENING
    described = lateral_profiles(outlines.points[samples[whole]]) @ waves.astype(np.float32)
    return middles[whole], described / (np.linalg.norm(described, axis=1, keepdims=True) + 1e-6)
