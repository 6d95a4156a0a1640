"""Sketching cut pieces in the way that suits them, and looking up each edge's partners."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.cut.candidates import NO_PARTNER
from engine.cut.shortlist import exact
from engine.model import JOINS, Fragment, Side
from engine.model.tables import NO_JOINS, stacked
from engine.work import Progress

LEAST_CHANCE = 0.001  # of a seam that is listed
LARGEST = 300.0  # log odds whose exponentials can still be added up


def gauge(sample: Sequence[Fragment], seed: int) -> dict[str, np.ndarray]:
    return {"size": np.median([fragment.size for fragment in sample], axis=0).astype(int)}


def sketch(fragments: Sequence[Fragment], gauge: Mapping[str, np.ndarray]) -> np.ndarray:
    return exact.sketch(fragments, gauge["size"])


def shortlist(
    sketches: np.ndarray,
    gauge: Mapping[str, np.ndarray],
    styles: np.ndarray,
    open_sides: np.ndarray,
    asking: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    tables = [NO_JOINS]
    for side in Side.RIGHT, Side.BELOW:
        progress("Shortlisting", side, 2)
        facing = side.turned(np.pi)
        firsts, seconds = (
            np.flatnonzero(open_sides[:, s] & exact.inked(sketches, s)) for s in (side, facing)
        )
        pairs = np.c_[
            exact.partners(sketches, side, firsts[asking[firsts]], seconds),
            exact.partners(sketches, facing, seconds[asking[seconds]], firsts)[::-1],
        ]
        a, b = np.divmod(np.unique(pairs[0] * len(sketches) + pairs[1]), len(sketches))
        a, b = a[a != b], b[a != b]
        table = np.zeros(len(a), JOINS)
        table["a"], table["b"], table["side"], table["stake"] = a, b, side, 1
        table["pose"][:, side], table["score"] = gauge["size"][side], exact.log_ratios(sketches, side, a, b)
        odds = np.exp(np.minimum(table["score"], LARGEST, dtype=float))
        rivals = np.bincount(a, odds)[a] + np.bincount(b, odds)[b] - odds
        table["confidence"] = odds / (rivals + NO_PARTNER * len(sketches))
        tables.append(table[table["confidence"] >= LEAST_CHANCE])
    progress("Shortlisting", 2, 2)
    return stacked(*tables)
