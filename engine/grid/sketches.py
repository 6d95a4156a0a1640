"""Likely neighbours in a large batch, by the seam network alone (see `engine.model.solver.Divider`)."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.grid import rows
from engine.grid.network import FREE, MOST_PRECISION, read_edges
from engine.grid.seams import chances_alone
from engine.model import JOINS, Fragment, Settings, Side
from engine.model.tables import stacked
from engine.nearest import nearest
from engine.work import Progress

PART = 1000  # five pages
FREE_STEPS = 64  # to the unit, in which those readings are stored as bytes
INKED = 0.25  # the darkest tone of an edge, under which it has nothing to be looked up by
LOOKED_UP = 16  # partners for each edge, which are then scored in full
PAIRS_AT_ONCE = 2048
LEAST_CHANCE = 0.001  # of a seam that is listed
LARGEST = 300.0  # log odds whose exponentials can still be added up


def gauge(sample: Sequence[Fragment], settings: Settings) -> dict[str, np.ndarray]:
    """The pieces' usual size, and whether they were straightened, which blurs their edges."""
    return {
        "size": np.median([fragment.size for fragment in sample], axis=0).astype(int),
        "worn": np.array(np.median([fragment.to_picture[0, 1] != 0 for fragment in sample]) > 0),
    }


def sketch(fragments: Sequence[Fragment], gauge: Mapping[str, np.ndarray]) -> np.ndarray:
    """Each edge's `Readings` under the name of its `Side`, and the `rows.row_fields`."""
    lengths = dict(zip(Side, gauge["size"][[1, 0, 1, 0]].tolist(), strict=False))
    edges = [
        (
            side.name,
            [("tone", "<f2", (n,)), ("precision", "u1", (n,)), ("bonus", "<f4"), ("free", "i1", n * FREE)],
        )
        for side, n in lengths.items()
    ]
    sketches = np.zeros(len(fragments), edges + rows.row_fields(lengths[Side.RIGHT]))
    greys = [fragment.grey for fragment in fragments]
    for side, length in lengths.items():
        own, read = sketches[side.name], read_edges(greys, side, length, worn=bool(gauge["worn"]))
        own["tone"] = read.tone
        own["precision"] = np.rint(read.precision * (255 / MOST_PRECISION))
        own["bonus"], own["free"] = read.bonus, np.rint(read.free * FREE_STEPS).clip(-127, 127)
    rows.describe(sketches, fragments)
    return sketches


def shortlist(
    sketches: np.ndarray,
    gauge: Mapping[str, np.ndarray],
    styles: np.ndarray,
    open_sides: np.ndarray,
    asking: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    tables, count = [], len(sketches)
    for side, facing in (Side.RIGHT, Side.LEFT), (Side.BELOW, Side.ABOVE):
        progress("Shortlisting", side, 2)
        first, second = sketches[side.name], sketches[facing.name]
        firsts, seconds = (
            np.flatnonzero(open_sides[:, side] & _inked(first)),
            np.flatnonzero(open_sides[:, facing] & _inked(second)),
        )
        pairs = np.c_[
            _partners(first, firsts[asking[firsts]], second, seconds),
            _partners(second, seconds[asking[seconds]], first, firsts)[::-1],
        ]
        a, b = np.divmod(np.unique((pairs[0] * count + pairs[1])[pairs[0] != pairs[1]]), count)
        table = np.zeros(len(a), JOINS)
        table["a"], table["b"], table["side"], table["stake"] = a, b, side, 1
        table["pose"][:, side], table["score"] = gauge["size"][side], _log_ratios(first, a, second, b)
        table["confidence"] = chances_alone(
            np.c_[table["side"], a, b], table["score"].clip(max=LARGEST), count
        )
        tables.append(table[table["confidence"] >= LEAST_CHANCE])
    progress("Shortlisting", 2, 2)
    return stacked(*tables)


def bridges(
    sketches: np.ndarray, gauge: Mapping[str, np.ndarray], joins: np.ndarray, open_sides: np.ndarray
) -> np.ndarray:
    return rows.bridges(sketches, joins, open_sides)


def _inked(edges: np.ndarray) -> np.ndarray:
    return edges["tone"].max(1) > INKED


def _partners(own: np.ndarray, asking: np.ndarray, other: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """(2, k): each of the `own` edges that is `asking`, with the nearest `offered` of the `other`."""
    found, _ = nearest(_keys(other["tone"][offered]), _keys(own["tone"][asking]), LOOKED_UP)
    query, rank = np.nonzero(found >= 0)
    return np.stack([asking[query], offered[found[query, rank]]])


def _keys(tones: np.ndarray) -> np.ndarray:
    """Sums of two rows, which halve the index and forgive a stroke that slants."""
    return np.add.reduceat(tones, np.arange(0, tones.shape[1], 2), axis=1, dtype=np.float32)


def _log_ratios(first: np.ndarray, a: np.ndarray, second: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`Readings.against`, for pairs of stored edges."""
    scores = np.zeros(len(a), np.float32)
    for start in range(0, len(a), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        one, other = first[a[some]], second[b[some]]
        steps = np.subtract(one["tone"], other["tone"], dtype=np.float32)
        precision = np.add(one["precision"], other["precision"], dtype=np.float32) * (MOST_PRECISION / 255)
        free = np.vecdot(one["free"].astype(np.float32), other["free"].astype(np.float32)) / FREE_STEPS**2
        scores[some] = free - np.vecdot(precision, steps**2) + one["bonus"] + other["bonus"]
    return scores
