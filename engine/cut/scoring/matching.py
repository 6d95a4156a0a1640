"""Scores every node against every other, tile by tile, and keeps what assembly needs."""

from dataclasses import dataclass

import numpy as np

from engine.cut.ranking import SCORED, best_of_tiles
from engine.cut.scores import SideScores
from engine.cut.scoring.coder import InkCoder, Span
from engine.cut.scoring.contours import ContourCoder, allowing_folds
from engine.work import Progress, in_tiles

TILE_ROWS = 12_000  # pixels of edge per tile, which keeps a tile's hidden units near the cache
USUAL_SLIDE = 4.0  # pixels by which the ends of true neighbours are out of line
EDGE_NOISE = 8.0  # nats; see `out_of_line`
SHORTLISTED = 32  # seams for each edge


@dataclass(frozen=True, eq=False)
class Matcher:
    """The seams on one side of some `nodes`, and the coders that score them."""

    span: Span
    nodes: np.ndarray
    ink: InkCoder
    first: np.ndarray
    """The ink's first codes of `nodes`, which every tile needs."""
    contours: ContourCoder | None = None

    @classmethod
    def of(cls, span: Span, nodes: np.ndarray, ink: InkCoder, progress: Progress) -> "Matcher":
        codes = in_tiles(
            lambda tile: ink.first_codes(span, tile), tiles_of(nodes, span), "Reading edges", progress
        )
        return cls(span, nodes, ink, np.concatenate(list(codes)))

    def coded(self, progress: Progress) -> SideScores:
        """Codes for every node, which are zero unless it is in `nodes`, and a shortlist if they can slide.

        A second code is the mean over the slides, which gives a lower bound of the score.
        """
        span, count = self.span, len(self.span.starts)
        first, second = np.zeros((2, count, self.first.shape[1]), np.float16)
        first[self.nodes], tiles = self.first, tiles_of(self.nodes, span)
        codes = in_tiles(
            lambda tile: self.ink.second_codes(span, tile).mean(1), tiles, "Scoring seams", progress
        )
        for tile, tile_codes in zip(tiles, codes, strict=True):
            second[tile] = tile_codes
        shortlist = self.shortlist(progress) if len(span.slides) > 1 else np.zeros(0, SCORED)
        return SideScores(first, second, shortlist, np.zeros((2, count), np.float32))

    def shortlist(self, progress: Progress) -> np.ndarray:
        """`SCORED`: each edge's best seams, with the slide unknown."""
        span, contours = self.span, self.contours
        shapes = contours.first_codes(span, self.nodes) if contours else np.zeros(0)

        def score(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            scores = by_slide(self.first, self.ink.second_codes(span, tile))
            scores -= out_of_line(scores)[:, None]
            if contours:
                scores += allowing_folds(by_slide(shapes, contours.second_codes(span, tile)))
            return tile, *over_slides(scores, span.slides)

        tiles = in_tiles(score, tiles_of(self.nodes, span), "Scoring seams", progress)
        return best_of_tiles(self.nodes, tiles, SHORTLISTED)


def listed_only(shortlist: np.ndarray, nodes: int) -> SideScores:
    """For seams as long as a strip, whose codes are too large to keep. A seam that is not listed is given
    the least score that is listed for its edges, or 0 if that is more."""
    first, second = np.zeros((2, nodes, 2), np.float32)
    first[:, 1] = second[:, 0] = 0.5
    np.minimum.at(first[:, 0], shortlist["a"], shortlist["score"])
    np.minimum.at(second[:, 1], shortlist["b"], shortlist["score"])
    return SideScores(first, second, shortlist, np.zeros((2, nodes), np.float32))


def tiles_of(nodes: np.ndarray, span: Span) -> list[np.ndarray]:
    return np.array_split(nodes, np.clip(-(-len(nodes) * span.length // TILE_ROWS), 1, len(nodes)))


def by_slide(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Scores (second, slides, first)."""
    return (second.reshape(-1, second.shape[2]) @ first.T).reshape(*second.shape[:2], len(first))


def out_of_line(scores: np.ndarray) -> np.ndarray:
    """What each pair's ink scores at a wrong slide (axis 1), as far as that is the edges' doing alone.

    Shadows and specks along two edges move their score whether they are neighbours or not. Up to
    `EDGE_NOISE`, all of the score at a wrong slide is put down to that, and beyond it only its logarithm.
    """
    usual = np.median(scores, axis=1) if scores.shape[1] > 1 else np.zeros_like(scores[:, 0])
    return EDGE_NOISE * np.arcsinh(usual / EDGE_NOISE)


def slide_prior(slides: np.ndarray) -> np.ndarray:
    """The probability of each slide along the last axis: mostly small, with a heavy tail."""
    density = (1 + (slides / USUAL_SLIDE) ** 2) ** -1.5
    return (density / density.sum(-1, keepdims=True)).astype(np.float32)


def over_slides(scores: np.ndarray, slides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `by_slide` to (first, second) each: the score with the slide unknown, and the likeliest slide."""
    scores = scores + np.log(slide_prior(slides))[:, None]
    top, best = scores.max(1), scores.argmax(1)
    spread = np.exp(np.maximum(scores - top[:, None], -30)).sum(1)
    # The peak of a parabola through the best three lies between the slides that were tried.
    before, after = (
        np.take_along_axis(scores, np.clip(best + way, 0, len(slides) - 1)[:, None], axis=1)[:, 0]
        for way in (-1, 1)
    )
    peak = best + (after - before) / (2 * (2 * top - before - after) + 1e-6)
    return (top + np.log(spread)).T, np.interp(peak, np.arange(len(slides)), slides).T
