"""A second look at the edges of strips that found no clear partner.

The first look holds two strips nearly end to end, and rigid. But an end may be torn off or folded under,
and a strip may be stretched, or photographed aslant. Here the slide may be large, and may drift along
the seam: it is the state of a hidden Markov model, whose likelihood the forward algorithm gives.
"""

from dataclasses import replace

import cv2
import numpy as np

from engine.cut.ranking import CLEAR_LEAD, best_of_tiles, leads, pair_keys
from engine.cut.scoring.coder import Coder, Span
from engine.cut.scoring.contours import allowing_folds
from engine.cut.scoring.matching import SHORTLISTED, Matcher, out_of_line, slide_prior
from engine.work import Progress, in_tiles

SETTLED = 8 * CLEAR_LEAD  # nats of lead, from which an edge needs no second look
MOST_EDGES = 256  # on each side, the least settled first: the cost grows with the square of this
REACH = 0.1  # of the strips' length: the largest slide
SLIDE_STEP = 2  # pixels
SECTIONS = 16  # of a seam, within each of which the slide is constant
DRIFT = np.array([0.02, 0.13, 0.7, 0.13, 0.02], np.float32)  # chances of -2 to 2 steps between sections
TEMPERATURE = 3.0  # divides the scores, whose noise would else be followed as if it were drift
ANYWHERE = 0.03  # the chance that two neighbours are in line at neither end


def with_second_look(
    shortlist: np.ndarray, matcher: Matcher, lengths: np.ndarray, progress: Progress
) -> np.ndarray:
    """The `SCORED` shortlist, with the seams between unsettled edges scored again, if that is better.

    `lengths` are those of all the nodes.
    """
    lead = leads(shortlist, shortlist["score"], 0)
    firsts, seconds = (_unsettled(shortlist[end], lead, matcher.nodes) for end in "ab")
    if not len(firsts) or not len(seconds):
        return shortlist
    reach = max(int(REACH * matcher.span.length / SLIDE_STEP), 1)
    span = replace(matcher.span, slides=SLIDE_STEP * np.arange(-reach, reach + 1))
    ink = _BySection(matcher.ink, span, firsts)
    contours = matcher.contours and _BySection(matcher.contours, span, firsts)

    def score(second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores = ink.against(second)
        scores[0] -= out_of_line(scores.sum(0))[:, None]
        if contours:
            scores += allowing_folds(contours.against(second))
        feet_in_line = span.slides - (lengths[firsts] - lengths[second])[:, None]
        in_line = (slide_prior(span.slides) + slide_prior(feet_in_line)) / 2
        prior = (1 - ANYWHERE) * in_line + ANYWHERE / len(span.slides)
        total, slide = forward(scores / TEMPERATURE, prior, span.slides)
        return second, TEMPERATURE * total[:, None], slide[:, None]

    tiles = in_tiles(score, list(seconds[:, None]), "Sliding strips", progress)
    both = np.concatenate([best_of_tiles(firsts, tiles, SHORTLISTED), shortlist])
    both = both[np.argsort(-both["score"], kind="stable")]
    return both[np.unique(pair_keys(both["a"], both["b"]), return_index=True)[1]]


class _BySection:
    """One coder's scores of some first nodes, summed within each section of the seam."""

    def __init__(self, coder: Coder, span: Span, firsts: np.ndarray) -> None:
        self._coder, self._span = coder, span
        sections, codes = coder.rows(span) * SECTIONS // span.length, coder.first_codes(span, firsts)
        self._columns = [np.flatnonzero(sections == section) for section in range(SECTIONS)]
        self._first = [codes[:, columns] for columns in self._columns]

    def against(self, second: np.ndarray) -> np.ndarray:
        """(sections, firsts, slides), for the one node in `second`."""
        codes = self._coder.second_codes(self._span, second)[0]
        parts = zip(self._first, self._columns, strict=True)
        return np.array([first @ codes.take(columns, axis=1).T for first, columns in parts])


def forward(scores: np.ndarray, prior: np.ndarray, slides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `scores` (sections, seams, slides) to each seam's log-likelihood ratio and its middle's slide.

    The two halves of the seam are followed from its ends, to meet in the middle.
    """
    total, beliefs = np.zeros(scores.shape[1]), []
    for half, belief in (
        (scores[: len(scores) // 2], prior),
        (scores[len(scores) // 2 :][::-1], np.ones(prior.shape)),
    ):
        for section in half:
            top = section.max(1, keepdims=True)
            belief = _drifted(belief) * np.exp(section - top, dtype=float) + 1e-150
            scale = belief.sum(1, keepdims=True)
            belief, total = belief / scale, total + (top + np.log(scale))[:, 0]
        beliefs.append(belief)
    middle = _drifted(beliefs[0]) * beliefs[1] + 1e-300
    near = np.abs(slides - slides[middle.argmax(1), None]) <= 2 * SLIDE_STEP
    return total + np.log(middle.sum(1)), (middle * near) @ slides / (middle * near).sum(1)


def _drifted(belief: np.ndarray) -> np.ndarray:
    return cv2.filter2D(belief.astype(float, copy=False), -1, DRIFT[None], borderType=cv2.BORDER_CONSTANT)


def _unsettled(ends: np.ndarray, lead: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    best = np.full(nodes.max() + 1, -np.inf)
    np.maximum.at(best, ends, lead)
    weakest = nodes[np.argsort(best[nodes], kind="stable")[:MOST_EDGES]]
    return np.sort(weakest[best[weakest] < SETTLED])
