"""Searching the pile for what continues one spot of one side, where an operator sees a word break off.

An edge's stored candidates are its best anywhere, and on hard paper most are short blank contacts that say
nothing about the word. Here the strokes round the spot are slid along every other side.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from engine.shreds.cues import BATCH, Model
from engine.shreds.machine import Seams

WINDOW = 0.6  # of a shred's width, either side of the spot: about one letter of a large hand
LINE_WEIGHT = 6.0  # nats between ruled lines that meet at the spot and lines half a pitch out
APART = 9  # samples between two offsets of one side that are both worth trying
SIDES_PER_SEAM = 8  # searched for each seam wanted, so that the time depends on that and not on the pile


def seams_through(model: Model, e: int, y: float, count: int, likely: np.ndarray) -> Seams:
    """The `count` seams that best continue side `e` at `y`. The `likely` sides are searched first."""
    edges, strokes = model.edges, model.strokes
    sides = np.r_[np.unique(likely), np.setdiff1d(np.arange(0, len(edges), 2), likely)]
    sides = sides[sides // 4 != e // 4][: SIDES_PER_SEAM * count]
    lengths, reach = edges.counts(sides), int(WINDOW * edges.size[0])
    f = np.repeat(sides, lengths)
    along = np.arange(len(f)) - np.repeat(lengths.cumsum() - lengths, lengths)
    theirs, spot = edges.rows[f] + along, round(float(y - edges.start[e]))
    steps = np.arange(-reach, reach + 1)
    ours = edges.samples(np.array([e]), spot + steps[None])[0]

    window = strokes.codes[ours] * strokes.weights
    window = np.c_[window, ours != edges.rows[-1]].astype(np.float32)  # the last column picks up `own`
    scores, codes = np.zeros(len(f) + 2 * reach, np.float32), np.empty((BATCH, window.shape[1]), np.float32)
    for start in range(0, len(f), BATCH):
        rows = theirs[start : start + BATCH]
        codes[: len(rows), :-1], codes[: len(rows), -1] = strokes.codes.take(rows, 0), strokes.own[rows]
        for at, facing in enumerate(window @ codes[: len(rows)].T, start):
            scores[at : at + len(rows)] += facing  # our sample `spot + step` meets theirs `along - step`
    scores = scores[reach : reach + len(f)]
    scores += LINE_WEIGHT / 2 * (edges.phases[ours[reach]] * edges.phases[theirs]).real
    scores += np.repeat(model.way_up(np.full(len(sides), e), sides), lengths)

    peaks = np.flatnonzero(scores == maximum_filter1d(scores, 2 * APART + 1))
    best = peaks[np.argsort(-scores[peaks], kind="stable")[:count]]
    return Seams(np.full(len(best), e), f[best], spot + along[best] + edges.start[e] + edges.start[f[best]])
