"""A first look at a few edges, to learn what this pile's true seams are like."""

import numpy as np

from engine.cut.ranking import CLEAR_LEAD, SCORED
from engine.cut.scoring.contours import Contours, forgiving
from engine.cut.scoring.matching import by_slide, first_codes, over_slides, tiles_of
from engine.cut.scoring.scorer import Facing
from engine.work import Progress, in_tiles

PROBED_ROWS = 50_000  # pixels of edge: about a page's worth
PROBED_PAIRS = 1_000_000  # at most, since their scores are all held


class Probe:
    """A sample of edges, each scored against the whole pile."""

    def __init__(self, facing: Facing, nodes: np.ndarray, progress: Progress) -> None:
        self.facing, self._nodes = facing, nodes
        self.first = first_codes(facing, nodes, progress)
        self._sample = nodes[: max(1, min(PROBED_ROWS // max(facing.length, 1), PROBED_PAIRS // len(nodes)))]
        tiles = tiles_of(self._sample, facing)
        scores = in_tiles(
            lambda tile: by_slide(self.first, facing.second_codes(tile)), tiles, "Sampling seams", progress
        )
        self._ink = np.concatenate(list(scores))

    @property
    def clarity(self) -> float:
        """How well ink alone singles out partners, for comparing two scorers."""
        return float(np.log(self._clear(self._ink)["score"]).sum())

    def contours(self) -> Contours:
        """The pile's contours, with the likeness that its clear seams show."""
        facing = self.facing
        rough = Contours.of(facing.edges.fragments).fitted(facing, self._clear(self._ink))
        # The first fit makes more seams clear, for a better one.
        shape = by_slide(rough.first_codes(facing, self._nodes), rough.second_codes(facing, self._sample))
        return rough.fitted(facing, self._clear(self._ink + forgiving(shape)))

    def _clear(self, by_slides: np.ndarray) -> np.ndarray:
        """`SCORED`: the seams that stand out. Their score is their lead over the next best, or chance."""
        scores, slides = over_slides(by_slides, self.facing.slides)
        fragments = len(self.facing.edges.fragments)
        scores[self._nodes[:, None] % fragments == self._sample % fragments] = 0
        runner_up, top = np.sort(np.pad(scores, ((0, 1), (0, 0))), axis=0)[-2:]
        pairs, winners = np.zeros(len(top), SCORED), scores.argmax(0)
        pairs["a"], pairs["b"], pairs["score"] = self._nodes[winners], self._sample, top - runner_up
        pairs["slide"] = slides[winners, np.arange(len(top))]
        return pairs[pairs["score"] > CLEAR_LEAD]
