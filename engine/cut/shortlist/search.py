"""Sketching cut pieces in the way that suits them, and looking up each edge's partners."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.cut.candidates import NO_PARTNER, SUREST
from engine.cut.lattice import Lattice
from engine.cut.scoring.edges import are_exact, are_worn, paper_boxes
from engine.cut.shortlist import exact, rows, worn
from engine.model import Fragment, Settings, Side
from engine.model.tables import NO_JOINS, stacked
from engine.work import Progress

PART = 1000  # five pages of a grid
LEAST_CHANCE = 0.001  # of a seam that is listed
LARGEST = 300.0  # log odds whose exponentials can still be added up


def gauge(sample: Sequence[Fragment], settings: Settings) -> dict[str, np.ndarray]:
    strips = settings.kind == "strips"
    return {
        "size": np.median([fragment.size for fragment in sample], axis=0).astype(int),
        "box": np.median(paper_boxes(sample), axis=0),
        "strips": np.array(strips),
        "worn": np.array(are_worn(sample)),
        "exact": np.array(are_exact(sample) and not strips),
    }


def sketch(fragments: Sequence[Fragment], gauge: Mapping[str, np.ndarray]) -> np.ndarray:
    if gauge["exact"]:
        return exact.sketch(fragments, gauge["size"])
    sides = list(Side)[: 4 : 2 if gauge["strips"] else 1]
    return worn.sketch(fragments, gauge["size"], sides, bool(gauge["worn"]))


def shortlist(
    sketches: np.ndarray,
    gauge: Mapping[str, np.ndarray],
    styles: np.ndarray,
    open_sides: np.ndarray,
    asking: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    count, sides, method = len(sketches), [Side.RIGHT, Side.BELOW], exact if gauge["exact"] else worn
    boxes = np.tile(gauge["box"], (count, 1))
    if gauge["strips"]:  # each is two nodes, one either way up
        sides, sketches = [Side.RIGHT], worn.with_turned(sketches, bool(gauge["worn"]))
        open_sides, asking = np.r_[open_sides, np.roll(open_sides, 2, axis=1)], np.tile(asking, 2)
        boxes = np.r_[boxes, -np.roll(boxes, 2, axis=1)]
    lattice, tables = Lattice(tuple(sides), boxes, np.full(len(boxes), -1), count), [NO_JOINS]
    for side in sides:
        progress("Shortlisting", side, len(sides))
        facing = side.turned(np.pi)
        firsts, seconds = (
            np.flatnonzero(open_sides[:, s] & method.inked(sketches, s)) for s in (side, facing)
        )
        pairs = np.c_[
            method.partners(sketches, side, firsts[asking[firsts]], seconds),
            method.partners(sketches, facing, seconds[asking[seconds]], firsts)[::-1],
        ]
        a, b = np.divmod(np.unique(pairs[0] * len(sketches) + pairs[1]), len(sketches))
        a, b = a[a % count != b % count], b[a % count != b % count]
        scores, slides = method.log_ratios(sketches, side, a, b)
        odds = np.exp(np.minimum(scores, LARGEST, dtype=float))
        rivals = np.bincount(a, odds)[a] + np.bincount(b, odds)[b] - odds
        table = lattice.joins(np.c_[np.full(len(a), side), a, b], lattice.offsets(side, a, b, slides))
        table["score"], table["stake"] = scores, 1
        table["confidence"] = np.minimum(odds / (rivals + NO_PARTNER * len(sketches)), SUREST)
        once = (a % count < b % count) | (not lattice.turning)  # a seam of strips is found both ways up
        tables.append(table[once & (table["confidence"] >= LEAST_CHANCE)])
    progress("Shortlisting", len(sides), len(sides))
    return stacked(*tables)


def bridges(
    sketches: np.ndarray, gauge: Mapping[str, np.ndarray], joins: np.ndarray, open_sides: np.ndarray
) -> np.ndarray:
    return rows.bridges(sketches, joins, open_sides) if gauge["exact"] else np.zeros((2, 0), int)
