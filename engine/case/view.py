"""What is worked out from a case as it stands. Each part is made when first asked for, and kept until the
next log entry.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.case import casework
from engine.case.choices import Choices
from engine.case.log import Entry
from engine.case.queue import Question, Queue
from engine.case.recorder import Recorder
from engine.case.remaining import Remaining, remaining
from engine.case.status import Status, set_aside, status_of
from engine.editor.exchanges import FIRM, PLAUSIBLE
from engine.model import Constraints
from engine.model.join import unordered_keys
from engine.traits import legibility


class View:
    """Use it under the store's lock."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._ledger = recorder, recorder.ledger
        self.entries = len(self._ledger.history.entries)

    @cached_property
    def choices(self) -> Choices:
        return Choices(self._recorder)

    @cached_property
    def queue(self) -> Queue:
        return Queue(self._ledger.layout, self._ledger.rules)

    @cached_property
    def remaining(self) -> Remaining:
        return remaining(self._ledger, self.queue, self._recorder.record.kinds, self._recorder.working.traits)

    @cached_property
    def status(self) -> Status:
        return status_of(self._ledger, self.queue, self.remaining)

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
        """The queue, less what decisions rule out and what colleagues are looking at.

        Of all the seams of an exchange, only the first is asked about.
        """
        recorder, passed = self._recorder, set[int]()
        traits, sizes = recorder.working.traits, recorder.record.pile.sizes
        for question in self.queue.questions(
            lambda joins: legibility(traits, sizes, joins), recorder.working.gains
        ):
            a, b = question.join[:2]
            if int(unordered_keys(np.array(a), np.array(b))) in passed:
                continue
            if PLAUSIBLE <= question.confidence < FIRM and (exchange := self.choices.exchange(question.join)):
                passed |= exchange.pairs
            if not recorder.claims.holder(a, b) and self.choices.possible(question):
                yield question

    def provenance(self, joins: np.ndarray) -> list[Entry | None]:
        history, accepted = self._ledger.history, self._ledger.rules.accepted
        entries = (
            [history[number] for join, number in accepted.get(a, ()) if join.b == b]
            for a, b in joins[["a", "b"]].tolist()
        )
        return [min(own, key=lambda e: (e.action != "accept", e.number), default=None) for own in entries]
