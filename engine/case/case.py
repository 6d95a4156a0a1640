"""The case: the one door through which the command line, the app and the export work."""

import getpass
import json
import math
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from engine.case import format1, reassembly, recutting
from engine.case.choices import Choices, Words
from engine.case.decisions import read_joins, write_joins, write_pose
from engine.case.filters import Filter
from engine.case.ledger import numbered
from engine.case.log import Detail, Entry
from engine.case.queue import Question, Queue
from engine.case.record import Omission, Scan
from engine.case.recorder import open_recorder
from engine.case.recutting import Line
from engine.case.remaining import Remaining, remaining
from engine.case.status import Status, open_disputes, status_of
from engine.case.store import StorageError, Store
from engine.editor.change import played
from engine.editor.edges import Edge
from engine.editor.gallery import Offer
from engine.editor.graph import weakest_cut
from engine.editor.rules import Conflict
from engine.errors import InputError
from engine.model import UNPLACED, Constraints, Evidence, Fragment, Join, Layout, Pose, Side, Source, join_at
from engine.model.pose import wrap
from engine.model.tables import keys_of, stacked
from engine.traits import legibility
from engine.work import Progress, silent

LONGEST_NAME = 64
LONGEST_NOTE = 10_000
STRONG = 0.9  # the confidence from which lifting a piece off a join deserves a warning
EDGES = {Side.RIGHT: "right", Side.BELOW: "bottom", Side.LEFT: "left", Side.ABOVE: "top"}
DETAILS = ("case_number", "exhibit", "examiner", "organisation")


class Batch(NamedTuple):
    """Pieces that could belong together."""

    kind: str
    size: int


class Preview(NamedTuple):
    """What accepting a join would do. All but the layout are arrays of fragments."""

    layout: Layout
    moved: np.ndarray
    lifted: np.ndarray
    """Those that lose their place beside the join's pieces."""
    firmly_held: np.ndarray
    """Those of the lifted that lose a strong join."""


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

    stale = False
    """The layout is never behind the decisions that this case has seen."""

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
        self._derived: tuple[int, dict[str, Any]] = -1, {}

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
        return Case(store, operator, read_only=False)

    def close(self) -> None:
        with suppress(StorageError, InputError):  # a claim left behind expires by itself
            self.recorder.claims.release()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_writable(self) -> None:
        self.recorder.check_writable()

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
    def made(self) -> dict[str, str]:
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
        return Evidence(stacked(*(batch.candidates for batch in batches)), batches[0].evidence.extras)

    def prepare(self, progress: Progress = silent) -> None:
        """Load what decisions need. It is slow only when the working data must be rebuilt."""
        for number in range(len(self.record.kinds)):
            self.recorder.working.batch(number, progress).warm_up()

    @property
    def shared(self) -> bool:
        """Whether the owner's group may read the case, and so what is exported from it."""
        return bool(self.path.stat().st_mode & stat.S_IRGRP)

    def share(self) -> None:
        """Let the file's group read and write it."""
        self.path.chmod(self.path.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)

    # How it stands

    def refresh(self) -> bool:
        """Read what other operators have done, and say whether there was anything. Cheap enough to poll."""
        return self.recorder.refresh()

    def settle(self, progress: Progress = silent) -> Layout:
        """The layout, with other operators' decisions read first."""
        self.refresh()
        return self.layout

    @property
    def layout(self) -> Layout:
        """It is a new object whenever it changes."""
        return self._ledger.layout

    @property
    def page_ids(self) -> list[int]:
        """A page's number changes when an earlier page goes, but its id never does."""
        return self._ledger.page_ids

    def _view(self, name: str, make: Any) -> Any:
        """Something worked out from the case as it stands, kept until the next entry."""
        with self.store.lock:
            if self._derived[0] != len(self._ledger.history.entries):
                self._derived = len(self._ledger.history.entries), {}
            if name not in self._derived[1]:
                self._derived[1][name] = make()
            return self._derived[1][name]

    @property
    def _choices(self) -> Choices:
        return self._view("choices", lambda: Choices(self.recorder))

    @property
    def _queue(self) -> Queue:
        return self._view("queue", lambda: Queue(self.layout, self._ledger.rules))

    @property
    def _remaining(self) -> Remaining:
        return self._view("remaining", lambda: remaining(self._ledger, self._queue, self.record.kinds))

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
        """Answers refused because of a colleague's decision, `detail["target"]`, that still stands."""
        with self.store.lock:
            return open_disputes(self._ledger)

    @property
    def constraints(self) -> Constraints:
        """What the decisions in force demand, on both faces."""
        return self._view("constraints", self._ledger.rules.combined)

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
        with self.store.lock:
            history, accepted = self._ledger.history, self._ledger.rules.accepted
            entries = (
                [history[number] for join, number in accepted.get(a, ()) if join.b == b]
                for a, b in joins[["a", "b"]].tolist()
            )
            return [min(own, key=lambda e: (e.action != "accept", e.number), default=None) for own in entries]

    def status(self) -> Status:
        with self.store.lock:
            return status_of(self._ledger, self._queue, self._remaining.total)

    @property
    def is_poor(self) -> bool:
        """Whether so much is wrong or missing that answering the queue alone will hardly mend it."""
        return self._remaining.poor

    def page_doubts(self) -> np.ndarray:
        """(pages,): the errors that probably remain on each."""
        return self._remaining.by_page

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

    def page_name(self, page: int) -> str:
        """Empty unless an operator has named the page."""
        entry = self._view("names", lambda: self._ledger.of_pages("name-page")).get(self.page_ids[page])
        return entry.detail["name"] if entry else ""

    def page_done(self, page: int) -> bool:
        return self.page_ids[page] in self._view("done", lambda: set(self._ledger.done_pages))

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
        traits, holder = self.recorder.working.traits, self.recorder.claims.holder
        with self.store.lock:
            ranked = self._queue.questions(lambda joins: legibility(traits, self.pile.sizes, joins))
            free = (question for question in ranked if not holder(*question.join[:2]))
            return list(islice(filter(self._choices.possible, free), count))

    def claim(self, join: Join) -> bool:
        """Keep colleagues off this question, in place of the last one. False if one of them has it."""
        with suppress(StorageError):
            return self.read_only or self.recorder.claims.take(join.a, join.b)
        return True

    @property
    def colleagues(self) -> list[str]:
        """The other operators who have a question open."""
        return sorted({claim.operator for claim in self.recorder.claims.others})

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides on which the fragments of the first batch meet."""
        return (Side.TEAR,) if self.settings.kind == "torn" else tuple(Side)[:4]

    def sides_of(self, fragment: int) -> tuple[Side, ...]:
        return self._choices.sides_of(fragment)

    def upright(self, join: Join) -> tuple[Join, float]:
        """The join seen from its left or upper fragment, and that fragment's turn on the upright page."""
        return self._choices.upright(join)

    def words(self, join: Join) -> Words:
        return self._choices.words(join)

    def find(self, a: str, b: str, side: str) -> Join:
        """The join that these words mean: the one made, queued or already decided, or else the likeliest."""
        with self.store.lock:
            return self._choices.find(a, b, side)

    def rate(self, join: Join) -> Question:
        """The join with the engine's opinion of it. One that it never proposed has confidence 0."""
        with self.store.lock:
            return self._choices.rate(join)

    def alternatives(self, join: Join, count: int = 9) -> list[Question]:
        """What could lie where b does, against a: the join itself and its rivals, best first, seen from a."""
        with self.store.lock:
            return self._choices.alternatives(join, count)

    def candidates(self, fragment: int, side: Side | None = None, count: int = 9) -> list[Question]:
        """The best joins for one side (own frame) of a fragment, or for any, that decisions still allow."""
        with self.store.lock:
            return self._choices.candidates(fragment, side, count)

    def ways(self, a: int, b: int, side: Side) -> list[Question]:
        """How b can lie on that side of a on the upright page, likeliest first, for a join by hand."""
        with self.store.lock:
            return self._choices.ways(a, b, side)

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
        with self.store.lock:
            return self._choices.gallery(fragment, side, count, only or Filter(), near)

    def open_edges(self, fragment: int) -> list[Edge]:
        """Those of the fragment's cluster, most promising first."""
        with self.store.lock:
            return self._choices.open_edges(fragment)

    def preview(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Preview:
        """What `accept` would do. Nothing is written."""
        with self.store.lock:
            try:
                change = self.recorder.attempt(
                    "accept", *self._answering("accept", join, confidence, alone=alone)
                )
            except Conflict as conflict:
                raise self.recorder.refusal(conflict) from None
            before, after = self._ledger.stored, played(self._ledger.stored, [change])
        touched = before.pages[[join.a] if alone else [join.a, join.b]]
        lifted = np.isin(before.pages, touched[touched != UNPLACED]) & (after.pages != after.pages[join.a])
        broken = change.before.joins[~np.isin(keys_of(change.before.joins), keys_of(change.after.joins))]
        strong = broken[broken["confidence"] >= STRONG]
        firm = np.isin(after.pages, np.setdiff1d(after.pages[np.r_[strong["a"], strong["b"]]], [UNPLACED]))
        firm[np.r_[strong["a"], strong["b"]]] = True
        return Preview(
            numbered(after)[0], change.fragments, np.flatnonzero(lifted), np.flatnonzero(lifted & firm)
        )

    def parted_by(self, join: Join) -> np.ndarray:
        """The fragments that `split` would take off; none if it would be refused."""
        with self.store.lock:
            work = self._choices.work
            side = weakest_cut(work, join.a, join.b) if work.together(join.a, join.b) else None
        return np.zeros(0, int) if side is None else side

    # Decisions

    def accept(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Entry:
        """Lock a join. `confidence` is the figure that was on screen; by default, the engine's now.

        For a new join the smaller cluster comes over, or with `alone`, only b and what is accepted to it.
        """
        with self.store.lock:
            return self.recorder.decide("accept", *self._answering("accept", join, confidence, alone=alone))

    def reject(self, join: Join, confidence: float | None = None) -> Entry:
        """Forbid a join. A clearly different alignment of the same pair stays possible."""
        with self.store.lock:
            return self.recorder.decide("reject", *self._answering("reject", join, confidence))

    def decide(self, answer: Literal["accept", "reject"], a: str, b: str, side: str) -> Entry:
        """Answer by name: b lies `right` of a, `below` it or along a `tear`, on the upright page."""
        self.check_writable()
        if answer not in ("accept", "reject"):
            raise InputError(f"a join is answered with accept or reject, not {answer}")
        self.refresh()
        return (self.accept if answer == "accept" else self.reject)(self.find(a, b, side))

    def _answering(
        self, action: str, join: Join, confidence: float | None, *, alone: bool = False
    ) -> tuple[Detail, float]:
        choices = self._choices
        choices.check_pair(join.a, join.b, join.side)
        self.recorder.scorer_of(join.a)  # if it must be rebuilt, then not while the file is locked
        made = choices.on_the_page(join)
        detail: Detail = choices.words(join)._asdict() | {"joins": write_joins([made or join], self.record)}
        if action == "accept" and made is None:
            if not self._ledger.rules.forbidding(join):
                choices.check_touching(join)
            detail |= {"new": True, "alone": alone}
        return detail, round(float(choices.rate(join).confidence if confidence is None else confidence), 6)

    def accept_page(self, page: int) -> Entry:
        """Accept every join on a page of `layout` (from 0), as one entry."""
        with self.store.lock:
            return self._accept_among("accept-page", self._members(page), {})

    def lock(self, fragments: Sequence[int]) -> Entry:
        """Accept every join among these fragments, as one entry."""
        with self.store.lock:
            return self._accept_among("lock", np.unique(fragments), {"pieces": len(set(fragments))})

    def _accept_among(self, action: str, fragments: np.ndarray, detail: Detail) -> Entry:
        joins = self.layout.joins
        joins = joins[np.isin(joins["a"], fragments) & np.isin(joins["b"], fragments)]
        if not len(joins):
            raise InputError("none of these pieces are joined to each other")
        shown = write_joins((join_at(joins, row) for row in range(len(joins))), self.record)
        detail = {"fragment": self.names[self._anchor(fragments)], **detail, "joins": shown}
        return self.recorder.decide(action, detail, round(float(joins["confidence"].min()), 6))

    def split(self, join: Join) -> Entry:
        """Part a page along this join, without rejecting it."""
        detail = self.words(join)._asdict() | {"joins": write_joins([join], self.record)}
        return self.recorder.decide("split", detail)

    def mark_border(self, fragment: int, edge: Side) -> Entry:
        """Say that a fragment's edge, named as on the upright page, is the page's border."""
        if edge is Side.TEAR:
            raise InputError("a border is at the right, below, at the left or above")
        bearing = wrap(edge * math.pi / 2 - self.layout.pose(fragment).turn)
        return self._about(fragment, "border", edge=EDGES[edge], bearing=bearing)

    def set_aside(self, fragment: int) -> Entry:
        """Take a fragment out of the reconstruction, as debris."""
        return self._about(fragment, "aside")

    def nudge(self, fragment: int, x: float = 0.0, y: float = 0.0, turn: float = 0.0) -> Entry:
        """Move a placed fragment by working pixels on its page, and turn it clockwise by radians."""
        _check_finite(x, y, turn)
        move = Pose(turn=-self.layout.pose(fragment).turn) @ Pose(x, y)
        return self._about(fragment, "nudge", move=write_pose(move._replace(turn=turn), self.record))

    def turn_page(self, page: int, turn: float = math.pi) -> Entry:
        """Turn a page of `layout` clockwise by radians. It stays that way up when it is reassembled."""
        _check_finite(turn)
        anchor = self._anchor(self._members(page))
        turns = {self.names[anchor]: wrap(self.layout.pose(anchor).turn + turn)}
        return self._about(anchor, "turn-page", turn=turn, turns=turns)

    def name_page(self, page: int, name: str) -> Entry:
        """An empty name takes the page's name away."""
        if len(name) > LONGEST_NAME:
            raise InputError(f"a page's name is at most {LONGEST_NAME} characters")
        anchor = self._anchor(self._members(page))
        return self._about(anchor, "name-page", page_id=self.page_ids[page], name=name.strip())

    def mark_done(self, page: int, done: bool = True) -> Entry:
        """`reassemble` does not take a page apart while it is marked as done."""
        anchor = self._anchor(self._members(page))
        return self._about(
            anchor, "page-done", page_id=self.page_ids[page], state="done" if done else "not done"
        )

    def move_to_batch(self, fragment: int, batch: int, progress: Progress = silent) -> Entry:
        """Put a piece in another of `batches`, or in play if intake set it aside. That batch is scored
        again.
        """
        if not 0 <= batch < len(self.record.kinds):
            raise InputError(f"{self.path}: there is no batch {batch + 1}")
        entry = self._about(fragment, "move-batch", batch=batch + 1)
        self.prepare(progress)
        return entry

    def _about(self, fragment: int, action: str, **detail: object) -> Entry:
        if action in ("border", "aside", "move-batch"):
            self.recorder.scorer_of(fragment)
        return self.recorder.decide(action, {"fragment": self.names[fragment], **detail})

    def _members(self, page: int) -> np.ndarray:
        if not 0 <= page < self.layout.page_count:
            raise InputError(f"{self.path}: there is no page {page + 1}")
        return self.layout.members(page)

    def _anchor(self, fragments: np.ndarray) -> int:
        """The fragment by which the log knows some others: the most firmly joined."""
        joins = self.layout.joins
        firmness = np.bincount(np.r_[joins["a"], joins["b"]], np.tile(joins["confidence"], 2), len(self.pile))
        return int(fragments[firmness[fragments].argmax()])

    def note(self, text: str, about: Join | int | None = None) -> Entry:
        """Attach a note to a join, a fragment or the case."""
        if not text.strip() or len(text) > LONGEST_NOTE:
            raise InputError(f"a note is 1 to {LONGEST_NOTE} characters")
        fragments = [] if about is None else about[:2] if isinstance(about, Join) else [about]
        names = [self.names[fragment] for fragment in fragments]
        return self.recorder.decide(
            "note", {"about": " and ".join(names) or "the case", "fragments": names, "text": text}
        )

    def set_details(
        self, *, custody: str | None = None, scans_of: int | None = None, **details: str
    ) -> Entry:
        """Log any of `DETAILS`, and a `custody` note for one set of scans: by default, the latest."""
        latest = max(scan.batch for scan in self.scans)
        if unknown := details.keys() - set(DETAILS):
            raise InputError(f"{min(unknown)} is not one of a case's details: {', '.join(DETAILS)}")
        if scans_of is not None and not 0 <= scans_of <= latest:
            raise InputError(f"{self.path}: its sets of scans are numbered 0 to {latest}")
        given = details | ({"custody": custody} if custody else {})
        if not given or any(len(text) > LONGEST_NOTE for text in given.values()):
            raise InputError(f"give at least one detail, of at most {LONGEST_NOTE} characters")
        detail: Detail = {
            "details": details,
            "said": "; ".join(f"{k.replace('_', ' ')} {v}" for k, v in given.items()),
        }
        if custody:
            detail |= {"custody": custody, "scans_of": latest if scans_of is None else scans_of}
        return self.recorder.decide("details", detail)

    def split_fragment(self, fragment: int, line: Line | None = None, progress: Progress = silent) -> Entry:
        """Cut a fragment that is two pieces apart: along a line on its scan, or where they touch.

        The new fragments are appended, so open the case afresh afterwards.
        """
        return recutting.split(self.recorder, fragment, line, progress)

    def merge_fragments(self, a: int, b: int, progress: Progress = silent) -> Entry:
        """Make one fragment of two that are one piece on their scan. Open the case afresh afterwards."""
        return recutting.merge(self.recorder, a, b, progress)

    def reassemble(self, progress: Progress = silent) -> Entry:
        """Solve again all that is not accepted, locked or on a page that is done. It can be undone."""
        return reassembly.reassemble(self.recorder, progress)

    def undo(self) -> Entry:
        """Take back this operator's last step."""
        return self.recorder.switch("undo")

    def redo(self) -> Entry:
        return self.recorder.switch("redo")

    def revert(self, number: int) -> Entry:
        """Reverse any entry, whoever made it. Given an undone decision, or its undo, this restores it."""
        return self.recorder.switch("revert", number)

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


def _check_finite(*numbers: float) -> None:
    if not all(map(math.isfinite, numbers)):
        raise InputError("a move or a turn must be a finite number")
