"""A case as it stands: the log replayed, the layout that follows from it, and the queue."""

import threading
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.case.arrange import Arranger
from engine.case.claims import Claims
from engine.case.contents import Contents
from engine.case.decisions import BINDING, Decision, combined, demands_of
from engine.case.history import History
from engine.case.log import Entry, entries_after
from engine.case.pages import adjusted
from engine.case.queue import Question, Queue
from engine.case.rules import Rules
from engine.case.store import Damaged, Store
from engine.model import UNPLACED, Constraints, Join, Layout
from engine.work import Progress, silent

ADJUSTING = ("nudge", "turn-page")


class Status(NamedTuple):
    fragments: int
    pages: int
    placed: int
    unplaced: int
    """Not counting the blank fragments and those set aside."""
    blank: int
    aside: int
    joins: int
    accepted: int
    rejected: int
    questions: int
    """Joins and links still open."""
    doubtful: int
    """Those of the questions on which the layout may well be wrong."""
    expected_errors: float
    disputes: int
    log_entries: int


class Settled(NamedTuple):
    """What one `settle` produced, swapped in whole so that other threads never see half of it."""

    revision: int
    assembled: Layout
    layout: Layout
    queue: Queue


class View(Contents):
    """Everything that can be asked of a case. Any thread may call any method."""

    def __init__(self, store: Store, operator: str, *, read_only: bool) -> None:
        super().__init__(store)
        self.operator, self.read_only = operator, read_only
        self._history = History()
        self._decisions: dict[int, Decision] = {}
        self._rules = Rules(self.pile, self.names)
        self._claims = Claims(store, operator)
        self._arranger = Arranger(self, keep=not read_only)
        self._settling = threading.Lock()
        self._revision = 0
        self._settled: Settled | None = None
        self._open: tuple[Settled, int, np.ndarray] | None = None
        self.refresh()

    def refresh(self) -> bool:
        """Read what other operators have done, and say whether there was anything. Cheap enough to poll."""
        with self.store.reading():
            claims = self._claims.others
            self._claims.read()
            entries = entries_after(self.store, len(self._history.entries))
            self._play(entries)
            return bool(entries) or claims != self._claims.others

    def _play(self, entries: list[Entry]) -> None:
        for entry in entries:
            try:
                number, on = self._history.play(entry)
                switched = self._history[number]
                demands = demands_of(switched.action, switched.detail, self)
            except (LookupError, TypeError, ValueError) as error:
                raise Damaged(self.path, f"log entry {entry.number} makes no sense") from error
            self._revision += switched.action in (*BINDING, *ADJUSTING)
            if switched.action in BINDING and on:
                self._decisions[number] = Decision(switched, demands)
                self._rules.add(self._decisions[number])
            elif switched.action in BINDING:
                self._rules.remove(self._decisions.pop(number))

    def _in_force(self) -> list[Decision]:
        return [self._decisions[number] for number in sorted(self._decisions)]

    def settle(self, progress: Progress = silent) -> Layout:
        """Bring the layout up to the log. This is the slow call; no lock on the file is held meanwhile."""
        with self._settling:
            with self.store.lock:
                self.refresh()
                if self._settled and not self.stale:
                    return self._settled.layout
                revision, decisions = self._revision, self._in_force()
                adjustments = self._history.standing(*ADJUSTING, "accept", "accept-page")
            layout = assembled = self._arranger.arrange(decisions, progress)
            if any(entry.action in ADJUSTING for entry in adjustments):
                layout = adjusted(assembled, adjustments, self, Rules(self.pile, self.names, decisions))
            self._settled = Settled(revision, assembled, layout, Queue(layout, self.pile))
            return layout

    @property
    def stale(self) -> bool:
        """Whether decisions have been made since the last `settle`."""
        return self._settled is None or self._settled.revision != self._revision

    def _latest(self) -> Settled:
        """Call this before taking the store's lock, since the first call settles."""
        while self._settled is None:
            self.settle()
        return self._settled

    @property
    def layout(self) -> Layout:
        """The layout as of the last `settle`. It is a new object whenever it changes."""
        return self._latest().layout

    @property
    def log(self) -> list[Entry]:
        """Every entry, oldest first."""
        return list(self._history.entries)

    def in_force(self, entry: Entry) -> bool:
        """False for a decision that was undone or reverted, and for the entries that did so."""
        return entry.number in self._history.in_force

    def standing(self, *actions: str) -> list[Entry]:
        """The entries of these actions that are in force, such as "note" or "aside"."""
        with self.store.lock:
            return self._history.standing(*actions)

    @property
    def disputes(self) -> list[Entry]:
        """Answers refused because of a colleague's decision, `detail["target"]`, that still stands."""
        return [e for e in self.standing("dispute") if e.detail["target"] in self._history.in_force]

    @property
    def constraints(self) -> Constraints:
        """What the decisions in force demand, on both faces."""
        with self.store.lock:
            return combined(self._in_force())

    def answer(self, join: Join) -> Entry | None:
        """The decision in force that accepted or rejected this join, if there is one."""
        with self.store.lock:
            return self._rules.answer(join)

    def accepted_rows(self, joins: np.ndarray) -> np.ndarray:
        """bool, (m,): which of a layout's joins a person has accepted."""
        with self.store.lock:
            labels, accepted = self._rules.groups.labels, self._rules.accepted
            flags = labels[joins["a"]] == labels[joins["b"]]
            pairs = joins[["a", "b"]][flags].tolist()
            flags[flags] = [any(join.b == b for join, _ in accepted.get(a, ())) for a, b in pairs]
            return flags

    def _open_rows(self, settled: Settled) -> np.ndarray:
        if self._open is None or self._open[0] is not settled or self._open[1] != self._revision:
            self._open = settled, self._revision, settled.queue.open_rows(self._rules)
        return self._open[2]

    def _asking(self, settled: Settled, pair: tuple[int, int] | None = None) -> Iterator[Question]:
        rows = self._open_rows(settled)
        rows = settled.queue.about(rows, *pair) if pair else rows
        return settled.queue.questions(rows, self._rules, stale=settled.revision != self._revision)

    def questions(self, count: int | None = None) -> list[Question]:
        """The head of the review queue, less what colleagues are looking at. Cost grows with `count`."""
        settled = self._latest()
        with self.store.lock:
            free = (q for q in self._asking(settled) if not self._claims.holder(*q.join[:2]))
            return list(islice(free, count))

    def status(self) -> Status:
        settled = self._latest()
        layout, queue = settled.layout, settled.queue
        with self.store.lock:
            rows, loose = self._open_rows(settled), layout.pages == UNPLACED
            lost = loose & ~self.pile.blank
            lost[list(self._rules.aside)] = False
            return Status(
                fragments=len(self.pile),
                pages=layout.page_count,
                placed=int((~loose).sum()),
                unplaced=int(lost.sum()),
                blank=int(self.pile.blank.sum()),
                aside=len(self._rules.aside),
                joins=len(layout.joins),
                accepted=sum(len({join.b for join, _ in held}) for held in self._rules.accepted.values())
                // 2,
                rejected=sum(decision.entry.action == "reject" for decision in self._decisions.values()),
                questions=len(rows),
                doubtful=queue.doubtful(rows),
                expected_errors=queue.expected_errors(rows),
                disputes=len(self.disputes),
                log_entries=len(self._history.entries),
            )
