"""Judges rectangles as they lie, for the editor and the gallery (see `engine.model.ContactScorer`)."""

import numpy as np

from engine.errors import InputError
from engine.grid.margins import INKED_EDGE
from engine.grid.scores import WORST, PileScores, softened
from engine.grid.seams import NO_PARTNER, SUREST_ALONE
from engine.model import CONTACTS, Join, Side, join_at
from engine.model.solver import Surroundings
from engine.model.tables import NO_JOINS, swapped

RAGGED = 0.25  # of the smaller piece's extent: a gap or an overlap up to this is put down to ragged edges
MOST_RAGGED = 16.0  # pixels, however long the pieces are
ASKEW = np.radians(5)  # further than this from straight, a cut piece fits nothing
LONE_EDGE = 1.0  # nats off the odds of a border, when one edge shows it and not a whole column


class LatticeScorer:
    """Looks up the seam that a pose stands for. A pose that is out of line matches nothing."""

    def __init__(self, scores: PileScores, kind: str) -> None:
        self.scores, self._kind = scores, kind
        self.prior = -float(np.log(max(len(scores.boxes), 2)))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        a, b, poses = np.asarray(a, int), np.asarray(b, int), np.asarray(poses, float).reshape(-1, 3)
        own, other = self.scores.boxes[a], _moved(self.scores.boxes[b], poses)
        shared = np.minimum(own[:, :2], other[:, :2]) - np.maximum(own[:, 2:], other[:, 2:])
        smaller = np.minimum(own[:, :2] - own[:, 2:], other[:, :2] - other[:, 2:])
        slack = np.minimum(RAGGED * smaller, MOST_RAGGED)
        abutting, alongside = np.abs(shared) <= slack, shared > slack
        beside, stacked = abutting[:, 0] & alongside[:, 1], abutting[:, 1] & alongside[:, 0]
        contacts, rows = np.zeros(len(a), CONTACTS), np.arange(len(a))
        axis = np.argmin(shared / np.maximum(smaller, 1), axis=1)
        contacts["side"] = axis + 2 * (poses[rows, axis] < 0)
        contacts["length"] = np.where(beside | stacked, shared[rows, 1 - axis], 0)
        contacts["overlap"] = alongside.all(1)

        backward = contacts["side"] >= Side.LEFT
        seams = np.c_[axis, np.where(backward, b, a), np.where(backward, a, b)]
        astray = np.abs(self.scores.offsets(seams) - poses[:, :2] * np.where(backward, -1, 1)[:, None])
        square = (np.cos(poses[:, 2]) > np.cos(ASKEW)) & (astray <= slack).all(1)
        fits = (beside | stacked) & square & (a != b) & (axis < len(self.scores.ratios))
        contacts["log_odds"][beside | stacked] = WORST
        contacts["log_odds"][fits] = self.log_odds(seams[fits])
        return contacts

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        return self._ranked(fragment, np.arange(len(self.scores.boxes)), side)[:count]

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        if not len(table := self._ranked(a, np.array([b]), side)):
            sides = "left or right" if len(self.scores.ratios) == 1 else "left, right, above or below"
            raise InputError(f"fragments of this case ({self._kind}) join only {sides}")
        return [join_at(table, 0)]

    def log_odds(self, seams: np.ndarray) -> np.ndarray:
        """Of a table of seams, on one face."""
        log_odds, borders = softened(self.scores.ratios[tuple(seams.T)]), self.scores.borders_of(seams)
        # Two margins match well, since their lines of text agree, so that chance limits the odds.
        both_margins = -np.logaddexp(0, LONE_EDGE - borders).sum(0)
        return np.where(borders.min(0) > INKED_EDGE, -np.logaddexp(-log_odds, both_margins), log_odds)

    def _ranked(self, fragment: int, others: np.ndarray, side: Side) -> np.ndarray:
        """`JOINS` seen from `fragment`: its seams with the `others`, best first."""
        if side >= Side.TEAR or side % 2 >= len(self.scores.ratios):
            return NO_JOINS
        others, backward = np.setdiff1d(others, [fragment, self.scores.backs[fragment]]), side >= Side.LEFT
        seams = np.full((len(others), 3), (side % 2, fragment, fragment))
        seams[:, 1 if backward else 2] = others
        log_odds = self.log_odds(seams)
        odds = np.exp(log_odds, dtype=float)
        chances = np.minimum(odds / (odds.sum() + NO_PARTNER * len(self.scores.boxes)), SUREST_ALONE)
        joins = swapped(self.scores.joins(seams, log_odds, chances), backward)
        return joins[np.argsort(-log_odds, kind="stable")]


def _moved(boxes: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """(n, 4): the bounds of boxes at poses, as right, bottom, left and top."""
    cos, sin = np.cos(poses[:, 2:]), np.sin(poses[:, 2:])
    x, y = boxes[:, [0, 0, 2, 2]], boxes[:, [1, 3, 1, 3]]
    corners = np.stack([cos * x - sin * y, sin * x + cos * y], axis=1) + poses[:, :2, None]
    return np.hstack([corners.max(2), corners.min(2)])
