"""One operator's way through the review queue. The queue changes behind it; the open question does not."""

from dataclasses import dataclass

from engine.case import Case, Exchange, Question
from engine.model import Join

LOOK_AHEAD = 4  # questions listed beyond the cursor, at least; each costs a check against the decisions


@dataclass(eq=False)
class Contest:
    """The candidates for one place, all seen from its fragment. Their numbers hold while it is open."""

    asked: Join
    candidates: list[Question]
    selected: int = 0
    exchange: Exchange | None = None
    """If two pages could exchange parts here, the candidates are the two readings."""

    @classmethod
    def on(cls, join: Join, case: Case) -> "Contest":
        if exchange := case.exchange(join):
            return cls(exchange.made, list(map(case.advice.rate, exchange[:2])), 0, exchange)
        candidates = case.alternatives(join)
        return cls(join, candidates, next(n for n, q in enumerate(candidates) if q.join == join))

    @property
    def choice(self) -> Question:
        return self.candidates[self.selected]

    def select(self, index: int) -> None:
        if 0 <= index < len(self.candidates):
            self.selected = index

    def rerate(self, case: Case) -> None:
        """Take the latest layout's confidences, keeping the order and the poses on show."""
        self.candidates = [case.advice.rate(candidate.join) for candidate in self.candidates]
        self.exchange = self.exchange and case.exchange(self.exchange.other)

    def without_choice(self) -> "Contest | None":
        """What is left once the choice is rejected, with the next candidate promoted to its place."""
        others = [candidate for candidate in self.candidates if candidate is not self.choice]
        return Contest(self.asked, others, self.selected % len(others)) if others else None


class QueueCursor:
    def __init__(self, case: Case, skipped: set[frozenset[int]]) -> None:
        self._case, self._skipped = case, skipped
        self.questions: list[Question] = []
        self.cursor = 0
        self.room = 0
        """How many questions the screen can list."""
        self.lapsed = False
        """Whether the open question is no longer near the head of the queue, or no longer in it."""

    @property
    def current(self) -> Question | None:
        return self.questions[self.cursor] if self.questions else None

    def is_skipped(self, question: Question) -> bool:
        return frozenset(question.join[:2]) in self._skipped

    def advance(self) -> None:
        """Open the first question that is neither skipped nor a colleague's. Skipped ones come last."""
        self.lapsed = False
        while True:
            self.questions = self._head(0)
            self.cursor = next((n for n, q in enumerate(self.questions) if not self.is_skipped(q)), 0)
            if not self.current or self._case.claim(self.current.join):
                break
        if self.current and self.is_skipped(self.current):
            self._skipped.clear()

    def skip(self) -> None:
        if self.current:
            self._skipped.add(frozenset(self.current.join[:2]))
        self.advance()

    def move(self, step: int) -> None:
        """Step through the list, passing over a question that a colleague has just opened."""
        for index in range(self.cursor + step, len(self.questions) if step > 0 else -1, step):
            if self._case.claim(self.questions[index].join):
                self.cursor = index
                self.refresh()
                return

    def reopen(self, join: Join) -> None:
        """Come back to a join, wherever the queue has it."""
        self._case.claim(join)
        self._hold(self._case.advice.rate(join))

    def refresh(self) -> None:
        """List the queue as it now is, round the open question."""
        if self.current:
            self._hold(self.current)
        else:
            self.advance()

    def _hold(self, question: Question) -> None:
        self.questions = self._head(self.cursor)
        same = (n for n, q in enumerate(self.questions) if q.join.same_as(question.join, self._case.pile))
        index = next(same, None)
        self.cursor, self.lapsed = index or 0, index is None
        if self.lapsed:
            self.questions.insert(0, self._case.advice.rate(question.join))

    def _head(self, passed: int) -> list[Question]:
        return self._case.questions(max(passed + len(self._skipped) + LOOK_AHEAD, self.room))
