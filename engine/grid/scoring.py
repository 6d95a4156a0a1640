"""From pieces to the score of every seam: the seam network's, plus that of a few ELMs."""

from collections.abc import Sequence

import numpy as np

from engine.chroma import coloured
from engine.grid import elm
from engine.grid.appearance import blank_depths, border_odds, row_profiles
from engine.grid.bands import bands_of, root_curve, shape_at
from engine.grid.elm import Window
from engine.grid.margins import INKED_EDGE
from engine.grid.network import Readings, read_edges
from engine.grid.scores import PileScores, boxes_of, softened
from engine.model import Fragment, Pile, Side
from engine.work import Progress, in_tiles

SIDES = list(Side)[:4]
COLOURED = 24  # levels between channels
COLOURED_SHARE = 0.01  # of the pixels; less colour than this is not worth three channels
SAMPLE = 200  # pieces that show a pile's colour and grain
CLEAR = 3.0  # nats of `_clarity` from which cuts are exact; under it, they are also read as worn
SPARED = 2  # of an edge's best scores, which may be its true partner's
ROUNDS = 6  # the two edges of a seam share its excess, which settles by halves
LARGEST = 1e4  # nats, which a 16-bit float can hold

# Whether strokes run on across the cut; whether word gaps do; whether lines of text do.
STROKES = Window(rows=8, cell=1, columns=(1, 1, 1, 2), stride=3, hidden=96, weight=0.035)
GAPS = Window(rows=4, cell=12, columns=(2,) * 14, stride=1, hidden=96, weight=0.025)
LINES = Window(rows=24, cell=2, columns=(32,), stride=6, hidden=96, weight=0.01)
# Below a piece, the lines' pitch says where the next line must come.
PITCH = Window(rows=1, cell=0, columns=(2,) * 16 + (3,) * 10, stride=1, hidden=192, weight=0.28)
WINDOWS = {Side.RIGHT: (GAPS, LINES), Side.BELOW: (STROKES, PITCH)}
NETWORK = {Side.RIGHT: (0.9, 0.5), Side.BELOW: (1, 1)}  # its weight for an inked edge, and for a blank one


def score_pile(fragments: Sequence[Fragment], pile: Pile, seed: int, progress: Progress) -> PileScores:
    inked, greys = np.flatnonzero(~pile.blank), [fragment.grey for fragment in fragments]
    pictures = [fragment.picture for fragment in fragments] if _in_colour(fragments[:SAMPLE]) else greys
    to_ink, size = root_curve(pictures[:SAMPLE]), np.median(pile.sizes[inked], axis=0).astype(int)
    bands = [bands_of([pictures[n] for n in inked], side, shape_at(side, size), to_ink) for side in SIDES]

    def read(side: Side, *, worn: bool) -> Readings:
        return read_edges([greys[n] for n in inked], side, shape_at(side, size)[0], worn=worn)

    depths = np.zeros((len(pile), 4), np.int16)
    depths[inked] = blank_depths([list(own[..., 0]) for own in bands], to_ink)
    borders = border_odds(depths, inked)
    written = borders[inked] <= INKED_EDGE

    def score(side: Side) -> np.ndarray:
        facing, rng = side.turned(np.pi), np.random.default_rng([seed, side])
        ratios = read(side, worn=False).against(read(facing, worn=False))
        if (clarity := _clarity(ratios, written[:, side])) < CLEAR:
            again = read(side, worn=True).against(read(facing, worn=True))
            ratios = again if _clarity(again, written[:, side]) > clarity else ratios
        ratios *= np.sqrt(np.outer(*(np.where(written[:, end], *NETWORK[side]) for end in (side, facing))))
        for window in WINDOWS[side]:
            ratios += elm.log_ratios(bands[side], bands[facing], window, rng)
        return _normalised(ratios).clip(-LARGEST, LARGEST)

    ratios = np.zeros((2, len(pile), len(pile)), np.float16)
    ratios[:, inked[:, None], inked] = list(in_tiles(score, list(WINDOWS), "Scoring seams", progress))
    return PileScores(ratios, boxes_of(pile.sizes), pile.backs, depths, borders, row_profiles(greys))


def _clarity(ratios: np.ndarray, written: np.ndarray) -> float:
    """The nats by which the best partner of a `written` edge stands out from the pile, on average."""
    best = np.where(np.eye(len(ratios), dtype=bool), 0, ratios)[written].max(1)
    return float(np.logaddexp(0, softened(best) - np.log(len(ratios))).sum() / max(len(best), 1))


def _in_colour(sample: Sequence[Fragment]) -> bool:
    shares = [coloured(each.picture, COLOURED).mean() if each.picture.ndim == 3 else 0.0 for each in sample]
    return bool(np.mean(shares) > COLOURED_SHARE)


def _normalised(ratios: np.ndarray) -> np.ndarray:
    """Less what each edge scores by chance. A true likelihood ratio averages 1 over unrelated partners.

    Blank edges suit each other far better than that, because they repeat one fact many times; unchecked,
    they would outvote the ink.
    """
    level = np.zeros((2, len(ratios)), np.float32)
    for _ in range(ROUNDS):
        wanted = np.stack([_log_mean_odds(ratios - level[1]), _log_mean_odds(ratios.T - level[0])])
        level = (level + np.maximum(wanted, 0)) / 2
    return ratios - level[0, :, None] - level[1]


def _log_mean_odds(ratios: np.ndarray) -> np.ndarray:
    unrelated = np.sort(ratios, axis=1)[:, : max(len(ratios) - SPARED, 1)]
    top = unrelated[:, -1]
    return top + np.log(np.exp(np.maximum(unrelated - top[:, None], -30)).mean(1))
