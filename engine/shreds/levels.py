"""Charges on the strokes of each edge, so that chance matches score in this pile as they should.

A charge belongs to one edge, so it never changes which of two partners that edge prefers by much. It
changes whether a poor partner is better than none.
"""

from dataclasses import replace

import numpy as np

from engine.shreds.cues import Model
from engine.shreds.machine import Seams

CHARGES = np.linspace(-0.03, 0.12, 31)  # nats for each inked sample, of which the pile takes one
THIRD_BEST = -1.5  # the log odds that three in ten of the sides' third best partners should exceed
SHARE = 0.6  # of the excess of its own third best over that, each half of a side is charged besides
BUSY = 0.25  # the share of a side that must be inked, for its strangers to say anything of the pile
FEWEST_HALVES = 40
COMMON = 0.9  # what a half scores on average against this quantile of all others, it scores for nothing
OTHERS = 400  # halves enough to tell that


def levelled(model: Model, seams: Seams) -> Model:
    """`seams` are the best few for each edge. The charges do not depend on the pile's outlook."""
    no = np.array(False)
    whole = replace(model, machine=replace(model.machine, covered=np.array(1.0), faint=no, part=no))
    charged = _without_commonplaces(_by_strangers(whole, seams.where(seams.e % 2 == 0)))
    return replace(model, strokes=charged.strokes)


def _by_strangers(model: Model, seams: Seams) -> Model:
    """In dense and regular print, strangers match better than the stroke models expect, and in sparse typing,
    worse. A side's third best partner is surely a stranger, so its score shows which this pile is.
    """
    edges = model.edges
    scores = np.tile(model.best(seams)[1], 2) - model.machine.placements(edges)
    e, f, slide = np.r_[seams.e, seams.f], np.r_[seams.f, seams.e], np.tile(seams.slide, 2)
    shared = np.array(edges.shared(e, f, slide))
    along = np.clip(np.rint(shared - edges.start[e]).astype(int), 0, edges.counts(e))
    inked = np.diff(np.r_[0, np.cumsum(edges.inked, dtype=float)][edges.rows[e] + along], axis=0)[0]
    inked = np.tile(inked.reshape(2, -1).mean(0), 2)
    quarters = edges.first[e] + (edges.last - edges.first)[e] * np.array([[0.25], [0.75]])
    half, seam = np.nonzero((shared[0] < quarters) & (quarters < shared[1]))
    places = 2 * e[seam] + half
    named, starts, counts = np.unique(np.sort(places), return_index=True, return_counts=True)
    named, thirds = named[counts > 2], starts[counts > 2] + 2
    busy = (np.add.reduceat(edges.inked, edges.rows[:-1]) > BUSY * np.diff(edges.rows))[named // 2]
    if busy.sum() < FEWEST_HALVES:
        return model

    def third_best(charge: float) -> np.ndarray:
        charged = scores[seam] - charge * inked[seam]
        return charged[np.lexsort((-charged, places))[thirds]]

    charge = min(CHARGES, key=lambda charge: abs(np.quantile(third_best(charge)[busy], 0.7) - THIRD_BEST))
    excess = np.zeros(2 * len(edges))
    excess[named] = np.maximum(third_best(charge) - THIRD_BEST, 0)
    return _charged(model, SHARE * excess, charge / 2 * edges.inked[:-1])


def _without_commonplaces(model: Model) -> Model:
    """Some sides suit many others at any offset, as the gaps between lines of sideways print do.

    That is fair for one pair, but it would add up along a whole cut and glue unrelated rows together.
    """
    strokes, sizes = model.strokes, _half_sizes(model)
    starts, counts = np.cumsum(sizes) - sizes, np.maximum(sizes, 1)
    codes = np.add.reduceat(strokes.codes, starts, dtype=np.float32) / counts[:, None]
    own = np.add.reduceat(strokes.own, starts) / counts
    sides = np.flatnonzero(np.arange(len(sizes)) // 2 % 2 == 0)
    others = sides[np.linspace(0, len(sides) - 1, OTHERS).astype(int)]
    means = (codes[sides] * strokes.weights) @ codes[others].T + own[sides, None] + own[others]
    charges = np.zeros(len(sizes))
    charges[sides] = np.maximum(np.quantile(means, COMMON, axis=1), 0) / 2
    return _charged(model, charges * sizes, 0.0)


def _charged(model: Model, by_half: np.ndarray, by_sample: np.ndarray | float) -> Model:
    sizes = _half_sizes(model)
    charges = by_sample + np.repeat(by_half / np.maximum(sizes, 1), sizes)
    own = model.strokes.own - np.append(charges, 0).astype(np.float32)
    return replace(model, strokes=replace(model.strokes, own=own))


def _half_sizes(model: Model) -> np.ndarray:
    """(2 * edges,): the samples in each half of each edge."""
    return (np.diff(model.edges.rows)[:, None] + np.arange(2)).ravel() // 2
