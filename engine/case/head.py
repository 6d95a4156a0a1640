"""The head of a large case's queue, kept in order from one answer to the next.

Ranking the queue goes through every join. But an answer changes only the pages that it touches, so it is
enough to rank those together with what is left of the last ranking's head.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np

from engine.case.log import Entry
from engine.case.queue import Question, Queue
from engine.case.recorder import Recorder
from engine.model import UNPLACED, Layout, join_table
from engine.model.tables import stacked

MANY_JOINS = 5000  # with fewer, ranking them all is as quick
LONGEST, SHORTEST = 64, 16  # questions in a fresh head, and in one that is still worth keeping


class QueueHead:
    """Use it under the store's lock."""

    def __init__(self, recorder: Recorder) -> None:
        self._working, self._ledger = recorder.working, recorder.ledger
        self._head: list[Question] = []
        self._entries = 0  # in the log, when the head was last in order

    def questions(self) -> Iterator[Question]:
        """The whole queue as it now stands. What follows the head is ranked only if it is asked for."""
        layout, entries = self._ledger.layout, self._ledger.history.entries
        head = self._after(entries[self._entries :]) if self._head else []
        if len(head) < SHORTEST and len(layout.joins) > MANY_JOINS:
            head = list(islice(self._ranked(layout), LONGEST))
        self._head, self._entries = head, len(entries)
        yield from head
        given = set(head)
        yield from (question for question in self._ranked(layout) if question not in given)

    def _ranked(self, layout: Layout) -> Iterator[Question]:
        rules, working = self._ledger.rules, self._working
        queue = Queue(layout, rules, np.flatnonzero(rules.acceptances(layout.joins)))
        return queue.questions(working.seam_ink.legibility, working.gains)

    def _after(self, entries: list[Entry]) -> list[Question]:
        """It ends with the last question that is untouched, since any of the unranked might follow that."""
        if any(entry.action not in ("accept", "reject") for entry in entries):
            return []
        (joins, links), touched = self._ledger.tables, self._touched_by(entries)
        kept = [q for q in self._head if not (touched[q.join.a] or touched[q.join.b])]
        if not kept:
            return []
        joins_kept, links_kept = (join_table(q[:4] for q in kept if q.made == made) for made in (True, False))
        members = np.flatnonzero(touched)
        few = replace(
            self._ledger.layout,
            joins=stacked(joins_kept, joins.rows.take(joins.at(members))),
            links=stacked(links_kept, links.rows.take(links.at(members))),
        )
        return [*takewhile(kept[-1].__ne__, self._ranked(few)), kept[-1]]

    def _touched_by(self, entries: list[Entry]) -> np.ndarray:
        """bool, (n,): the fragments that these answers name or change, with the rest of their pages."""
        ledger, pages = self._ledger, self._ledger.layout.pages
        touched = np.zeros(len(pages), bool)
        for entry in entries:
            demands = ledger.rules.decisions[entry.number]
            touched[[end for join in demands.accepted + demands.rejected for end in join[:2]]] = True
            if "change" in entry.detail:
                touched[ledger.change(entry).involved] = True
        for page in set(pages[touched].tolist()) - {UNPLACED}:
            touched |= pages == page
        return touched
