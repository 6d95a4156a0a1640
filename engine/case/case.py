"""The case: the one door through which the command line, the app and the export work."""

import getpass
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import numpy as np

from engine.case.decisions import write_joins, write_pose
from engine.case.log import Detail, Entry
from engine.case.pages import against_nudge
from engine.case.recorder import Recorder
from engine.case.rules import Contradiction
from engine.case.store import StorageError, Store
from engine.errors import InputError
from engine.model import UNPLACED, Join, Layout, Pose, Side, join_at
from engine.model.pose import wrap

LONGEST_NAME = 64
LONGEST_NOTE = 10_000
ANCHORS = 5  # a page turn holds for as long as any one of these fragments is on a page
EDGES = {Side.RIGHT: "right", Side.BELOW: "bottom", Side.LEFT: "left", Side.ABOVE: "top"}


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


class Case(Recorder):
    """An open case file.

    Each decision is checked against the whole log, committed, and returned as its log entry, without
    reassembling: the queue follows at once, and the layout at the next `settle`. One that cannot stand
    raises `Contradiction`, and one that cannot be written raises `StorageError`.
    """

    @classmethod
    def open(cls, path: str | Path, *, operator: str | None = None, read_only: bool = False) -> Self:
        """Open a case. It is read-only if asked, or if the file cannot be written."""
        path = Path(path)
        return cls(
            Store.open(path), operator_name(operator), read_only=read_only or not os.access(path, os.W_OK)
        )

    def rehearsal(self, operator: str) -> "Case":
        """A copy in memory, on which decisions can be tried without touching the file."""
        store = Store.open(self.path)
        store.move_to_memory()
        store.db.execute("DELETE FROM claims")
        return Case(store, operator, read_only=False)

    def close(self) -> None:
        with suppress(StorageError, InputError):  # a claim left behind expires by itself
            self._claims.release()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim(self, join: Join) -> bool:
        """Keep colleagues off this question, in place of the last one. False if one of them has it."""
        with suppress(StorageError):
            return self.read_only or self._claims.take(join.a, join.b)
        return True

    @property
    def colleagues(self) -> list[str]:
        """The other operators who have a question open."""
        return sorted({claim.operator for claim in self._claims.others})

    def accept(self, join: Join, confidence: float | None = None) -> Entry:
        """Lock a join. `confidence` is the figure that was on screen; by default, the engine's now."""
        return self._answer("accept", join, confidence)

    def reject(self, join: Join, confidence: float | None = None) -> Entry:
        """Forbid a join. A clearly different alignment of the same pair stays possible."""
        return self._answer("reject", join, confidence)

    def decide(self, answer: Literal["accept", "reject"], a: str, b: str, side: str) -> Entry:
        """Answer by name: b lies `right` of a, `below` it or along a `tear`, on the upright page."""
        self.check_writable()
        if answer not in ("accept", "reject"):
            raise InputError(f"a join is answered with accept or reject, not {answer}")
        self.settle()
        return self._answer(answer, self.find(a, b, side), None)

    def _answer(self, action: str, join: Join, confidence: float | None) -> Entry:
        self._check_pair(join.a, join.b, join.side)
        confidence = self.rate(join).confidence if confidence is None else confidence
        return self._decide_joins(action, self.words(join)._asdict(), [join], confidence)

    def accept_page(self, page: int) -> Entry:
        """Accept every join on a page of `layout` (from 0), as one entry."""
        layout = self.layout
        detail = {"fragment": self.names[self._anchors(layout, page)[0]]}
        joins = layout.joins[layout.pages[layout.joins["a"]] == page]
        shown = [join_at(joins, row) for row in range(len(joins))]
        return self._decide_joins("accept-page", detail, shown, joins["confidence"].min())

    def _decide_joins(self, action: str, detail: Detail, shown: list[Join], confidence: float) -> Entry:
        """A join that assembly made is logged as assembled, since its nudges would otherwise count twice."""
        settled = self._latest()
        made = [self._among(settled.assembled.joins, join) for join in shown]
        detail["joins"] = write_joins((plain or join for plain, join in zip(made, shown, strict=True)), self)
        if action != "reject":
            new = [join for plain, join in zip(made, shown, strict=True) if plain is None]
            for join in new:
                self._check_cut(join)
            if moved := self._nudged() & {fragment for join in new for fragment in join[:2]}:
                detail["ends_nudges_of"] = sorted(self.names[fragment] for fragment in moved)
        witness = settled if action != "reject" and all(made) else None
        return self._decide(action, detail, round(float(confidence), 6), witness=witness)

    def _nudged(self) -> set[int]:
        return {self.index(entry.detail["fragment"]) for entry in self.standing("nudge")}

    def mark_border(self, fragment: int, edge: Side) -> Entry:
        """Say that a fragment's edge, named as on the upright page, is the page's border."""
        if edge is Side.TEAR:
            raise InputError("a border is at the right, below, at the left or above")
        turn = 0.0 if self.layout.pages[fragment] == UNPLACED else self.layout.pose(fragment).turn
        bearing = wrap(edge * math.pi / 2 - turn)
        return self._decide(
            "border", {"fragment": self.names[fragment], "edge": EDGES[edge], "bearing": bearing}
        )

    def set_aside(self, fragment: int) -> Entry:
        """Take a fragment out of the reconstruction, as debris."""
        return self._decide("aside", {"fragment": self.names[fragment]})

    def nudge(self, fragment: int, x: float = 0.0, y: float = 0.0, turn: float = 0.0) -> Entry:
        """Move a placed fragment by working pixels on its page, and turn it clockwise by radians."""
        layout = self.layout
        if layout.pages[fragment] == UNPLACED:
            raise InputError(f"{self.names[fragment]} is not on a page; join it to something first")
        move = Pose(turn=-layout.pose(fragment).turn) @ Pose(x, y)
        move = move._replace(turn=turn)
        with self.store.lock:
            if conflict := against_nudge(layout, fragment, move, self._rules):
                raise Contradiction(conflict)
        return self._decide("nudge", {"fragment": self.names[fragment], "move": write_pose(move, self)})

    def turn_page(self, page: int, turn: float = math.pi) -> Entry:
        """Turn a page of `layout` clockwise by radians. It stays that way up when it is reassembled."""
        layout = self.layout
        turns = {self.names[f]: wrap(layout.pose(f).turn + turn) for f in self._anchors(layout, page)}
        return self._decide("turn-page", {"fragment": next(iter(turns)), "turns": turns})

    def _anchors(self, layout: Layout, page: int) -> list[int]:
        """The fragments by which the log knows a page: the most firmly joined, and not nudged."""
        if not 0 <= page < layout.page_count:
            raise InputError(f"{self.path}: there is no page {page + 1}")
        ends = np.concatenate([layout.joins["a"], layout.joins["b"]])
        firmness = np.bincount(ends, np.tile(layout.joins["confidence"], 2), len(self.pile))
        firmness[list(self._nudged())] = -1
        members = layout.members(page)
        return members[np.argsort(-firmness[members], kind="stable")[:ANCHORS]].tolist()

    def note(self, text: str, about: Join | int | None = None) -> Entry:
        """Attach a note to a join, a fragment or the case."""
        if not text.strip() or len(text) > LONGEST_NOTE:
            raise InputError(f"a note is 1 to {LONGEST_NOTE} characters")
        fragments = [] if about is None else about[:2] if isinstance(about, Join) else [about]
        names = [self.names[fragment] for fragment in fragments]
        return self._decide(
            "note", {"about": " and ".join(names) or "the case", "fragments": names, "text": text}
        )
