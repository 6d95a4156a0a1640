"""The review queue: the joins still open, ordered by what an answer would gain."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.editor.rules import Rules
from engine.model import Join, Layout, join_at
from engine.model.join import unordered_keys
from engine.model.tables import clusters_of, keys_of, stacked

DOUBTFUL_BELOW = 0.99  # joins at least this sure are calibrated to be false once in a hundred at most
SECOND_ASKING = 0.2  # confidence that another alignment needs, once the pair was rejected on that side
TEXT_WEIGHT = 3.0  # joins that making sentences run on along one more piece is worth
SAMPLED = 16  # rows of a sample that stand for those at the head of a long queue
FIRST_LOOK = 256  # questions ranked in full at first; the head of the queue is nearly always among them

Measure = Callable[[np.ndarray], np.ndarray]
"""Gives a number for each row of a `JOINS` table."""


class Question(NamedTuple):
    """A join to put to the operator."""

    join: Join
    score: float
    confidence: float
    stake: float
    made: bool
    """Whether the layout holds it now."""

    @classmethod
    def at(cls, table: np.ndarray, row: int, *, made: bool) -> "Question":
        measures = (float(table[name][row]) for name in ("score", "confidence", "stake"))
        return cls(join_at(table, row), next(measures), next(measures), next(measures), made)


class Open(NamedTuple):
    """Joins and links that are still to be asked about."""

    table: np.ndarray
    made: np.ndarray
    errors: np.ndarray
    """The chance that the layout is wrong about each: a join if it is false, a link if it is true."""

    @property
    def doubtful(self) -> np.ndarray:
        return np.flatnonzero(self.errors > 1 - DOUBTFUL_BELOW)


class Queue:
    """The joins and links of one layout that no decision has answered, outright or by implication."""

    def __init__(self, layout: Layout, rules: Rules, accepted: np.ndarray) -> None:
        """`accepted` has the rows of the layout's joins that a decision holds."""
        self._layout, self._rules, pile = layout, rules, rules.pile
        held = layout.joins.take(accepted)
        members, ends = np.unique(np.r_[held["a"], held["b"]], return_inverse=True)
        self._groups = np.arange(len(members), len(members) + len(pile), dtype=np.int32)
        self._groups[members] = clusters_of(len(members), *ends.reshape(2, -1))

    @cached_property
    def all(self) -> Open:
        return self._open(self._layout.joins, self._layout.links)

    def _open(self, joins: np.ndarray, links: np.ndarray) -> Open:
        rules, pile, table = self._rules, self._rules.pile, stacked(joins, links)
        a, b = table["a"].astype(np.intp), table["b"].astype(np.intp)
        asked = (self._groups[a] != self._groups[b]) & ~pile.blank[a] & ~pile.blank[b]
        faint = rules.once_rejected(links) & (links["confidence"] < SECOND_ASKING)
        asked[len(joins) :] &= ~faint & ~rules.forbidden(links)
        if pile.backs.max() >= 0:
            front, back = unordered_keys(a, b), unordered_keys(pile.backs[a], pile.backs[b])
            asked &= (front <= back) | ~np.isin(back, front)
        rows = np.flatnonzero(asked)
        table, made = table.take(rows), rows < len(joins)
        confidence = table["confidence"].astype(float)
        return Open(table, made, np.where(made, 1 - confidence, confidence))

    def questions(self, legibility: Measure, learned: Measure) -> Iterator[Question]:
        """By the chance of an error, times what is at stake, times the chance that a person can tell.

        The chances are first moved by the log odds that the scorer has `learned` since they were worked out.
        """
        joins, links = self._layout.joins, self._layout.links
        at_most = np.concatenate(
            [
                (1 - joins["confidence"]) * np.maximum(joins["stake"], 1),
                links["confidence"] * (np.maximum(links["stake"], 1) + self._text_at_stake(links)),
            ]
        )
        count, given = FIRST_LOOK, set[int]()
        while True:
            # No row outside the chosen can gain more than `bound`, however legible it is.
            bound = _nth_largest(at_most, count)
            rows = np.flatnonzero(at_most >= bound)
            split = np.searchsorted(rows, len(joins))
            chosen = self._open(joins.take(rows[:split]), links.take(rows[split:] - len(joins)))
            (table, made, errors), doubtful = chosen, chosen.doubtful
            odds = np.exp(np.where(made[doubtful], -1, 1) * learned(table.take(doubtful)).clip(-20, 20))
            errors[doubtful] *= odds / (1 + errors[doubtful] * (odds - 1))
            gains = errors * (table["stake"].clip(1) + self._text_at_stake(table)) * legibility(table)
            order, keys = np.lexsort((table["score"], -gains)), 2 * keys_of(table) + made
            for row in order[gains[order] >= bound].tolist():
                if keys[row] not in given:
                    given.add(keys[row])
                    yield Question.at(table, row, made=bool(made[row]))
            if bound == -np.inf:
                return
            count *= 8

    def _text_at_stake(self, table: np.ndarray) -> np.ndarray:
        """A link between two clusters lets lines run on along the smaller one's side, counted in pieces."""
        a, b = (self._layout.pages.take(table[end]) for end in "ab")
        return np.minimum(self._sides.take(a), self._sides.take(b)) * (a != b)

    @cached_property
    def _sides(self) -> np.ndarray:
        """For each page, and last for an unplaced piece."""
        written = np.bincount(self._layout.pages + 1, ~self._rules.pile.blank)[1:]
        return (TEXT_WEIGHT * (np.sqrt(np.append(written, 1).clip(1)) - 1)).astype(np.float32)


def _nth_largest(values: np.ndarray, count: int) -> float:
    """Roughly, going by a sample; or minus infinity if there are no more than that."""
    if count >= len(values):
        return -np.inf
    stride = max(count // SAMPLED, 1) if len(values) > SAMPLED * count else 1
    return float(np.partition(values[::stride], -(count // stride))[-(count // stride)])
