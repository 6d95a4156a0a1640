"""The case: the one door through which the command line, the app and the export work."""

import getpass
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import numpy as np

from engine.case import log
from engine.case.choices import Choices
from engine.case.decisions import demands_of, write_joins, write_pose
from engine.case.log import SWITCHES, Detail, Entry
from engine.case.pages import against_nudge
from engine.case.rules import Conflict, Contradiction
from engine.case.store import StorageError, Store
from engine.errors import InputError
from engine.model import UNPLACED, Join, Pose, Side, join_at
from engine.model.pose import wrap

LONGEST_NAME = 64
LONGEST_NOTE = 10_000
EDGE_NAMES = ("right", "bottom", "left", "top")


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


class Case(Choices):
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
        made = self._as_assembled(join)
        detail = self.words(join)._asdict() | {"joins": write_joins([made or join], self)}
        return self._decide(
            action, detail, round(float(confidence), 6), seen=action == "accept" and bool(made)
        )

    def _as_assembled(self, join: Join) -> Join | None:
        """The layout's own version of a join, free of nudges, which would otherwise count twice."""
        joins = self._latest().assembled.joins
        rows = np.flatnonzero((joins["a"] == join.a) | (joins["b"] == join.a)).tolist()
        return next((j for row in rows if (j := join_at(joins, row)).same_as(join, self.pile)), None)

    def accept_page(self, page: int) -> Entry:
        """Accept every join on a page of `layout` (from 0), as one entry."""
        anchor, layout = self._anchor_of(page), self.layout
        rows = np.flatnonzero(layout.pages[layout.joins["a"]] == page).tolist()
        shown = [join_at(layout.joins, row) for row in rows]
        made = [self._as_assembled(join) for join in shown]
        joins = write_joins((plain or join for plain, join in zip(made, shown, strict=True)), self)
        least = round(float(layout.joins["confidence"][rows].min()), 6)
        return self._decide(
            "accept-page", {"fragment": self.names[anchor], "joins": joins}, least, seen=all(made)
        )

    def mark_border(self, fragment: int, edge: Side) -> Entry:
        """Say that a fragment's edge, named as on the upright page, is the page's border."""
        if edge is Side.TEAR:
            raise InputError("a border is at the right, below, at the left or above")
        turn = 0.0 if self.layout.pages[fragment] == UNPLACED else self.layout.pose(fragment).turn
        bearing = wrap(edge * math.pi / 2 - turn)
        return self._decide(
            "border", {"fragment": self.names[fragment], "edge": EDGE_NAMES[edge], "bearing": bearing}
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
        anchor = self._anchor_of(page)
        upright = wrap(self._latest().layout.pose(anchor).turn + turn - self._nudged_turn(anchor))
        return self._decide("turn-page", {"fragment": self.names[anchor], "turn": upright})

    def _nudged_turn(self, fragment: int) -> float:
        name = self.names[fragment]
        return sum(e.detail["move"][2] for e in self.standing("nudge") if e.detail["fragment"] == name)

    def _anchor_of(self, page: int) -> int:
        """The fragment by which the log names a page: the one most firmly joined to it."""
        layout = self.layout
        if not 0 <= page < layout.page_count:
            raise InputError(f"{self.path}: there is no page {page + 1}")
        joins, members = layout.joins, layout.members(page)
        firmness = sum(np.bincount(joins[end], joins["confidence"], len(self.pile)) for end in "ab")
        return int(members[np.asarray(firmness)[members].argmax()])

    def note(self, text: str, about: Join | int | None = None) -> Entry:
        """Attach a note to a join, a fragment or the case."""
        if not text.strip() or len(text) > LONGEST_NOTE:
            raise InputError(f"a note is 1 to {LONGEST_NOTE} characters")
        fragments = [] if about is None else about[:2] if isinstance(about, Join) else [about]
        names = [self.names[fragment] for fragment in fragments]
        return self._decide(
            "note", {"about": " and ".join(names) or "the case", "fragments": names, "text": text}
        )

    def undo(self) -> Entry:
        """Take back this operator's last step."""
        return self._switch("undo")

    def redo(self) -> Entry:
        return self._switch("redo")

    def revert(self, number: int) -> Entry:
        """Reverse any entry, whoever made it. Given an undone decision, or its undo, this restores it."""
        return self._switch("revert", number)

    def _switch(self, action: str, number: int | None = None) -> Entry:
        self.check_writable()
        history = self._history
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                if number is None:
                    number = (history.to_undo if action == "undo" else history.to_redo)(self.operator)
                if number is None:
                    raise InputError(f"{self.operator} has nothing to {action}")
                if not 1 <= number <= len(history.entries) or history[number].action == "add":
                    raise InputError(f"{self.path}: log entry {number} is not a decision")
                entry = history[number]
                target = history[entry.detail["target"]] if entry.action in SWITCHES else entry
                if not self.in_force(target):
                    action = "restore" if action == "revert" else action
                    if conflict := self._rules.conflict(demands_of(target.action, target.detail, self)):
                        raise Contradiction(conflict)
                number = log.append(self.store, self.operator, action, {"target": target.number})
            self.refresh()
            return history[number]

    def _decide(
        self, action: str, detail: Detail, confidence: float | None = None, *, seen: bool = False
    ) -> Entry:
        """`seen`: the layout holds these joins, which proves them possible for as long as it is current."""
        self.check_writable()
        demands, settled = demands_of(action, detail, self), self._settled
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                proven = seen and settled is not None and settled.revision == self._revision
                conflict = None if proven else self._rules.conflict(demands)
                if conflict:
                    action, detail = "dispute", self._dispute(conflict, action, detail)
                number = log.append(self.store, self.operator, action, detail, confidence)
            self.refresh()
        if conflict:
            raise Contradiction(conflict, self._history[number])
        return self._history[number]

    def _dispute(self, conflict: Conflict, action: str, detail: Detail) -> Detail:
        """Contradicting oneself is a slip, and is only refused. Contradicting a colleague is evidence."""
        if conflict.entry is None or conflict.entry.operator == self.operator:
            raise Contradiction(conflict)
        wanted = log.WORDING[action].format_map(detail)
        return detail | {"target": conflict.entry.number, "wanted": wanted}

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError(f"{self.path}: the case is open read-only")
