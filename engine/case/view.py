"""What is worked out from a case as it stands: each part when first asked for, once per log entry."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np

from engine.case import casework
from engine.case.choices import Choices
from engine.case.head import QueueHead
from engine.case.log import Entry
from engine.case.queue import Open, Question, Queue
from engine.case.recorder import Recorder
from engine.case.remaining import Remaining, remaining
from engine.case.status import Status, set_aside, status_of
from engine.editor.exchanges import FIRM, PLAUSIBLE
from engine.model import Constraints
from engine.model.join import unordered_keys
from engine.traits import SeamInk


class Standing:
    """Use it under the store's lock."""

    def __init__(self, recorder: Recorder, head: QueueHead) -> None:
        self._recorder, self._ledger, self._head = recorder, recorder.ledger, head
        self.entries = len(self._ledger.history.entries)
        self._ranked: list[Question] = []
        self._ranking = self._rank()

    @cached_property
    def choices(self) -> Choices:
        return Choices(self._recorder)

    @cached_property
    def accepted(self) -> np.ndarray:
        """The rows of the layout's joins that a decision holds."""
        return np.flatnonzero(self._ledger.rules.acceptances(self._ledger.layout.joins))

    @cached_property
    def open(self) -> Open:
        return Queue(self._ledger.layout, self._ledger.rules, self.accepted).all

    @cached_property
    def remaining(self) -> Remaining:
        return self.remaining_with(self._recorder.working.seam_ink)

    def remaining_with(self, ink: SeamInk) -> Remaining:
        return remaining(self._ledger, self.open, self._recorder.record.kinds, ink)

    @cached_property
    def status(self) -> Status:
        return status_of(self._ledger, self.open, self.accepted, self.remaining)

    @cached_property
    def aside(self) -> dict[int, str]:
        return set_aside(self._ledger, self._recorder.record)

    @cached_property
    def constraints(self) -> Constraints:
        return self._ledger.rules.combined()

    @cached_property
    def page_names(self) -> dict[int, str]:
        """By page id. A named page that has joined a larger one gives it its name, unless that has one."""
        entries, pages = self._ledger.of_pages("name-page"), self._ledger.stored.pages
        gone = (entry for page, entry in entries.items() if page not in self._ledger.page_ids)
        heirs = {int(pages[self._recorder.record.index(entry.detail["fragment"])]): entry for entry in gone}
        return {page: entry.detail["name"] for page, entry in (heirs | entries).items()}

    @cached_property
    def done_pages(self) -> set[int]:
        return set(self._ledger.done_pages)

    @cached_property
    def page_numbers(self) -> list[int]:
        return [self._ledger.numbers[page_id] for page_id in self._ledger.page_ids]

    @cached_property
    def transcripts(self) -> dict[int, list[casework.Transcript]]:
        return casework.transcripts(self._ledger, self._recorder.record)

    @cached_property
    def documents(self) -> list[casework.Document]:
        return casework.documents(self._ledger)

    def questions(self) -> Iterator[Question]:
        """The queue, less what colleagues are looking at."""
        for place in count():
            if place == len(self._ranked):
                try:
                    self._ranked.append(next(self._ranking))
                except StopIteration:
                    return
                except BaseException:  # a generator that has raised is spent, and would seem to be empty
                    self._ranked, self._ranking = [], self._rank()
                    raise
            if not self._recorder.claims.holder(*self._ranked[place].join[:2]):
                yield self._ranked[place]

    def _rank(self) -> Iterator[Question]:
        """Less what decisions rule out. Of all the seams of an exchange, only the first is asked about."""
        passed = set[int]()
        for question in self._head.questions():
            join = question.join
            if int(unordered_keys(np.array(join.a), np.array(join.b))) in passed:
                continue
            if PLAUSIBLE <= question.confidence < FIRM and (exchange := self.choices.exchange(join)):
                passed |= exchange.pairs
            if self.choices.possible(question):
                yield question

    def provenance(self, joins: np.ndarray) -> list[Entry | None]:
        history, accepted = self._ledger.history, self._ledger.rules.accepted
        entries = (
            [history[number] for join, number in accepted.get(a, ()) if join.b == b]
            for a, b in joins[["a", "b"]].tolist()
        )
        return [min(own, key=lambda e: (e.action != "accept", e.number), default=None) for own in entries]
