"""The paper's pairwise compatibility model (its section 2.3): an ELM that predicts an edge's pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cut.lattice import Lattice
from engine.cut.paper.features import consensus, edge_pixels, z_score
from engine.cut.ranking import SCORED
from engine.cut.scores import PileScores, SideScores
from engine.cut.scoring import appearance
from engine.cut.scoring.edges import Edges, paper_boxes
from engine.model import Fragment, Pile, Settings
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
    lattice = Lattice.of(pile, settings.kind, paper_boxes(fragments))
    edges = replace(Edges.of(fragments, trim=1), to_ink=Edges.plain(fragments).to_ink)
    sides = []
    for side in lattice.sides:
        length = int(np.median(pile.sizes[:, 1 - side]))
        firsts, seconds = (
            [edges.band(node, end) for node in range(len(pile))] for end in (side, side.turned(np.pi))
        )
        pixels = z_score(np.stack([edge_pixels(band, length) for band in firsts]))
        own, other = (
            np.stack([consensus(band, length, enhanced=enhanced) for band in bands])
            for bands in (firsts, seconds)
        )
        predicted = predict(own, pixels, other, np.random.default_rng([settings.seed, side]), progress)
        sides.append(error_scores(pixels, predicted))
    return PileScores(lattice, tuple(sides), appearance.of_rectangles(edges, np.arange(len(pile))))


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


def error_scores(first: np.ndarray, second: np.ndarray) -> SideScores:
    """Codes whose dot product is minus the mean squared difference of a first and a second row."""
    ones, length = np.ones(len(first)), first.shape[1]
    return SideScores(
        np.column_stack([2 * first / length, -(first**2).mean(1), -ones]).astype(np.float32),
        np.column_stack([second, ones, (second**2).mean(1)]).astype(np.float32),
        np.zeros(0, SCORED),
        np.zeros((2, len(first)), np.float32),
    )
