"""A simulated operator, who answers the review queue truthfully until the pages are perfect."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from engine.case import Case, Contradiction
from engine.case.case import rehearsal
from engine.evaluate.measures import measure
from engine.evaluate.oracle import Oracle
from engine.evaluate.truth import Truth
from engine.model import Join
from engine.work import Progress, silent


@dataclass(frozen=True)
class Review:
    measures: list[dict[str, float]]
    """Before the first question, and after each."""
    answers: list[str]
    """For each question: accept, reject, skip (the truth is silent), refused or turn-page."""

    @property
    def errors(self) -> list[int]:
        return [int(measures["errors"]) for measures in self.measures]

    def questions_until(self, measure: str, value: float) -> int | None:
        """How many questions it took for a measure to reach this value, if it did."""
        return next((n for n, measures in enumerate(self.measures) if measures.get(measure) == value), None)


def simulate_operator(
    case: Case, truth: Truth, *, limit: int | None = None, progress: Progress = silent
) -> Review:
    """Answer yes or no to the head of the queue, again and again, on a copy of the case.

    The operator never picks from the alternatives or joins by hand, so a person can do better.
    Turning a page that is upside down counts as a question.
    """
    with rehearsal(case, "simulated operator") as copy:
        oracle = Oracle(copy, truth)
        review = Review([measure(copy.layout, truth)], [])
        passed: set[frozenset[int]] = set()
        while review.errors[-1] and len(review.answers) != limit:
            if (page := upside_down(copy, oracle, truth)) is not None:
                copy.turn_page(page)
                review.answers.append("turn-page")
            elif join := _next_join(copy, passed):
                review.answers.append(_answer(copy, join, oracle.is_true(join)))
                if review.answers[-1] in ("skip", "refused"):
                    passed.add(frozenset(join[:2]))
            else:
                break
            review.measures.append(measure(copy.layout, truth))
            progress("Correcting errors", max(review.errors) - review.errors[-1], max(review.errors))
    return review


def _next_join(case: Case, passed: set[frozenset[int]]) -> Join | None:
    for doubling in count():
        questions = case.questions(wanted := (len(passed) + 1) << doubling)
        fresh = [question.join for question in questions if frozenset(question.join[:2]) not in passed]
        if fresh or len(questions) < wanted:
            break
    return fresh[0] if fresh else None


def _answer(case: Case, join: Join, true: bool | None) -> str:
    if true is None:
        return "skip"
    try:
        return (case.accept if true else case.reject)(join).action
    except Contradiction:
        return "refused"


def upside_down(case: Case, oracle: Oracle, truth: Truth) -> int | None:
    """A page of cut paper on which most pieces stand on their heads. A torn page is right at any angle."""
    layout, known = case.layout, np.array(sorted(truth.known - truth.places.keys()), int)
    uprightness = np.cos(layout.poses[known, 2] - oracle.turns[known]).round()
    votes = np.bincount(layout.pages[known] + 1, uprightness, layout.page_count + 1)[1:]
    return int(votes.argmin()) if (votes < 0).any() else None
