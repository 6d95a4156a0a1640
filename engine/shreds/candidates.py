"""The best partners of every edge, each with its chance against its rivals."""

import numpy as np

from engine.model.join import SUREST
from engine.shreds.cues import PLAY, Model
from engine.shreds.edges import Edges
from engine.shreds.machine import Machine, Seams
from engine.shreds.scorer import joins_of
from engine.shreds.search import LEAST_SHARED, all_against_all
from engine.work import Progress

STRETCHES = 6  # of an edge, each of which has one partner at most
LARGEST = 300.0  # log odds whose exponentials can still be added up


def searched(model: Model, count: int, progress: Progress) -> Seams:
    """Each end's best `count` seams, and those of each half of each side."""
    found = (all_against_all(model, ends=ends, count=count, progress=progress) for ends in (False, True))
    seams = Seams(*map(np.concatenate, zip(*found, strict=True)))
    return seams.where(distinct(model.edges, seams))


def candidates(model: Model, seams: Seams) -> np.ndarray:
    """`JOINS`."""
    seams, scores = model.best(seams)
    table = joins_of(model.edges, model.machine, seams)
    table["score"], table["confidence"] = (
        scores,
        np.minimum(chances(model.edges, model.machine, seams, scores), SUREST),
    )
    return table


def chances(edges: Edges, machine: Machine, seams: Seams, scores: np.ndarray) -> np.ndarray:
    """Of each seam, against its rivals for either edge and against there being no partner."""
    odds = np.exp(np.minimum(scores + machine.prior(edges), LARGEST, dtype=float))
    return odds / (1 + np.maximum(_claims(edges, seams, odds)[1], odds))


def _claims(edges: Edges, seams: Seams, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The summed odds that want each stretch (edges, STRETCHES); and for each seam, the most on its own."""
    e, f, slide = np.r_[seams.e, seams.f], np.r_[seams.f, seams.e], np.tile(seams.slide, 2)
    middles = (np.arange(STRETCHES) + 0.5) / STRETCHES
    along = edges.first[e, None] + (edges.last - edges.first)[e, None] * middles
    low, high = edges.shared(e, f, slide)
    covers = (low[:, None] < along) & (along < high[:, None])
    claims = np.zeros((len(edges), STRETCHES))
    np.add.at(claims, e, covers * np.tile(odds, 2)[:, None])
    return claims, (claims[e] * covers).max(1, initial=0).reshape(2, -1).max(0)


def distinct(edges: Edges, seams: Seams) -> np.ndarray:
    """The positions that give each seam once, and none that is only a corner."""
    low, high = edges.shared(*seams)
    chosen = np.flatnonzero((seams.e % 2 == 1) | (high - low >= LEAST_SHARED * edges.size[1] + 2))
    keys = np.array([seams.slide, np.maximum(seams.e, seams.f), np.minimum(seams.e, seams.f)])[:, chosen]
    order = np.lexsort(keys)
    slide, f, e = np.diff(keys[:, order], prepend=-1e9)
    return chosen[order[(e != 0) | (f != 0) | (slide > PLAY)]]
