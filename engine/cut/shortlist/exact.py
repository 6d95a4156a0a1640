"""Likely neighbours among rectangles that were cut exactly, by the seam network alone."""

from collections.abc import Sequence

import numpy as np

from engine.cut.scoring.edges import Edges
from engine.cut.scoring.seam_network import DEPTH, FREE, MOST_PRECISION, edge_readings
from engine.cut.shortlist.rows import describe, row_fields
from engine.model import Fragment, Side
from engine.nearest import nearest

TONE_STEPS, FREE_STEPS = 200, 64  # to the unit, in which readings are stored as bytes
LEAST_TONE = -0.1
INKED = 0.25  # the darkest tone of an edge, under which it has nothing to be looked up by
LOOKED_UP = 16  # partners for each edge, which are then scored in full
PIECES_AT_ONCE, PAIRS_AT_ONCE = 64, 2048


def row_type(size: np.ndarray) -> np.dtype:
    """The sketch of a piece of this width and height: an edge's readings under the name of its `Side`."""
    lengths = size[[1, 0, 1, 0]].tolist()
    return np.dtype(
        [
            (
                side.name,
                [("tone", "u1", n), ("precision", "u1", n), ("bonus", "<f4"), ("free", "i1", n * FREE)],
            )
            for side, n in zip(Side, lengths, strict=False)
        ]
        + row_fields(lengths[0])
    )


def sketch(fragments: Sequence[Fragment], size: np.ndarray) -> np.ndarray:
    rows, edges = np.zeros(len(fragments), row_type(size)), Edges.plain(fragments)
    for side in list(Side)[:4]:
        for start in range(0, len(rows), PIECES_AT_ONCE):
            some = rows[side.name][start : start + PIECES_AT_ONCE]
            ink = np.zeros((*some["tone"].shape, DEPTH), np.uint8)
            for node, own in enumerate(ink, start):
                band = edges.band(node, side)[: len(own), :DEPTH, 0]
                own[: len(band), : band.shape[1]] = band
            read = edge_readings(ink, side)
            some["tone"] = np.rint((read.tone - LEAST_TONE) * TONE_STEPS).clip(0, 255)
            some["precision"] = np.rint(read.precision * (255 / MOST_PRECISION))
            some["bonus"], some["free"] = read.bonus, np.rint(read.free * FREE_STEPS).clip(-127, 127)
    describe(rows, fragments)
    return rows


def inked(rows: np.ndarray, side: Side) -> np.ndarray:
    return rows[side.name]["tone"].max(1) > (INKED - LEAST_TONE) * TONE_STEPS


def partners(rows: np.ndarray, side: Side, asking: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """(2, k): each of the pieces `asking`, with those of the `offered` that may lie against its `side`."""
    own, other = rows[side.name], rows[side.turned(np.pi).name]
    found, _ = nearest(_keys(other["tone"][offered]), _keys(own["tone"][asking]), LOOKED_UP)
    query, rank = np.nonzero(found >= 0)
    return np.stack([asking[query], offered[found[query, rank]]])


def log_ratios(rows: np.ndarray, side: Side, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each b lying against that side of its a, joined against unrelated; and its slide, which is 0."""
    scores = np.zeros(len(a), np.float32)
    for start in range(0, len(a), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        one, other = rows[side.name][a[some]], rows[side.turned(np.pi).name][b[some]]
        steps = np.subtract(one["tone"], other["tone"], dtype=np.float32) / TONE_STEPS
        precision = np.add(one["precision"], other["precision"], dtype=np.float32) * (MOST_PRECISION / 255)
        free = np.vecdot(one["free"].astype(np.float32), other["free"].astype(np.float32)) / FREE_STEPS**2
        scores[some] = free - np.vecdot(precision, steps**2) + one["bonus"] + other["bonus"]
    return scores, np.zeros(len(a))


def _keys(tones: np.ndarray) -> np.ndarray:
    """Sums of two rows, which halve the index and forgive a stroke that slants."""
    return np.add.reduceat(tones, np.arange(0, tones.shape[1], 2), axis=1, dtype=np.float32)
