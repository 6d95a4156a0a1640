"""A first look at a few edges, to learn what this pile's true seams are like."""

import numpy as np

from engine.cut.ranking import SCORED
from engine.cut.scoring.matching import over_slides, tiles_of
from engine.cut.scoring.scorer import Facing
from engine.work import Progress, in_tiles

PROBED_ROWS = 50_000  # pixels of edge: about a page's worth
CLEAR_LEAD = 3.0  # nats


def clear_seams(facing: Facing, nodes: np.ndarray, progress: Progress) -> np.ndarray:
    """`SCORED`: the seams that stand out, among those of a sample of edges. Their score is their lead."""
    first = np.concatenate(
        list(in_tiles(facing.first_codes, tiles_of(nodes, facing), "Reading edges", progress))
    )

    def best(tile: np.ndarray) -> np.ndarray:
        scores, slides = over_slides(first, facing.second_codes(tile), facing.slides)
        scores[nodes[:, None] % len(facing.edges.fragments) == tile % len(facing.edges.fragments)] = 0
        runner_up, top = np.sort(np.pad(scores, ((0, 1), (0, 0))), axis=0)[-2:]
        pairs, winners = np.zeros(len(tile), SCORED), scores.argmax(0)
        pairs["a"], pairs["b"], pairs["score"] = nodes[winners], tile, top - runner_up
        pairs["slide"] = slides[winners, np.arange(len(tile))]
        return pairs[pairs["score"] > CLEAR_LEAD]

    sample = nodes[: max(1, PROBED_ROWS // max(facing.length, 1))]
    return np.concatenate(list(in_tiles(best, tiles_of(sample, facing), "Sampling seams", progress)))
