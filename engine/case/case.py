"""The case: the one door through which the command line, the app and the export work."""

import getpass
import json
import math
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from engine.case import checking, format1, reassembly, recutting, signatures
from engine.case.casework import Document, Transcript
from engine.case.checking import Answer, Sample
from engine.case.choices import Words
from engine.case.decisions import read_joins
from engine.case.filters import Filter
from engine.case.log import EVENTS, Entry
from engine.case.preview import Preview, preview_of
from engine.case.queue import Question
from engine.case.record import Omission, Scan
from engine.case.recorder import open_recorder
from engine.case.recutting import Line
from engine.case.requests import DETAILS, LONGEST_NAME, LONGEST_NOTE, Overtaken, Request, Requests
from engine.case.signatures import Signature
from engine.case.status import Status, open_disputes
from engine.case.store import Outdated, StorageError, Store
from engine.case.verify import check_signatures
from engine.case.view import View
from engine.editor.edges import Edge
from engine.editor.gallery import Offer
from engine.editor.rules import Conflict
from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Join, Layout, Side, Source
from engine.model.tables import stacked
from engine.text import counted
from engine.work import Progress, on_scheduler, repeatable, silent


class Batch(NamedTuple):
    """Pieces that could belong together."""

    kind: str
    size: int


def operator_name(given: str | None = None) -> str:
    """The name to log: the one given, or else the login's."""
    if given is None:
        try:
            return getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            return f"uid {os.getuid()}"
    if not given.strip() or not given.isprintable() or len(given) > LONGEST_NAME:
        raise InputError(f"an operator's name is 1 to {LONGEST_NAME} printable characters")
    return given


class Case:
    """An open case file. Any thread may call any method.

    Each decision is checked against the whole log, edits the layout, is committed with that change, and is
    returned as its log entry. One that cannot stand raises `Contradiction`, and one that cannot be written
    raises `StorageError`.
    """

    def __init__(self, store: Store, operator: str, *, read_only: bool) -> None:
        store.read_only = self.read_only = read_only
        self.store, self.path, self.operator = store, store.path, operator
        self.was_format_1 = store.format == 1
        if self.was_format_1 and not read_only:
            format1.migrate(store)
        self.recorder = open_recorder(store, operator)
        self.record, self.notices = self.recorder.record, list(self.recorder.origin.notices)
        """`notices` are what the operator should be told on opening the case, a line each."""
        self.settings, self.names, self.pile = self.record.settings, self.record.names, self.record.pile
        self.scale = self.record.scale
        self._ledger = self.recorder.ledger
        self._view = View(self.recorder)

    @classmethod
    def open(cls, path: str | Path, *, operator: str | None = None, read_only: bool = False) -> Self:
        """Open a case. It is read-only if asked, or if the file cannot be written."""
        name, store = operator_name(operator), Store.open(Path(path), read_only=read_only)
        return cls(store, name, read_only=store.read_only)

    def rehearsal(self, operator: str) -> "Case":
        """A copy in memory, on which decisions can be tried without touching the file."""
        store = Store.open(self.path)
        store.move_to_memory()
        store.db.execute("DELETE FROM claims")
        store.checked = True  # nothing that is decided on it counts
        return Case(store, operator, read_only=False)

    def close(self) -> None:
        with suppress(StorageError, InputError):  # a claim left behind expires by itself
            self.recorder.claims.release()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_writable(self, progress: Progress = silent) -> None:
        """Raise unless the case can take an entry: it can be written, and its record is intact."""
        self.recorder.check_writable(progress)

    # What the case was made from

    def index(self, name: str) -> int:
        """The fragment of this name."""
        return self.record.index(name)

    def fragment(self, index: int) -> Fragment:
        """One fragment with its picture."""
        return self.record.fragment(index)

    def fragments(self) -> Iterator[Fragment]:
        """Every fragment in turn, without keeping them in memory."""
        return self.record.fragments()

    def fragments_on(self, sha256: str) -> list[int]:
        """The fragments of one scan, less those that were cut again."""
        return sorted(set(np.flatnonzero(self.record.scan_of == sha256).tolist()) - self.retired)

    def source(self, sha256: str) -> Source:
        """One input file, byte for byte."""
        return self.record.source(sha256)

    def sources(self) -> Iterator[Source]:
        return self.record.sources()

    @property
    def scans(self) -> list[Scan]:
        return self.record.scans

    @property
    def skipped(self) -> list[Omission]:
        return self.record.skipped

    @cached_property
    def intake_notes(self) -> list[str]:
        """What intake wants the operator to know."""
        return list(self.store.fact("notes"))

    @cached_property
    def made(self) -> dict[str, Any]:
        """The `version` that solved the case, the UTC `time`, and `working_data`: a hash of what it
        stored.
        """
        return dict(self.store.fact("made"))

    @cached_property
    def identity(self) -> str:
        """The hash from which the chain starts. It tells this case, and its copies, from any other."""
        return str(self.store.fact("anchor"))

    @property
    def evidence(self) -> Evidence:
        """The candidates of all the batches, with the first batch's other arrays."""
        batches = [self.recorder.working.batch(number) for number in range(len(self.record.kinds))]
        each = [batch.evidence for batch in batches]
        return Evidence(stacked(*(own.candidates for own in each)), each[0].extras)

    def prepare(self, progress: Progress = silent) -> None:
        """Load what decisions need. It is slow only when the working data must be rebuilt."""
        for number in range(len(self.record.kinds)):
            self.recorder.working.batch(number, progress).warm_up()

    def share(self) -> None:
        """Let the file's group read and write it."""
        self.path.chmod(self.path.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)

    # How it stands

    def refresh(self) -> bool:
        """Read what other operators have done, and say whether there was anything. Cheap enough to poll."""
        return self.recorder.refresh()

    @property
    def layout(self) -> Layout:
        """It is a new object whenever it changes."""
        return self._ledger.layout

    @property
    def page_ids(self) -> list[int]:
        """A page's index changes when an earlier page goes, but its id never does."""
        return self._ledger.page_ids

    @property
    def page_numbers(self) -> list[int]:
        """By index: the number by which people and exports know each page. It keeps it for good."""
        with self._now() as view:
            return view.page_numbers

    def page_numbered(self, number: int) -> int:
        """The index of the page that has this number."""
        with self._now() as view:
            if number in view.page_numbers:
                return view.page_numbers.index(number)
            gone = 1 <= number <= len(self._ledger.numbers)
            why = (
                "its pieces have gone to other pages, or come apart"
                if gone
                else f"it has {counted(len(view.page_numbers), 'page')}"
            )
            raise InputError(f"{self.path}: there is no page {number}; {why}")

    @contextmanager
    def _now(self) -> Iterator[View]:
        """The case as it stands, with other threads kept from changing it."""
        with self.store.lock:
            if self._view.entries != len(self._ledger.history.entries):
                self._view = View(self.recorder)
            yield self._view

    @property
    def log(self) -> list[Entry]:
        """Every entry, oldest first."""
        return list(self._ledger.history.entries)

    def in_force(self, entry: Entry) -> bool:
        """False for a decision that was undone or reverted, and for the entries that did so."""
        return entry.number in self._ledger.history.in_force

    def standing(self, *actions: str) -> list[Entry]:
        """The entries of these actions that are in force, such as "note" or "aside"."""
        with self.store.lock:
            return self._ledger.history.standing(*actions)

    def joins_of(self, entry: Entry) -> list[Join]:
        return read_joins(entry.detail, self.record)

    def moved_by(self, entry: Entry) -> np.ndarray:
        """The fragments whose page or pose an entry changed."""
        return self._ledger.change(entry).fragments if "change" in entry.detail else np.zeros(0, int)

    @property
    def disputes(self) -> list[Entry]:
        """Answers refused because of a colleague's decision, `detail["target"]`, that still stands; and
        answers of a blind check that call a join of the layout false.
        """
        with self.store.lock:
            return open_disputes(self._ledger)

    @property
    def constraints(self) -> Constraints:
        """What the decisions in force demand, on both faces."""
        with self._now() as view:
            return view.constraints

    def answer(self, join: Join) -> Entry | None:
        """The decision in force that accepted or rejected this join, if there is one."""
        with self.store.lock:
            number = self._ledger.rules.answer(join)
            return self._ledger.history[number] if number else None

    def accepted_rows(self, joins: np.ndarray) -> np.ndarray:
        """bool, (m,): which of a layout's joins a person has accepted."""
        with self.store.lock:
            return self._ledger.rules.acceptances(joins) > 0

    def provenance(self, joins: np.ndarray) -> list[Entry | None]:
        """For each of a layout's joins, the entry that accepted it: one that did so singly, if any did."""
        with self._now() as view:
            return view.provenance(joins)

    def status(self) -> Status:
        with self._now() as view:
            return view.status

    @property
    def is_poor(self) -> bool:
        """Whether so much is wrong or missing that answering the queue alone will hardly mend it."""
        with self._now() as view:
            return view.remaining.poor

    def page_doubts(self) -> np.ndarray:
        """(pages,): the errors that probably remain on each."""
        with self._now() as view:
            return view.remaining.by_page

    @property
    def batch_of(self) -> np.ndarray:
        """(n,): each fragment's index in `batches`."""
        return self._ledger.batch_of

    @property
    def batches(self) -> list[Batch]:
        sizes = np.bincount(np.delete(self.batch_of, list(self.retired)), minlength=len(self.record.kinds))
        return [Batch(*batch) for batch in zip(self.record.kinds, sizes.tolist(), strict=True)]

    @property
    def retired(self) -> frozenset[int]:
        """The fragments that were cut again, or whose scans were withdrawn."""
        with self.store.lock:
            return self._ledger.retired

    @property
    def aside(self) -> dict[int, str]:
        """Each piece that is set aside, and the operator who did so; '' if it was intake."""
        with self._now() as view:
            return view.aside

    def page_name(self, page: int) -> str:
        """Empty unless an operator has named the page."""
        with self._now() as view:
            return view.page_names.get(self.page_ids[page], "")

    def page_done(self, page: int) -> bool:
        with self._now() as view:
            return self.page_ids[page] in view.done_pages

    def transcripts(self, page: int) -> list[Transcript]:
        """There is more than one only if pages were joined after they were transcribed."""
        with self._now() as view:
            return view.transcripts.get(page, [])

    @property
    def documents(self) -> list[Document]:
        with self._now() as view:
            return view.documents

    @property
    def details(self) -> dict[str, str]:
        """Those of `DETAILS` that have been given."""
        given = {
            name: text for entry in self.standing("details") for name, text in entry.detail["details"].items()
        }
        return {name: given[name] for name in DETAILS if given.get(name)}

    @property
    def custody(self) -> dict[int, list[str]]:
        """The custody notes of each set of scans, by `Scan.batch`."""
        notes: dict[int, list[str]] = {}
        for entry in self.standing("details"):
            if "custody" in entry.detail:
                notes.setdefault(entry.detail["scans_of"], []).append(entry.detail["custody"])
        return notes

    # Questions and choices

    def questions(self, count: int | None = None) -> list[Question]:
        """The head of the review queue, less what colleagues are looking at. Cost grows with `count`."""
        with self._now() as view:
            return list(islice(view.questions(), count))

    def claim(self, join: Join) -> bool:
        """Keep colleagues off this question, in place of the last one. False if one of them has it."""
        with suppress(StorageError):
            return self.read_only or self.recorder.claims.take(join.a, join.b)
        return True

    @property
    def colleagues(self) -> list[str]:
        """The other operators who have a question open."""
        return sorted({claim.operator for claim in self.recorder.claims.others})

    def sides_of(self, fragment: int) -> tuple[Side, ...]:
        with self._now() as view:
            return view.choices.sides_of(fragment)

    def upright(self, join: Join) -> tuple[Join, float]:
        """The join seen from its left or upper fragment, and that fragment's turn on the upright page."""
        with self._now() as view:
            return view.choices.upright(join)

    def words(self, join: Join) -> Words:
        with self._now() as view:
            return view.choices.words(join)

    def find(self, a: str, b: str, side: str) -> Join:
        """The join that these words mean: the one made, queued or already decided, or else the likeliest."""
        with self._now() as view:
            return view.choices.find(a, b, side)

    def rate(self, join: Join) -> Question:
        """The join with the engine's opinion of it. One that it never proposed has confidence 0."""
        with self._now() as view:
            return view.choices.rate(join)

    def alternatives(self, join: Join, count: int = 9) -> list[Question]:
        """What could lie where b does, against a: the join itself and its rivals, best first, seen from a."""
        with self._now() as view:
            return view.choices.alternatives(join, count)

    def candidates(self, fragment: int, side: Side | None = None, count: int = 9) -> list[Question]:
        """The best joins for one side (own frame) of a fragment, or for any, that decisions still allow."""
        with self._now() as view:
            return view.choices.candidates(fragment, side, count)

    def ways(self, a: int, b: int, side: Side) -> list[Question]:
        """How b can lie on that side of a on the upright page, likeliest first, for a join by hand."""
        with self._now() as view:
            return view.choices.ways(a, b, side)

    def gallery(
        self,
        fragment: int,
        side: Side,
        count: int = 12,
        only: Filter | None = None,
        near: Sequence[float] | None = None,
    ) -> list[Offer]:
        """What could lie against a side (own frame) of a fragment, judged by the whole cluster round it.

        `near` is a point in the fragment's frame, which picks one stretch of a long or torn edge.
        """
        with self._now() as view, repeatable():  # its products are small, and threads would only slow them
            return view.choices.gallery(fragment, side, count, only or Filter(), near)

    def open_edges(self, fragment: int) -> list[Edge]:
        """Those of the fragment's cluster, most promising first."""
        with self._now() as view:
            return view.choices.open_edges(fragment)

    def preview(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Preview:
        """What `accept` would do. Nothing is written."""
        with self._now() as view:
            request = Requests(self.recorder, view.choices).answer("accept", join, confidence, alone=alone)
            try:
                return preview_of(self._ledger.stored, self.recorder.attempt(*request), join, alone=alone)
            except Conflict as conflict:
                raise self.recorder.refusal(conflict) from None

    def parted_by(self, join: Join) -> np.ndarray:
        """The fragments that `split` would take off; none if it would be refused."""
        with self._now() as view:
            return view.choices.parted_by(join)

    # Decisions

    def _decide(self, request: Callable[[Requests], Request]) -> Entry:
        self.check_writable()
        with self._now() as view:
            asked = request(Requests(self.recorder, view.choices))
            try:
                return self.recorder.decide(*asked)
            except Outdated as error:
                raise Overtaken(str(error), asked) from None

    def resubmit(self, overtaken: Overtaken) -> Entry:
        """On the case opened afresh: make the decision as it was asked for, about the pieces then in view."""
        return self._decide(lambda _: overtaken.request)

    def accept(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Entry:
        """Accept a join. `confidence` is the figure that was on screen; by default, the engine's now.

        For a new join the smaller cluster comes over, or with `alone`, only b and what is accepted to it.
        """
        return self._decide(lambda ask: ask.answer("accept", join, confidence, alone=alone))

    def reject(self, join: Join, confidence: float | None = None) -> Entry:
        """Forbid a join. A clearly different alignment of the same pair stays possible."""
        return self._decide(lambda ask: ask.answer("reject", join, confidence))

    def decide(self, answer: Literal["accept", "reject"], a: str, b: str, side: str) -> Entry:
        """Answer by name: b lies `right` of a, `below` it or along a `tear`, on the upright page."""
        self.check_writable()
        if answer not in ("accept", "reject"):
            raise InputError(f"a join is answered with accept or reject, not {answer}")
        self.refresh()
        return (self.accept if answer == "accept" else self.reject)(self.find(a, b, side))

    def accept_page(self, page: int) -> Entry:
        """Accept every join on a page of `layout` (from 0), as one entry."""
        return self._decide(lambda ask: ask.accept_page(page))

    def lock(self, fragments: Sequence[int]) -> Entry:
        """Accept every join among these fragments, as one entry."""
        return self._decide(lambda ask: ask.lock(np.unique(fragments)))

    def split(self, join: Join) -> Entry:
        """Part a page along this join, without rejecting it."""
        return self._decide(lambda ask: ask.split(join))

    def mark_border(self, fragment: int, edge: Side) -> Entry:
        """Say that a fragment's edge, named as on the upright page, is the page's border."""
        return self._decide(lambda ask: ask.border(fragment, edge))

    def set_aside(self, fragment: int) -> Entry:
        """Take a fragment out of the reconstruction, as debris."""
        return self._decide(lambda ask: ask.aside(fragment))

    def nudge(self, fragment: int, x: float = 0.0, y: float = 0.0, turn: float = 0.0) -> Entry:
        """Move a placed fragment by working pixels on its page, and turn it clockwise by radians."""
        return self._decide(lambda ask: ask.nudge(fragment, x, y, turn))

    def turn_page(self, page: int, turn: float = math.pi) -> Entry:
        """Turn a page of `layout` clockwise by radians. It stays that way up when it is reassembled."""
        return self._decide(lambda ask: ask.turn_page(page, turn))

    def name_page(self, page: int, name: str) -> Entry:
        """An empty name takes the page's name away."""
        return self._decide(lambda ask: ask.name_page(page, name))

    def mark_done(self, page: int, done: bool = True) -> Entry:
        """`reassemble` does not take a page apart while it is marked as done."""
        return self._decide(lambda ask: ask.mark_done(page, done=done))

    def transcribe(self, page: int, text: str, *, corrected: bool = False) -> Entry:
        """Log a person's reading of a page, in place of any earlier one. Empty text takes it away.

        `corrected` says that it began as the machine's text.
        """
        return self._decide(lambda ask: ask.transcribe(page, text, corrected=corrected))

    def put_document(self, document: Document, was: str | None = None) -> Entry:
        """Make a document, or replace the one that has its name or `was` so named. It takes its pages."""
        return self._decide(lambda ask: ask.document(document, was))

    def move_to_batch(self, fragment: int, batch: int, progress: Progress = silent) -> Entry:
        """Put a piece in one of `batches`, even if intake set it aside. That batch is scored again."""
        entry = self._decide(lambda ask: ask.move_to_batch(fragment, batch))
        self.prepare(progress)
        return entry

    def note(self, text: str, about: Join | int | None = None) -> Entry:
        """Attach a note to a join, a fragment or the case."""
        return self._decide(lambda ask: ask.note(text, about))

    def set_details(
        self, *, custody: str | None = None, scans_of: int | None = None, **details: str
    ) -> Entry:
        """Log any of `DETAILS`, and a `custody` note for one set of scans: by default, the latest."""
        return self._decide(lambda ask: ask.details(details, custody, scans_of))

    def split_fragment(self, fragment: int, line: Line | None = None, progress: Progress = silent) -> Entry:
        """Cut a fragment that is two pieces apart: along a line on its scan, or where they touch.

        The new fragments are appended, so open the case afresh afterwards.
        """
        return recutting.split(self.recorder, fragment, line, progress)

    def merge_fragments(self, a: int, b: int, progress: Progress = silent) -> Entry:
        """Make one fragment of two that are one piece on their scan. Open the case afresh afterwards."""
        return recutting.merge(self.recorder, a, b, progress)

    def reassemble(self, progress: Progress = silent, *, scheduler: str | None = None) -> Entry:
        """Solve again all that is not accepted, locked or on a page that is done. It can be undone."""
        with on_scheduler(scheduler):
            return reassembly.reassemble(self.recorder, progress)

    def undo(self) -> Entry:
        """Take back this operator's last step."""
        return self.recorder.switch("undo")

    def redo(self) -> Entry:
        return self.recorder.switch("redo")

    def revert(self, number: int, reason: str = "") -> Entry:
        """Reverse any decision, whoever made it. Given an undone one, or its undo, this restores it."""
        if len(reason) > LONGEST_NOTE:
            raise InputError(f"a reason is at most {LONGEST_NOTE} characters")
        return self.recorder.switch("revert", number, reason.strip())

    def overrules(self, number: int) -> Entry | None:
        """The colleague's entry that reverting this one would go against, if it would."""
        with self.store.lock:
            history = self._ledger.history
            if not 1 <= number <= len(history.entries) or history[number].action in EVENTS:
                return None
            last = history.latest[self._ledger.decision_of(history[number]).number]
            return None if last.operator == self.operator else last

    # A second examiner's blind check

    def to_check(self) -> list[Sample]:
        """The pairs that this operator has yet to judge before signing off."""
        with self._now() as view:
            return checking.unanswered(self.recorder, view.choices, self.identity)

    @property
    def checked(self) -> list[Entry]:
        """This operator's answers that are not signed off yet."""
        with self.store.lock:
            return checking.round_of(self.recorder)

    def check(self, sample: Sample, answer: Answer) -> Entry:
        """Log what this operator makes of one of `to_check`. It changes nothing on the pages."""
        return self._decide(lambda ask: ask.check(sample, answer))

    def sign_off(self) -> Entry:
        """End the check, and log what it came to."""
        self.refresh()
        if not (answers := self.checked):
            raise InputError(f"{self.operator} has checked nothing since their last sign-off")
        left = len(self.to_check())
        said = checking.outcome(answers) + f"; left {left} unanswered" * bool(left)
        return self.recorder.attest("sign-off", {"answers": len(answers), "unanswered": left, "said": said})

    # Signatures

    @property
    def signatures(self) -> list[Signature]:
        """As the log has them. `verify` checks them."""
        return signatures.signatures_in(self.standing("sign"))

    @property
    def sealed_from(self) -> int | None:
        """The entry since which the chain covers all the facts: 0 unless an older release made the case."""
        return 0 if "facts" in self.made else next((e.number for e in self.log if "facts" in e.detail), None)

    def sign(self, key: str | Path | None = None, progress: Progress = silent) -> Entry:
        """Sign the log as it stands with an SSH key: from this file, or else from the agent."""
        self.check_writable(progress)
        self.refresh()
        if self.sealed_from is None:
            self.recorder.attest("seal", {})
        entries = self.log
        check_signatures(self.store, entries)
        head = entries[-1].hash if entries else self.identity
        text = signatures.statement(self.identity, len(entries), head, self.operator)
        used = [each.key for each in self.signatures if each.operator == self.operator]
        signed = signatures.signed(text, None if key is None else Path(key), used)
        return self.recorder.attest("sign", {"through": len(entries), **signed})

    # Where an operator left off

    def remember(self, place: dict[str, Any]) -> None:
        """Keep this operator's place, as JSON. It is a courtesy, and is not logged."""
        if not self.read_only:
            with suppress(StorageError), self.store.writing() as db:
                db.execute("INSERT OR REPLACE INTO places VALUES (?, ?)", (self.operator, json.dumps(place)))

    def recall(self) -> dict[str, Any]:
        if self.store.format == 1:
            return {}
        with self.store.reading() as db:
            row = db.execute("SELECT json FROM places WHERE operator = ?", (self.operator,)).fetchone()
        return json.loads(row[0]) if row else {}
