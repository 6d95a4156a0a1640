"""Scores every node against every other, tile by tile, and keeps what assembly needs."""

import numpy as np

from engine.cut.ranking import best_of_tiles
from engine.cut.scoring.scorer import Facing
from engine.work import Progress, in_tiles

TILE_ROWS = 12_000  # pixels of edge per tile, which keeps a tile's hidden units near the cache
USUAL_SLIDE = 4.0
SLID_KEPT = 32  # per edge; below these, the score averaged over slides stands in


def match(facing: Facing, nodes: np.ndarray, count: int, progress: Progress) -> dict[str, np.ndarray]:
    """Codes for each of `count` nodes (zero unless in `nodes`), whose dot products are the seams' scores.

    Where the second node may slide along the seam that is only a lower bound, so `slid` lists each edge's
    best partners with their exact scores and their slides.
    """
    tiles = np.array_split(nodes, -(-len(nodes) * facing.length // TILE_ROWS))
    tiles = [tile for tile in tiles if len(tile)]
    first = np.concatenate(list(in_tiles(facing.first_codes, tiles, "Reading edges", progress)))
    stored = np.zeros((2, count, first.shape[1]), np.float16)
    stored[0, nodes] = first
    prior = -np.log1p((facing.slides / USUAL_SLIDE) ** 2).astype(np.float32) * 1.5
    prior -= np.log(np.exp(prior).sum())

    def score(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        second = facing.second_codes(tile)
        stored[1, tile] = second.mean(1)
        if len(facing.slides) == 1:
            return None
        scores, best = over_slides(first, second, prior)
        return tile, scores, facing.slides[best]

    results = in_tiles(score, tiles, "Scoring seams", progress)
    slid = best_of_tiles(nodes, (result for result in results if result), SLID_KEPT)
    return {"first": stored[0], "second": stored[1], "slid": slid}


def over_slides(first: np.ndarray, second: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(first, second) each: the score with the slide unknown, and the index of the likeliest slide."""
    scores = (first @ second.reshape(-1, second.shape[2]).T).reshape(len(first), *second.shape[:2])
    scores += prior
    top = scores.max(2)
    spread = np.exp(np.maximum(scores - top[..., None], -30)).sum(2)
    return top + np.log(spread), scores.argmax(2)
