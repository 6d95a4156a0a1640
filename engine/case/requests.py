"""What an operator asks for, checked and worded as a log entry. docs/record.md lists the fields."""

import math
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from engine.case.casework import Document, documents
from engine.case.checking import Answer, Sample
from engine.case.choices import Choices
from engine.case.decisions import write_joins, write_pose
from engine.case.log import Detail
from engine.case.recorder import Recorder
from engine.case.store import Outdated
from engine.errors import InputError
from engine.model import Join, Pose, Side, join_at
from engine.model.join import SUREST
from engine.model.pose import wrap
from engine.text import listed_pages

LONGEST_NAME = 64
LONGEST_NOTE = 10_000
LONGEST_TRANSCRIPT = 50_000
EDGES = {Side.RIGHT: "right", Side.BELOW: "bottom", Side.LEFT: "left", Side.ABOVE: "top"}
DETAILS = ("case_number", "exhibit", "examiner", "organisation")


class Request(NamedTuple):
    action: str
    detail: Detail
    confidence: float | None = None


class Overtaken(Outdated):
    """New scans reached the case just before this request. `Case.resubmit` makes it on the case as it is."""

    def __init__(self, message: str, request: Request) -> None:
        super().__init__(message)
        self.request = request


class Requests:
    """Pages and sides are those of the layout as this operator last saw it."""

    def __init__(self, recorder: Recorder, choices: Choices) -> None:
        self._recorder, self._choices = recorder, choices
        self._record, self._ledger, self._layout = recorder.record, recorder.ledger, recorder.ledger.layout

    def answer(self, action: str, join: Join, confidence: float | None, *, alone: bool = False) -> Request:
        """A join that is on the page is logged as it lies there."""
        choices = self._choices
        _check_finite(*join.pose, confidence or 0)
        choices.check_pair(join.a, join.b, join.side)
        self._load_scorer(join.a)
        made = choices.on_the_page(join)
        detail = self._about_join(join) | {"joins": write_joins([made or join], self._record)}
        if action == "accept" and made is None:
            if not self._ledger.rules.forbidding(join):
                choices.check_touching(join)
            detail |= {"new": True, "alone": alone}
        shown = choices.rate(join).confidence if confidence is None else confidence
        if join.side is Side.GAP and not shown:  # the engine has no figure for what is placed by hand
            return Request(action, detail)
        return Request(action, detail, round(min(float(shown), SUREST), 6))

    def accept_page(self, page: int) -> Request:
        return self._accept_among("accept-page", self._members(page), {})

    def lock(self, fragments: np.ndarray) -> Request:
        return self._accept_among("lock", fragments, {"pieces": len(fragments)})

    def _accept_among(self, action: str, fragments: np.ndarray, detail: Detail) -> Request:
        joins = self._layout.joins
        joins = joins[np.isin(joins["a"], fragments) & np.isin(joins["b"], fragments)]
        if not len(joins):
            raise InputError("none of these pieces are joined to each other")
        shown = write_joins((join_at(joins, row) for row in range(len(joins))), self._record)
        request = self._about(self._anchor(fragments), action, **detail, joins=shown)
        return request._replace(confidence=round(min(float(joins["confidence"].min()), SUREST), 6))

    def split(self, join: Join) -> Request:
        return Request("split", self._about_join(join) | {"joins": write_joins([join], self._record)})

    def border(self, fragment: int, edge: Side) -> Request:
        if edge >= Side.TEAR:
            raise InputError("a border is at the right, below, at the left or above")
        self._load_scorer(fragment)
        bearing = wrap(edge * math.pi / 2 - self._layout.pose(fragment).turn)
        return self._about(fragment, "border", edge=EDGES[edge], bearing=bearing)

    def aside(self, fragment: int) -> Request:
        self._load_scorer(fragment)
        return self._about(fragment, "aside")

    def nudge(self, fragment: int, x: float, y: float, turn: float) -> Request:
        _check_finite(x, y, turn)
        move = Pose(turn=-self._layout.pose(fragment).turn) @ Pose(x, y)
        return self._about(fragment, "nudge", move=write_pose(move._replace(turn=turn), self._record))

    def turn_page(self, page: int, turn: float) -> Request:
        _check_finite(turn)
        anchor = self._anchor(self._members(page))
        turns = {self._record.names[anchor]: wrap(self._layout.pose(anchor).turn + turn)}
        return self._about(anchor, "turn-page", turn=float(turn), turns=turns)

    def name_page(self, page: int, name: str) -> Request:
        if len(name) > LONGEST_NAME:
            raise InputError(f"a page's name is at most {LONGEST_NAME} characters")
        return self._about_page(page, "name-page", name=name.strip())

    def mark_done(self, page: int, *, done: bool) -> Request:
        return self._about_page(page, "page-done", state="done" if done else "not done")

    def transcribe(self, page: int, text: str, *, corrected: bool) -> Request:
        if len(text) > LONGEST_TRANSCRIPT:
            raise InputError(f"a transcript is at most {LONGEST_TRANSCRIPT:,} characters")
        names = [self._record.names[fragment] for fragment in self._members(page)]
        lines = "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")
        return self._about_page(page, "transcribe", text=lines, corrected=corrected, fragments=names)

    def document(self, document: Document, was: str | None) -> Request:
        name, pages, assignee = document.name.strip(), document.pages, document.assignee.strip()
        tags = sorted({tag.strip().casefold() for tag in document.tags} - {""})
        if not name or any(len(text) > LONGEST_NAME for text in (name, assignee, *tags)):
            raise InputError(f"a document's name, tags and assignee are each 1 to {LONGEST_NAME} characters")
        if len(set(pages)) < len(pages):
            raise InputError("a page comes only once in a document")
        if was not in (None, name) and name in (other.name for other in documents(self._ledger)):
            raise InputError(f"another document is already named {name}")
        for page in pages:
            self._members(page)
        page_ids = [self._ledger.page_ids[page] for page in pages]
        said = [listed_pages([self._ledger.numbers[page_id] for page_id in page_ids])]
        said += ["as the program proposed"] * document.proposed + [f"tagged {', '.join(tags)}"] * bool(tags)
        said += [f"for {assignee}"] * bool(assignee) + [f"was {was}"] * (was not in (None, name))
        detail = {"name": name, "page_ids": page_ids, "tags": tags, "assignee": assignee}
        return Request("document", detail | {"said": "; ".join(said)} | ({"was": was} if was else {}))

    def check(self, sample: Sample, answer: Answer) -> Request:
        if answer not in get_args(Answer):
            raise InputError(f"a check is answered with true, false or cannot tell, not {answer}")
        joins = write_joins([sample.join], self._record)
        return Request(
            "check", self._about_join(sample.join) | {"joins": joins, "drawn": sample.drawn, "answer": answer}
        )

    def move_to_batch(self, fragment: int, batch: int) -> Request:
        if not 0 <= batch < len(self._record.kinds):
            raise InputError(f"{self._record.path}: there is no batch {batch + 1}")
        return self._about(fragment, "move-batch", batch=int(batch) + 1)

    def note(self, text: str, about: Join | int | None) -> Request:
        if not text.strip() or len(text) > LONGEST_NOTE:
            raise InputError(f"a note is 1 to {LONGEST_NOTE} characters")
        fragments = [] if about is None else about[:2] if isinstance(about, Join) else [about]
        names = [self._record.names[fragment] for fragment in fragments]
        return Request("note", {"about": " and ".join(names) or "the case", "fragments": names, "text": text})

    def details(self, details: Mapping[str, str], custody: str | None, scans_of: int | None) -> Request:
        latest = max(scan.batch for scan in self._record.scans)
        if unknown := details.keys() - set(DETAILS):
            raise InputError(f"{min(unknown)} is not one of a case's details: {', '.join(DETAILS)}")
        if scans_of is not None and not 0 <= scans_of <= latest:
            raise InputError(f"{self._record.path}: its sets of scans are numbered 0 to {latest}")
        given = {**details, **({"custody": custody} if custody else {})}
        if not given or any(len(text) > LONGEST_NOTE for text in given.values()):
            raise InputError(f"give at least one detail, of at most {LONGEST_NOTE} characters")
        said = "; ".join(f"{name.replace('_', ' ')} {text}" for name, text in given.items())
        detail: Detail = {"details": dict(details), "said": said}
        if custody:
            detail |= {"custody": custody, "scans_of": latest if scans_of is None else scans_of}
        return Request("details", detail)

    def _load_scorer(self, fragment: int) -> None:
        """If the working data must be rebuilt, then now, and not while the file is locked."""
        self._recorder.scorer_of(fragment)

    def _about_join(self, join: Join) -> Detail:
        return self._choices.words(join)._asdict()

    def _about(self, fragment: int, action: str, **detail: object) -> Request:
        return Request(action, {"fragment": self._record.names[fragment], **detail})

    def _about_page(self, page: int, action: str, **detail: object) -> Request:
        anchor = self._anchor(self._members(page))
        return self._about(anchor, action, page_id=self._ledger.page_ids[page], **detail)

    def _members(self, page: int) -> np.ndarray:
        if not 0 <= page < self._layout.page_count:
            raise InputError(f"{self._record.path}: there is no page {page + 1}")
        return self._layout.members(page)

    def _anchor(self, fragments: np.ndarray) -> int:
        """The fragment by which the log knows some others: the most firmly joined."""
        joins, count = self._layout.joins, len(self._layout.pages)
        firmness = np.bincount(np.r_[joins["a"], joins["b"]], np.tile(joins["confidence"], 2), count)
        return int(fragments[firmness[fragments].argmax()])


def _check_finite(*numbers: float) -> None:
    if not all(map(math.isfinite, numbers)):
        raise InputError("a pose, a move or a confidence must be a finite number")
