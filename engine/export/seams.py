"""The joins on the pages, each with the people who vouch for it or dispute it."""

import sys
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from engine.case import DOUBTFUL_BELOW, Case, Entry
from engine.model import Join, join_at
from engine.model.join import SUREST

Review = Literal["examined", "bulk", "none"]


class ExportedJoin(NamedTuple):
    """A join on a page. `page`, `a`, `b` and `side` are as in layout.json."""

    ends: tuple[int, int]
    """The two fragments, in either order."""
    page: int
    a: str
    b: str
    side: str
    confidence: float
    """The engine's. If a person examined the join, it is the figure that they saw."""
    accepted: Entry | None
    seconded: tuple[Entry, ...]
    """For each other person who accepted it singly, or called it true in a blind check: that entry."""
    disputed: bool
    """Whether someone would reject it."""

    @property
    def status(self) -> str:
        return "accepted" if self.accepted else "proposed"

    @property
    def doubtful(self) -> bool:
        return self.review != "examined" and self.confidence < DOUBTFUL_BELOW

    @property
    def review(self) -> Review:
        """Whether a person accepted this join on its own, or with many at once, or not at all."""
        return "none" if not self.accepted else "examined" if self.accepted.action == "accept" else "bulk"


def seams_of(case: Case, joins: np.ndarray) -> list[ExportedJoin]:
    """Of some of the layout's joins, by page and name."""
    checks = [entry for entry in case.audit.standing("check") if entry.detail["answer"] == "true"]
    against = [e for e in case.disputes if e.action == "check" or e.detail["wanted"].startswith("reject")]
    vouching, disputing = _by_pair(case, [*case.audit.standing("accept"), *checks]), _by_pair(case, against)
    seams, numbers = [], case.page_numbers
    for row, entry in enumerate(case.audit.provenance(joins)):
        join, confidence = join_at(joins, row), float(joins["confidence"][row])
        if entry and entry.action == "accept" and entry.confidence is not None:
            confidence = entry.confidence
        others = {
            other.operator: other
            for answered, other in reversed(vouching.get(frozenset(join[:2]), ()))
            if not (entry and other.operator == entry.operator) and answered.same_as(join, case.pile)
        }
        a, b, side = case.words(join)
        seams.append(
            ExportedJoin(
                join[:2],
                numbers[case.layout.pages[join.a]],
                a,
                b,
                sys.intern(side),
                round(min(confidence, SUREST), 6),
                entry,
                tuple(sorted(others.values(), key=lambda other: other.number)),
                frozenset(join[:2]) in disputing,
            )
        )
    return sorted(seams, key=lambda seam: seam[1:5])


def _by_pair(case: Case, entries: list[Entry]) -> dict[frozenset[int], list[tuple[Join, Entry]]]:
    """Each entry with its one join, under that join's fragments on either face of the paper."""
    found = defaultdict(list)
    for entry in entries:
        (join,) = case.audit.joins_of(entry)
        for face in filter(None, (join, join.on_the_back(case.pile))):
            found[frozenset(face[:2])].append((face, entry))
    return dict(found)
