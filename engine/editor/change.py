"""The difference between two layouts: what a log entry stores, and what opening a case plays back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.editor.index import RAW, Indexed
from engine.model import JOINS, UNPLACED, Layout
from engine.model.tables import once_per_pair, stacked


class Excerpt(NamedTuple):
    """The part of a layout that a change touches, on one side of it."""

    pages: np.ndarray
    poses: np.ndarray
    joins: np.ndarray
    links: np.ndarray


@dataclass(frozen=True, eq=False)
class Change:
    fragments: np.ndarray
    """Those whose page or pose differs."""
    before: Excerpt
    after: Excerpt

    def __bool__(self) -> bool:
        return any(len(part) for part in (*self.before, *self.after))

    @property
    def involved(self) -> np.ndarray:
        """The fragments that move, and those at the ends of the joins and links that change."""
        rows = stacked(*self.before[2:], *self.after[2:])
        return np.r_[self.fragments, rows["a"], rows["b"]]

    def text(self) -> str:
        """As JSON, whose numbers read back exactly."""
        states = {"before": _document(self.before), "after": _document(self.after)}
        return json.dumps({"fragments": self.fragments.tolist(), **states}, allow_nan=False)

    @classmethod
    def read(cls, text: str) -> "Change":
        document = json.loads(text)
        return cls(
            np.array(document["fragments"], int), _state(document["before"]), _state(document["after"])
        )


def _document(state: Excerpt) -> dict[str, Any]:
    joins, links = ({name: table[name].tolist() for name in JOINS.names or ()} for table in state[2:])
    return {"pages": state.pages.tolist(), "poses": state.poses.tolist(), "joins": joins, "links": links}


def _state(document: dict[str, Any]) -> Excerpt:
    pages, poses = np.array(document["pages"], np.int32), np.array(document["poses"], float).reshape(-1, 3)
    return Excerpt(pages, poses, _table(document["joins"]), _table(document["links"]))


def _table(columns: dict[str, list[Any]]) -> np.ndarray:
    table = np.zeros(len(columns["a"]), JOINS)
    for name, values in columns.items() if len(table) else ():
        table[name] = values
    return table


def canonical(layout: Layout, count: int | None = None) -> Layout:
    """The form that is stored: each pair once and in order, and unplaced pieces at rest.

    `count` makes room for fragments that came later.
    """
    room = (count or len(layout.pages)) - len(layout.pages)
    pages = np.pad(layout.pages.astype(np.int32), (0, room), constant_values=UNPLACED)
    poses = np.where(pages[:, None] == UNPLACED, 0.0, np.pad(layout.poses, ((0, room), (0, 0))))
    return Layout(pages, poses, once_per_pair(layout.joins), once_per_pair(layout.links))


def differing(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The rows of one `JOINS` table that the other does not have, bit for bit."""
    known = set(np.ascontiguousarray(those).view(RAW).tolist())
    return these[np.array([row not in known for row in np.ascontiguousarray(these).view(RAW).tolist()], bool)]


class Tables(NamedTuple):
    """A canonical layout's joins and links."""

    joins: Indexed
    links: Indexed

    @classmethod
    def of(cls, layout: Layout) -> "Tables":
        return cls(Indexed(layout.joins), Indexed(layout.links))


def played(layout: Layout, changes: Sequence[Change]) -> Layout:
    """A canonical layout after these changes. A long log costs one pass over the tables."""
    return played_with(layout, Tables.of(layout), changes)[0]


def played_with(layout: Layout, tables: Tables, changes: Sequence[Change]) -> tuple[Layout, Tables]:
    """The same, keeping the layout's `tables` up to date. Arrays that do not change are shared."""
    pages, poses = layout.pages, layout.poses
    if moves := [change for change in changes if len(change.fragments)]:
        pages, poses = pages.copy(), poses.copy()
    for change in moves:
        pages[change.fragments], poses[change.fragments] = change.after.pages, change.after.poses
    states = [state for change in changes for state in (change.before, change.after)]
    joins = tables.joins.patched([state.joins for state in states])
    links = tables.links.patched([state.links for state in states])
    return Layout(pages, poses, joins.rows, links.rows), Tables(joins, links)
