"""The review queue: the joins still open, ordered by what an answer would gain."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.editor.rules import Rules
from engine.model import Join, Layout, join_at
from engine.model.join import unordered_keys
from engine.model.tables import clusters_of, stacked

DOUBTFUL_BELOW = 0.99  # joins at least this sure are calibrated to be false once in a hundred at most
SECOND_ASKING = 0.2  # confidence that another alignment needs, once the pair was rejected on that side
TEXT_WEIGHT = 3.0  # joins that making sentences run on along one more piece is worth
FIRST_LOOK = 128  # questions ranked in full at first; the head of the queue is nearly always among them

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


class Queue:
    """The joins and links of one layout that no decision has answered, outright or by implication."""

    def __init__(self, layout: Layout, rules: Rules) -> None:
        pile, self.accepted = rules.pile, rules.acceptances(layout.joins)
        """For each of the layout's joins, the decision that accepted it, or 0."""
        self._pages, self._inked = layout.pages, ~pile.blank
        held = layout.joins.take(np.flatnonzero(self.accepted))
        groups = clusters_of(len(pile), held["a"], held["b"])
        links = layout.links
        faint = rules.once_rejected(links) & (links["confidence"] < SECOND_ASKING)
        table = stacked(layout.joins, links.take(np.flatnonzero(~faint & ~rules.forbidden(links))))
        a, b = table["a"].astype(np.intp), table["b"].astype(np.intp)
        asked = (groups[a] != groups[b]) & ~pile.blank[a] & ~pile.blank[b]
        if pile.backs.max() >= 0:
            front, back = unordered_keys(a, b), unordered_keys(pile.backs[a], pile.backs[b])
            asked &= (front <= back) | ~np.isin(back, front)
        rows = np.flatnonzero(asked)
        self.table, self.made = table.take(rows), rows < len(layout.joins)
        confidence = self.table["confidence"].astype(float)
        self.errors = np.where(self.made, 1 - confidence, confidence)
        """The chance that the layout is wrong about each: a join if it is false, a link if it is true."""

    def __len__(self) -> int:
        return len(self.table)

    def questions(self, legibility: Measure, learned: Measure) -> Iterator[Question]:
        """By the chance of an error, times what is at stake, times the chance that a person can tell.

        The chances are first moved by the log odds that the scorer has `learned` since they were worked out.
        """
        errors, open_rows = self.errors.copy(), np.flatnonzero(self.errors > 1 - DOUBTFUL_BELOW)
        odds = np.exp(
            np.where(self.made[open_rows], -1, 1) * learned(self.table.take(open_rows)).clip(-20, 20)
        )
        errors[open_rows] *= odds / (1 + errors[open_rows] * (odds - 1))
        at_most = errors * (self.table["stake"].clip(1) + self._text_at_stake())
        count, given = FIRST_LOOK, 0
        while given < len(self):
            # No row outside the chosen can gain more than `bound`, however legible it is.
            bound = np.partition(at_most, -count)[-count] if count < len(self) else -np.inf
            rows = np.flatnonzero(at_most >= bound)
            chosen = self.table.take(rows)
            gains = at_most[rows] * legibility(chosen)
            order = np.lexsort((chosen["score"], -gains))
            ranked = rows[order[gains[order] >= bound]]
            for row in ranked[given:].tolist():
                yield Question.at(self.table, row, made=bool(self.made[row]))
            count, given = 8 * count, len(ranked)

    def _text_at_stake(self) -> np.ndarray:
        """A link between two clusters lets lines run on along the smaller one's side, counted in pieces."""
        pages = self._pages
        written = np.append(np.bincount(pages + 1, self._inked)[1:], 1)
        a, b = pages[self.table["a"]], pages[self.table["b"]]
        return np.where(a == b, 0, TEXT_WEIGHT * (np.sqrt(np.minimum(written[a], written[b]).clip(1)) - 1))

    @property
    def doubtful(self) -> int:
        return int((self.errors > 1 - DOUBTFUL_BELOW).sum())
