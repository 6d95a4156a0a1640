"""The review queue: the joins still open, ordered by what an answer would gain."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.case.decisions import on_both_faces
from engine.case.rules import Rules
from engine.model import Constraints, Join, Layout, Pile, join_at
from engine.model.join import unordered_keys

DOUBTFUL_BELOW = 0.99  # joins at least this sure are calibrated to be false once in a hundred at most
SECOND_ASKING = 0.2  # confidence that another alignment needs, once the pair was rejected on that side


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


def ruled_out(join: Join, rules: Rules) -> bool:
    return rules.conflict(Constraints(accepted=on_both_faces([join], rules.pile))) is not None


class Queue:
    """A layout's questions, ranked once. Which are still open follows the decisions without reassembly."""

    def __init__(self, layout: Layout, pile: Pile) -> None:
        table = np.concatenate([layout.joins, layout.links])
        made = np.arange(len(table)) < len(layout.joins)
        # A made join is an error if it is false, and a link is one if it is true.
        errors = np.where(made, 1 - table["confidence"].astype(float), table["confidence"])
        rows = _one_face(table, np.flatnonzero(~pile.blank[table["a"]] & ~pile.blank[table["b"]]), pile)
        rows = rows[np.lexsort((table["score"][rows], -errors[rows] * table["stake"][rows].clip(1)))]
        self._table, self._made, self._errors = table[rows], made[rows], errors[rows]
        self._a, self._b = self._table["a"].astype(np.intp), self._table["b"].astype(np.intp)
        self._keys = unordered_keys(self._a, self._b)

    def open_rows(self, rules: Rules) -> np.ndarray:
        """The rows that no decision has answered, in order."""
        still_open = rules.groups.labels[self._a] != rules.groups.labels[self._b]
        marked = np.zeros((2, len(rules.pile)), bool)
        marked[0, list(rules.rejected)] = marked[1, [*rules.borders, *rules.aside]] = True
        suspect = marked[0, self._a] & marked[0, self._b] | marked[1, self._a] | marked[1, self._b]
        rows = np.flatnonzero(still_open & suspect)
        for row, a, b in zip(rows.tolist(), self._a[rows].tolist(), self._b[rows].tolist(), strict=True):
            rejected = [join for join, _ in rules.rejected.get(a, ()) if join.b == b]
            if rejected or marked[1, a] or marked[1, b]:
                join = join_at(self._table, row)
                faint = not self._made[row] and self._errors[row] < SECOND_ASKING
                again = faint and any(other.side == join.side for other in rejected)
                still_open[row] = not again and not rules.forbidding(join)
        return np.flatnonzero(still_open)

    def questions(self, rows: np.ndarray, rules: Rules, *, stale: bool) -> Iterator[Question]:
        """Open rows as questions. A made join can be ruled out only if the layout is behind the log."""
        for row in map(int, rows):
            question = Question.at(self._table, row, made=bool(self._made[row]))
            if (question.made and not stale) or not ruled_out(question.join, rules):
                yield question

    def about(self, rows: np.ndarray, a: int, b: int) -> np.ndarray:
        return rows[self._keys[rows] == unordered_keys(np.array(a), np.array(b))]

    def expected_errors(self, rows: np.ndarray) -> float:
        """False joins made plus true joins missed, among the open rows."""
        return float(self._errors[rows].sum())

    def doubtful(self, rows: np.ndarray) -> int:
        return int((self._errors[rows] > 1 - DOUBTFUL_BELOW).sum())


def _one_face(table: np.ndarray, rows: np.ndarray, pile: Pile) -> np.ndarray:
    """Drop each row that is also there on the other face of the paper."""
    a, b = table["a"][rows], table["b"][rows]
    if pile.backs.max() < 0:
        return rows
    front, back = unordered_keys(a, b), unordered_keys(pile.backs[a], pile.backs[b])
    return rows[(front <= back) | ~np.isin(back, front)]
