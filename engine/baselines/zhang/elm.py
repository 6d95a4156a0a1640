"""The paper's pairwise compatibility model (its section 2.3): an ELM that predicts an edge's pixels."""

from collections.abc import Sequence

import numpy as np

from engine.baselines.zhang.edges import band_of, box_of
from engine.baselines.zhang.features import consensus, edge_pixels, z_score
from engine.grid.appearance import blank_depths, border_odds, row_profiles
from engine.grid.bands import PLAIN
from engine.grid.scores import PileScores
from engine.kinds import KINDS
from engine.model import Fragment, Pile, Settings, Side
from engine.work import Progress, in_tiles

HIDDEN = 4000
C = 1e5  # the regularisation coefficient of equation 9
TRAINING_EDGES = 2000  # solving equation 9 takes the cube of this
TILE = 500


def score_pile(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
    *,
    enhanced: bool = True,
) -> PileScores:
    """A seam scores minus the mean squared error between one edge and its prediction from the other."""
    bands = [[band_of(fragment, side) for fragment in fragments] for side in list(Side)[:4]]
    errors = []
    for side in (side for side in KINDS[settings.kind].sides if side < Side.LEFT):
        length, firsts, seconds = int(np.median(pile.sizes[:, 1 - side])), bands[side], bands[side + 2]
        pixels = z_score(np.stack([edge_pixels(band, length) for band in firsts]))
        own, other = (
            np.stack([consensus(band, length, enhanced=enhanced) for band in end])
            for end in (firsts, seconds)
        )
        predicted = predict(own, pixels, other, np.random.default_rng([settings.seed, side]), progress)
        errors.append(squared_errors(pixels, predicted))
    depths, boxes = blank_depths(bands, PLAIN), np.array([box_of(fragment) for fragment in fragments])
    borders, profiles = (
        border_odds(depths, np.arange(len(pile))),
        row_profiles([each.grey for each in fragments]),
    )
    return PileScores(-np.array(errors), boxes, pile.backs, depths, borders, profiles)


def predict(
    inputs: np.ndarray, targets: np.ndarray, queries: np.ndarray, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """Train on (inputs, targets), and give the ELM's output for each of the queries."""
    weights = rng.standard_normal((inputs.shape[1], HIDDEN), np.float32) / np.float32(
        np.sqrt(inputs.shape[1])
    )
    bias = rng.uniform(-1, 1, HIDDEN).astype(np.float32)

    def hidden(rows: np.ndarray) -> np.ndarray:
        return np.tanh(rows @ weights + bias).astype(float)

    units = hidden(inputs[:TRAINING_EDGES])
    # Equation 9 in its dual form, which is the smaller system when edges are fewer than units.
    beta = units.T @ np.linalg.solve(units @ units.T + np.eye(len(units)) / C, targets[:TRAINING_EDGES])
    tiles = [queries[start : start + TILE] for start in range(0, len(queries), TILE)]
    return np.concatenate(list(in_tiles(lambda tile: hidden(tile) @ beta, tiles, "Scoring seams", progress)))


def squared_errors(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """float32 (n, m): the mean squared difference of each first row and each second."""
    errors = (first**2).mean(1)[:, None] + (second**2).mean(1) - 2 * first @ second.T / first.shape[1]
    return errors.astype(np.float32)
