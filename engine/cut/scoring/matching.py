"""Scores every node against every other, tile by tile, and keeps what assembly needs."""

import numpy as np

from engine.cut.ranking import best_of_tiles
from engine.cut.scoring.contours import Contours, forgiving
from engine.cut.scoring.scorer import Facing
from engine.work import Progress, in_tiles

TILE_ROWS = 12_000  # pixels of edge per tile, which keeps a tile's hidden units near the cache
USUAL_SLIDE = 4.0  # pixels by which the ends of true neighbours are out of line
SLID_KEPT = 32  # per edge
LONG_SEAM = 600  # pixels; along so much edge, a partner that is not among those kept has no chance
NO_CHANCE = -100.0  # nats


def first_codes(facing: Facing, nodes: np.ndarray, progress: Progress) -> np.ndarray:
    return np.concatenate(
        list(in_tiles(facing.first_codes, tiles_of(nodes, facing), "Reading edges", progress))
    )


def match(
    facing: Facing, first: np.ndarray, contours: Contours | None, nodes: np.ndarray, progress: Progress
) -> dict[str, np.ndarray]:
    """Codes for every node (zero unless in `nodes`), whose dot products are the seams' scores.

    `first` are the `first_codes` of `nodes`. Where the second node may slide along the seam, codes give
    only a lower bound, so `slid` lists each edge's best partners with their exact scores and their slides.
    """
    sliding = len(facing.slides) > 1
    coded = not sliding or facing.length < LONG_SEAM
    firsts = [first, contours.first_codes(facing, nodes)] if contours else [first]
    size = sum(codes.shape[1] for codes in firsts) if coded else 1
    stored = np.zeros((2, len(facing.starts[0]), size), np.float16)
    stored[0, nodes] = np.hstack(firsts) if coded else 1

    def score(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
        seconds = [facing.second_codes(tile), *([contours.second_codes(facing, tile)] if contours else [])]
        stored[1, tile] = np.hstack([codes.mean(1) for codes in seconds]) if coded else NO_CHANCE
        if not sliding:
            return None
        ink, *shape = map(by_slide, firsts, seconds)
        return tile, *over_slides(ink + sum(map(forgiving, shape)), facing.slides)

    results = in_tiles(score, tiles_of(nodes, facing), "Scoring seams", progress)
    slid = best_of_tiles(nodes, (result for result in results if result), SLID_KEPT)
    return {"first": stored[0], "second": stored[1], "slid": slid}


def tiles_of(nodes: np.ndarray, facing: Facing) -> list[np.ndarray]:
    return np.array_split(nodes, np.clip(-(-len(nodes) * facing.length // TILE_ROWS), 1, len(nodes)))


def by_slide(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Scores (second, slides, first)."""
    return (second.reshape(-1, second.shape[2]) @ first.T).reshape(*second.shape[:2], len(first))


def over_slides(scores: np.ndarray, slides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `by_slide` to (first, second) each: the score with the slide unknown, and the likeliest slide."""
    prior = -1.5 * np.log1p((slides / USUAL_SLIDE) ** 2, dtype=np.float32)
    scores = scores + (prior - np.log(np.exp(prior).sum()))[:, None]
    top, best = scores.max(1), scores.argmax(1)
    spread = np.exp(np.maximum(scores - top[:, None], -30)).sum(1)
    # The peak of a parabola through the best three lies between the slides that were tried.
    before, after = (
        np.take_along_axis(scores, np.clip(best + way, 0, len(slides) - 1)[:, None], axis=1)[:, 0]
        for way in (-1, 1)
    )
    peak = best + (after - before) / (2 * (2 * top - before - after) + 1e-6)
    return (top + np.log(spread)).T, np.interp(peak, np.arange(len(slides)), slides).T
