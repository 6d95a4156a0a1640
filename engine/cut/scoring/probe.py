"""A first look at a few edges, to learn what this pile's true seams are like."""

import numpy as np

from engine.cut.ranking import CLEAR_LEAD, SCORED
from engine.cut.scoring.contours import ContourCoder, allowing_folds
from engine.cut.scoring.matching import Matcher, by_slide, over_slides, tiles_of
from engine.work import Progress, in_tiles

PROBED_ROWS = 50_000  # pixels of edge: about a page's worth
PROBED_PAIRS = 1_000_000  # at most, since their scores are all held


class Probe:
    """A sample of edges, each scored against the whole pile."""

    def __init__(self, matcher: Matcher, progress: Progress) -> None:
        self.matcher, span, nodes = matcher, matcher.span, matcher.nodes
        self._sample = nodes[: max(1, min(PROBED_ROWS // max(span.length, 1), PROBED_PAIRS // len(nodes)))]

        def score(tile: np.ndarray) -> np.ndarray:
            return by_slide(matcher.first, matcher.ink.second_codes(span, tile))

        self._ink = np.concatenate(
            list(in_tiles(score, tiles_of(self._sample, span), "Sampling seams", progress))
        )

    @property
    def clarity(self) -> float:
        """How well ink alone singles out partners, for comparing two sets of ELMs."""
        return float(np.log(self._clear(self._ink)["score"]).sum())

    def contours(self) -> ContourCoder:
        """The pile's contours, with the correlation that its clear seams show."""
        span, nodes = self.matcher.span, self.matcher.nodes
        rough = ContourCoder.of(self.matcher.ink.edges.fragments).fitted(span, self._clear(self._ink))
        # The first fit makes more seams clear, for a better one.
        shape = by_slide(rough.first_codes(span, nodes), rough.second_codes(span, self._sample))
        return rough.fitted(span, self._clear(self._ink + allowing_folds(shape)))

    def _clear(self, by_slides: np.ndarray) -> np.ndarray:
        """`SCORED`: the seams that stand out. Their score is their lead over the next best or chance."""
        scores, slides = over_slides(by_slides, self.matcher.span.slides)
        nodes, fragments = self.matcher.nodes, len(self.matcher.ink.edges.fragments)
        scores[nodes[:, None] % fragments == self._sample % fragments] = 0
        runner_up, top = np.sort(np.pad(scores, ((0, 1), (0, 0))), axis=0)[-2:]
        pairs, winners = np.zeros(len(top), SCORED), scores.argmax(0)
        pairs["a"], pairs["b"], pairs["score"] = nodes[winners], self._sample, top - runner_up
        pairs["slide"] = slides[winners, np.arange(len(top))]
        return pairs[pairs["score"] > CLEAR_LEAD]
