"""Judges cut fragments as they lie, for the editor and the gallery (see `engine.model.ContactScorer`)."""

import numpy as np
import scipy  # which loads `special` only when it is used, as solving a grid never does

from engine.cut.candidates import NO_PARTNER, SUREST
from engine.cut.margin_model import INKED_EDGE
from engine.cut.scores import WORST, PileScores
from engine.errors import InputError
from engine.model import CONTACTS, JOINS, Join, Settings, Side, join_at
from engine.model.solver import Surroundings

RAGGED = 0.25  # of the smaller piece's extent: a gap or an overlap up to this is put down to ragged edges
MOST_RAGGED = 16.0  # pixels, however long the pieces are
ASKEW = np.radians(5)  # further than this from straight or end to end, a cut piece fits nothing
LONE_EDGE = 1.0  # nats off the odds of a border, when one edge shows it and not a whole column
ERROR_NATS = 4.0  # `--method paper` gives squared errors: nats for each unit of error below the next figure
EVEN_ERROR = 1.0  # half the error of unrelated edges, which counts as no evidence either way


class LatticeScorer:
    """Looks up the seam that a pose stands for. A pose that is off that seam's best fit matches nothing."""

    def __init__(self, scores: PileScores, partners: np.ndarray, settings: Settings) -> None:
        """`partners` are `Ranked.partners`."""
        self._scores, self._lattice = scores, scores.lattice
        self._partners, self._settings = partners, settings
        self.prior = -float(np.log(max(self._lattice.nodes, 2)))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        lattice, poses = self._lattice, np.asarray(poses, float).reshape(-1, 3)
        a, b = np.asarray(a, int), np.asarray(b, int)
        own, other = lattice.boxes[a], _moved(lattice.boxes[b], poses)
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

        turned = np.cos(poses[:, 2]) < 0
        possible = (np.abs(np.sin(poses[:, 2])) < ASKEW) & (lattice.turning | ~turned) & (a != b)
        backward, node = contacts["side"] >= Side.LEFT, b + turned * lattice.fragments
        pairs = np.where(backward, [node, a], [a, node]).T
        offsets = poses[:, :2] * np.where(backward, -1, 1)[:, None]
        log_odds = np.where(beside | stacked, WORST, 0)
        for side in lattice.sides:
            chosen = np.flatnonzero((beside | stacked) & possible & (axis == side))
            table = np.column_stack([np.full(len(chosen), side), pairs[chosen]])
            fits = (np.abs(self._scores.offsets(table) - offsets[chosen]) <= slack[chosen]).all(1)
            log_odds[chosen[fits]] = self._log_odds(side, *table[fits, 1:].T)
        contacts["log_odds"] = log_odds
        return contacts

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        listed = self._partners[fragment, side % 4]
        listed = listed[listed >= 0]
        return self._ranked(
            fragment, listed if len(listed) >= count else np.arange(self._lattice.nodes), side, count
        )

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        table = self._ranked(a, np.arange(b, self._lattice.nodes, self._lattice.fragments), side, None)
        if not len(table):
            sides = "left or right" if len(self._lattice.sides) == 1 else "left, right, above or below"
            raise InputError(f"fragments of this case ({self._settings.kind}) join only {sides}")
        return [join_at(table, index) for index in range(len(table))]

    def _ranked(self, fragment: int, others: np.ndarray, side: Side, count: int | None) -> np.ndarray:
        """`JOINS` seen from `fragment`: its best seams with the nodes `others`."""
        lattice, axis, backward = self._lattice, Side(side % 2), side in (Side.LEFT, Side.ABOVE)
        if side is Side.TEAR or axis not in lattice.sides:
            return np.zeros(0, JOINS)
        others = others[~np.isin(others % lattice.fragments, [fragment, lattice.backs[fragment]])]
        own = np.full(len(others), fragment)
        a, b = (others, own) if backward else (own, others)
        log_odds = self._log_odds(axis, a, b)
        best, odds = np.argsort(-log_odds, kind="stable")[:count], np.exp(log_odds.astype(float))
        joins, table = np.zeros(len(best), JOINS), np.column_stack([np.full(len(a), axis), a, b])[best]
        joins["a"], joins["b"], joins["side"] = fragment, others[best] % lattice.fragments, side
        joins["pose"][:, :2] = self._scores.offsets(table) * (-1 if backward else 1)
        joins["pose"][:, 2] = np.pi * (others[best] >= lattice.fragments)
        joins["score"], joins["stake"] = log_odds[best], 1
        joins["confidence"] = np.minimum(odds[best] / (odds.sum() + NO_PARTNER * lattice.nodes), SUREST)
        return joins

    def _log_odds(self, side: Side, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        log_odds = self._scores.log_odds(side, a, b, both_faces=False)
        if self._lattice.turning:
            return log_odds
        borders = np.stack(
            [self._scores.appearance.borders[nodes, end] for nodes, end in ((a, side), (b, side + 2))]
        )
        blank = borders.min(0) > INKED_EDGE
        if self._settings.method == "paper":
            return np.where(blank, 0, ERROR_NATS * (log_odds + EVEN_ERROR))
        # Two margins match well, since their lines of text agree, so that chance limits the odds.
        both_margins = scipy.special.log_expit(borders - LONE_EDGE).sum(0)
        return np.where(blank, -np.logaddexp(-log_odds, both_margins), log_odds)


def _moved(boxes: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """(n, 4): the bounds of boxes at poses, as right, bottom, left and top."""
    cos, sin = np.cos(poses[:, 2:]), np.sin(poses[:, 2:])
    x, y = boxes[:, [0, 0, 2, 2]], boxes[:, [1, 3, 1, 3]]
    corners = np.stack([cos * x - sin * y, sin * x + cos * y], axis=1) + poses[:, :2, None]
    return np.hstack([corners.max(2), corners.min(2)])
