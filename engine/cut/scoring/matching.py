"""Scores every node against every other, tile by tile, and keeps what assembly needs."""

import numpy as np

from engine.cut.ranking import best_of_tiles
from engine.cut.scoring.scorer import Facing
from engine.work import Progress, in_tiles

TILE_ROWS = 12_000  # pixels of edge per tile, which keeps a tile's hidden units near the cache
USUAL_SLIDE = 4.0  # pixels by which the ends of true neighbours are out of line
SLID_KEPT = 32  # per edge; below these, the score averaged over slides stands in


def match(facing: Facing, nodes: np.ndarray, count: int, progress: Progress) -> dict[str, np.ndarray]:
    """Codes for each of `count` nodes (zero unless in `nodes`), whose dot products are the seams' scores.

    Where the second node may slide along the seam that is only a lower bound, so `slid` lists each edge's
    best partners with their exact scores and their slides.
    """
    tiles = tiles_of(nodes, facing)
    first = np.concatenate(list(in_tiles(facing.first_codes, tiles, "Reading edges", progress)))
    stored = np.zeros((2, count, first.shape[1]), np.float16)
    stored[0, nodes] = first

    def score(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        second = facing.second_codes(tile)
        stored[1, tile] = second.mean(1)
        if len(facing.slides) == 1:
            return None
        return tile, *over_slides(first, second, facing.slides)

    results = in_tiles(score, tiles, "Scoring seams", progress)
    slid = best_of_tiles(nodes, (result for result in results if result), SLID_KEPT)
    return {"first": stored[0], "second": stored[1], "slid": slid}


def tiles_of(nodes: np.ndarray, facing: Facing) -> list[np.ndarray]:
    return np.array_split(nodes, np.clip(-(-len(nodes) * facing.length // TILE_ROWS), 1, len(nodes)))


def over_slides(first: np.ndarray, second: np.ndarray, slides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(first, second) each: the score with the slide unknown, and the likeliest slide."""
    prior = -1.5 * np.log1p((slides / USUAL_SLIDE) ** 2, dtype=np.float32)
    scores = (second.reshape(-1, second.shape[2]) @ first.T).reshape(*second.shape[:2], len(first))
    scores += (prior - np.log(np.exp(prior).sum()))[:, None]
    top, best = scores.max(1), scores.argmax(1)
    spread = np.exp(np.maximum(scores - top[:, None], -30)).sum(1)
    # The peak of a parabola through the best three lies between the slides that were tried.
    before, after = (
        np.take_along_axis(scores, np.clip(best + way, 0, len(slides) - 1)[:, None], axis=1)[:, 0]
        for way in (-1, 1)
    )
    peak = best + (after - before) / (2 * (2 * top - before - after) + 1e-6)
    return (top + np.log(spread)).T, np.interp(peak, np.arange(len(slides)), slides).T
