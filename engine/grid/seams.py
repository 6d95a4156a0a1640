"""The seams that an assembler chooses among, under the operator's decisions."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from engine.grid.margins import INKED_EDGE, MarginModel
from engine.grid.rhythm import Rhythm
from engine.grid.scores import PileScores, Seam
from engine.model import Constraints, Join, Pile, Side
from engine.nets.runtime import run

NO_PARTNER = 0.1  # the share of edges at a border, or beside a missing or blank piece
SUREST_ALONE = 0.99  # for a seam that is weighed without the rest of its page
PER_EDGE = 12  # candidates; nine are shown, and some will be ruled out by decisions


class Seams:
    """Pieces are numbered by their place in `fragments`."""

    def __init__(self, scores: PileScores, pile: Pile, constraints: Constraints, members: np.ndarray) -> None:
        self.fragments = _taking_part(pile, constraints, members)
        self.scores = scores.among(self.fragments)
        self.blank_share = float(pile.blank[members].mean()) if len(members) else 0.0
        self.backs, self.borders = self.scores.backs, self.scores.borders
        self.steps = np.eye(2, dtype=int)[: len(scores.ratios)]
        """(sides, 2): from a cell to the next one on each side."""
        self._numbers = {fragment: number for number, fragment in enumerate(self.fragments.tolist())}
        self.offsets = self._seams_of(constraints.accepted)
        """Each accepted seam, and the offset at which it was accepted."""
        self.accepted = _table(self.offsets)
        self.log_odds = self._forbidding(self.scores.log_odds(), constraints)
        """(sides, n, n): -inf for a seam that cannot be, or that the decisions forbid."""
        self.stacking: Callable[[np.ndarray], np.ndarray] = partial(run, "stacking")
        """From the `stacking_signs` of cuts to their log odds. Training puts its own network here."""

    def __len__(self) -> int:
        return len(self.fragments)

    @cached_property
    def margin_model(self) -> MarginModel:
        return MarginModel(self.scores.depths[self.borders.any(1)])

    @cached_property
    def profiles(self) -> np.ndarray:
        """(n, rows): each piece's mean ink by pixel row."""
        return self.scores.profiles.mean(1, dtype=np.float32)

    @cached_property
    def rhythm(self) -> Rhythm:
        return Rhythm(self.profiles)

    @cached_property
    def usual_size(self) -> np.ndarray:
        return np.median(self.scores.sizes, axis=0)

    def of(self, seams: np.ndarray) -> np.ndarray:
        """The log odds of a table of seams."""
        return self.log_odds[seams[:, 0], seams[:, 1], seams[:, 2]].astype(float)

    def best(self, side: int, a: np.ndarray, b: np.ndarray, keep: int) -> np.ndarray:
        """A table of the seams from pieces a to pieces b that are among the `keep` best of either edge."""
        block = self.log_odds[side][np.ix_(a, b)]
        chosen = np.zeros(block.shape, bool)
        for scores, marks in ((block, chosen), (block.T, chosen.T)) if block.size else ():
            most = min(keep, scores.shape[1])
            np.put_along_axis(marks, np.argpartition(scores, -most, axis=1)[:, -most:], True, axis=1)
        rows, columns = np.nonzero(chosen & np.isfinite(block))
        return np.c_[np.full(len(rows), side), a[rows], b[columns]]

    def favourites(self, keep: int) -> np.ndarray:
        """A table of the `keep` best seams of every edge."""
        everyone = np.arange(len(self))
        return np.vstack([self.best(side, everyone, everyone, keep) for side in range(len(self.steps))])

    def leads(self, seams: np.ndarray) -> np.ndarray:
        """How far each of a table of seams is ahead of the best other on either of its edges."""
        (side, a, b), own = seams.T, self.of(seams)
        leaders = self._leaders[0, :, side, a], self._leaders[1, :, side, b]
        return own - np.max(
            [np.where(own >= best, second, best) for second, best in map(np.transpose, leaders)], 0
        )

    @cached_property
    def _leaders(self) -> np.ndarray:
        """(2, 2, sides, n): the second best and the best log odds of each first edge, and of each second."""
        both = np.stack([self.log_odds, self.log_odds.swapaxes(1, 2)])
        return np.moveaxis(np.partition(both, -2)[..., -2:], 3, 1)

    def blank(self, seams: np.ndarray) -> np.ndarray:
        """Which of a table of seams have no ink near either edge."""
        return self.scores.borders_of(seams).min(0) > INKED_EDGE

    def on_the_back(self, seam: Seam) -> Seam | None:
        """The same seam on the other face of two-sided paper."""
        a, b = self.scores.on_the_back(seam[0], *np.array(seam[1:]))
        return (seam[0], int(a), int(b)) if min(a, b) >= 0 else None

    def joins(self, seams: np.ndarray, confidence: np.ndarray, stake: np.ndarray | int = 1) -> np.ndarray:
        """`JOINS` between the pile's fragments, for a table of seams."""
        joins = self.scores.joins(seams, self.of(seams), confidence)
        joins["a"], joins["b"] = self.fragments[seams[:, 1:].T]
        joins["stake"] = stake
        return joins

    def candidates(self) -> np.ndarray:
        """`JOINS`: the best few for each edge, each weighed against the others on its two edges."""
        table = self.favourites(PER_EDGE)
        return self.joins(table, chances_alone(table, self.of(table), len(self)))

    def _seams_of(self, joins: tuple[Join, ...]) -> dict[Seam, tuple[float, float]]:
        """Of those joins that this lattice can hold."""
        found = {}
        for join in joins:
            a, b, side, pose = join.swapped() if join.side in (Side.LEFT, Side.ABOVE) else join
            if side < len(self.steps) and abs(pose.turn) < math.pi / 2 and {a, b} <= self._numbers.keys():
                found[int(side), self._numbers[a], self._numbers[b]] = pose.x, pose.y
        return found

    def _forbidding(self, log_odds: np.ndarray, constraints: Constraints) -> np.ndarray:
        everyone, backed = np.arange(len(self)), np.flatnonzero(self.backs >= 0)
        log_odds[:, everyone, everyone] = log_odds[:, backed, self.backs[backed]] = -np.inf
        log_odds[tuple(_table(self._seams_of(constraints.rejected)).T)] = -np.inf
        for fragment, bearing in constraints.borders:
            backward, side = divmod(round(bearing / (math.pi / 2)) % 4, 2)
            if fragment in self._numbers and side < len(self.steps):
                (log_odds[side].T if backward else log_odds[side])[self._numbers[fragment]] = -np.inf
        return log_odds


def chances_alone(seams: np.ndarray, log_odds: np.ndarray, count: int) -> np.ndarray:
    """Of a table of seams among `count` pieces, if nothing else were known of them."""
    odds, (first, second) = np.exp(log_odds, dtype=float), 2 * seams[:, 1:].T + seams[:, 0]
    rivals = np.bincount(first, odds)[first] + np.bincount(second, odds)[second] - odds
    return np.minimum(odds / (rivals + NO_PARTNER * count), SUREST_ALONE)


def _taking_part(pile: Pile, constraints: Constraints, members: np.ndarray) -> np.ndarray:
    """Nothing places a blank rectangle, unless it was joined by hand or has writing on its back."""
    chosen = ~pile.blank
    chosen[[fragment for join in constraints.accepted for fragment in join[:2]]] = True
    chosen[pile.backs[chosen & (pile.backs >= 0)]] = True
    chosen &= np.isin(np.arange(len(pile)), members)
    chosen[list(constraints.aside)] = False
    return np.flatnonzero(chosen)


def _table(seams: dict[Seam, tuple[float, float]]) -> np.ndarray:
    return np.array(list(seams), int).reshape(-1, 3)
