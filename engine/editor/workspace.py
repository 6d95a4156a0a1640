"""A layout while it is being edited, and the few steps of which every edit is made."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from engine.assembly.placement import Shapes
from engine.editor.change import Change, Excerpt, Tables, differing
from engine.editor.index import Indexed
from engine.editor.rules import Rules
from engine.model import UNPLACED, ContactScorer, Join, Layout, Pose, Side, join_at
from engine.model.poses import between, compose, mirrored
from engine.model.tables import (
    NO_JOINS,
    by_label,
    clusters_of,
    keys_of,
    on_the_back,
    once_per_pair,
    stacked,
    swapped,
)

AROUND = 2.5  # times a piece's size: as far as the neighbours of its neighbours

Fragments = np.ndarray | list[int]


class BatchScorer(ContactScorer, Protocol):
    """A batch's contact scorer, with its candidates. It counts both faces of two-sided paper."""

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        """`JOINS`: the candidates of these fragments, each seen from its fragment."""


class EditedRows:
    """A `JOINS` table being edited. Only the rows that an edit touches are copied out."""

    def __init__(self, stored: Indexed, count: int) -> None:
        self._index, self._stored, self._count = stored, stored.rows, count
        self._copied = np.zeros(len(stored.rows), bool)
        self._rows = NO_JOINS

    def _marks(self, fragments: Fragments) -> np.ndarray:
        marked = np.zeros(self._count, bool)
        marked[fragments] = True
        return marked

    def _stored_at(self, marked: np.ndarray) -> np.ndarray:
        rows = self._index.at(np.flatnonzero(marked))
        return rows[~self._copied[rows]]

    def at(self, fragments: Fragments) -> np.ndarray:
        """The rows with an end at one of these fragments."""
        marked = self._marks(fragments)
        own = self._rows[marked[self._rows["a"]] | marked[self._rows["b"]]]
        return stacked(own, self._stored.take(self._stored_at(marked)))

    def seen_from(self, fragments: Fragments) -> np.ndarray:
        """The same, each seen from such an end; so a row between two of them comes twice."""
        rows, marked = self.at(fragments), self._marks(fragments)
        if not len(rows):
            return rows
        return stacked(rows[marked[rows["a"]]], swapped(rows[marked[rows["b"]]]))

    def remove(self, rows: np.ndarray) -> None:
        """Remove whatever row each of these pairs has."""
        if not len(rows):
            return
        fresh = self._stored_at(self._marks(rows["a"]))
        self._copied[fresh] = True
        own = stacked(self._rows, self._stored.take(fresh))
        self._rows = own[~np.isin(keys_of(own), keys_of(rows))]

    def put(self, rows: np.ndarray) -> None:
        self.remove(rows)
        self._rows = stacked(self._rows, once_per_pair(rows))

    def become(self, table: np.ndarray) -> None:
        """Have just the rows of this table. Those that are here already are left where they are stored."""
        now, table = once_per_pair(self.at(np.arange(self._count))), once_per_pair(table)
        keys, others = keys_of(now), keys_of(table)
        _, i, j = np.intersect1d(keys, others, assume_unique=True, return_indices=True)
        same = now.take(i) == table.take(j)
        self.remove(np.delete(now, i[same]))
        self.put(np.delete(table, j[same]))

    def difference(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are gone, and those that are new."""
        old, new = self._stored.take(np.flatnonzero(self._copied)), once_per_pair(self._rows)
        return differing(old, new), differing(new, old)


class Workspace:
    """Every step is also taken, mirrored, on the back of two-sided paper."""

    def __init__(
        self,
        layout: Layout,
        shapes: Shapes,
        rules: Rules,
        scorer_of: Callable[[int], BatchScorer],
        next_page: int,
        batch_of: np.ndarray,
        tables: Tables | None = None,
    ) -> None:
        """`layout` is canonical. `next_page` is an id that no page has ever had.

        Giving its `tables` saves indexing them again.
        """
        self.start, self.shapes, self.rules, self.scorer_of = layout, shapes, rules, scorer_of
        self.pages, self.poses = (np.broadcast_to(own, own.shape) for own in (layout.pages, layout.poses))
        """Only `move` writes to them. Until then they are views, since most edits move nothing."""
        self.joins, self.links = (EditedRows(table, len(self.pages)) for table in tables or Tables.of(layout))
        self.backs, self.batch_of = shapes.pile.backs, batch_of
        self.lifted = np.zeros(len(self.pages), bool)
        """The fragments that this edit has taken off their page."""
        self.opened = np.zeros(len(self.pages), bool)
        """Those that have lost a neighbour."""
        self.legibility: Callable[[np.ndarray], np.ndarray] = lambda joins: np.ones(len(joins))
        """For `JOINS`: the chance that there is anything at each seam to judge it by."""
        self.accepting = NO_JOINS
        """What this edit accepts, which the rules do not have yet."""
        self._next_page = next_page
        self._candidates: dict[bytes, np.ndarray] = {}
        self._untidy: set[int] = set()

    def move(self, fragments: Fragments | int, *, pages: Any = None, poses: Any = None) -> None:
        """Give fragments other pages, or poses, or both. Nothing else changes, on either face."""
        if not self.pages.flags.writeable:
            self.pages, self.poses = self.pages.copy(), self.poses.copy()
        if pages is not None:
            self.pages[fragments] = pages
        if poses is not None:
            self.poses[fragments] = poses

    def pose(self, fragment: int) -> Pose:
        return Pose(*self.poses[fragment].tolist())

    def cluster(self, fragment: int) -> np.ndarray:
        """The fragment's page, or itself if it has none."""
        page = self.pages[fragment]
        return np.array([fragment]) if page == UNPLACED else np.flatnonzero(self.pages == page)

    def around(self, fragment: int) -> tuple[np.ndarray, np.ndarray]:
        """The fragment and those near it on its page, with their poses in its frame."""
        others = self.cluster(fragment)
        poses = between(self.poses[fragment], self.poses[others])
        close = (np.abs(poses[:, :2]) < AROUND * self.shapes.pile.sizes[fragment]).all(1)
        return others[close], poses[close]

    def cluster_sizes(self, fragments: np.ndarray) -> np.ndarray:
        distinct, which = np.unique(fragments, return_inverse=True)
        return np.array([len(self.cluster(fragment)) for fragment in distinct.tolist()], int)[which]

    def together(self, a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        return (self.pages[a] == self.pages[b]) & (self.pages[a] != UNPLACED)

    def candidates_at(self, fragments: np.ndarray) -> np.ndarray:
        """`JOINS` seen from these fragments, less those with a piece that has left their batch."""
        if (key := fragments.astype(int).tobytes()) not in self._candidates:
            self._candidates[key] = self._look_up(fragments)
        return stacked(self._candidates[key])

    def _look_up(self, fragments: np.ndarray) -> np.ndarray:
        batches = self.batch_of[fragments]
        own = (fragments[batches == batch] for batch in np.unique(batches))
        rows = stacked(NO_JOINS, *(self.scorer_of(int(some[0])).candidates_at(some) for some in own))
        return rows[self.batch_of[rows["a"]] == self.batch_of[rows["b"]]]

    def joins_across(self, fragments: np.ndarray) -> np.ndarray:
        """The joins between these fragments and the rest."""
        rows = self.joins.at(fragments)
        return rows[np.isin(rows["a"], fragments) != np.isin(rows["b"], fragments)]

    def accepted(self, rows: np.ndarray) -> np.ndarray:
        """bool, (m,): which of these joins a decision holds, this edit's included."""
        return (self.rules.acceptances(rows) > 0) | np.isin(keys_of(rows), keys_of(self.accepting))

    def made(self, join: Join) -> bool:
        """Whether this join is on the page."""
        rows = self.joins.seen_from([join.a])
        rows = rows[rows["b"] == join.b]
        if Side.GAP in (join.side, *rows["side"].tolist()):
            return bool(len(rows)) and join_at(rows, 0).same_as(join, self.shapes.pile)
        a, b, pose = rows["a"], rows["b"], np.array([join.pose])
        lying = between(self.poses[a], self.poses[b])
        return bool(
            (self.shapes.agree(a, b, rows["pose"], pose) | self.shapes.agree(a, b, lying, pose)).any()
        )

    def brought(self, join: Join, movers: np.ndarray) -> np.ndarray:
        """(k, 3): where fragments of b's cluster would lie on a's page, if the join were made."""
        return compose(
            np.array(self.pose(join.a) @ join.pose), between(self.poses[join.b], self.poses[movers])
        )

    def new_page(self) -> int:
        self._next_page += 1
        return self._next_page - 1

    def both_faces(self, rows: np.ndarray) -> np.ndarray:
        return stacked(rows, on_the_back(rows, self.backs)) if (self.backs[rows["a"]] >= 0).any() else rows

    def _faces(self, fragments: np.ndarray) -> Iterable[np.ndarray]:
        backs = self.backs[fragments]
        return (face for face in (fragments, backs[backs >= 0]) if len(face))

    def unjoin(self, rows: np.ndarray) -> None:
        """Remove joins. `tidy` then parts what they alone held together."""
        rows = self.both_faces(rows)
        self.joins.remove(rows)
        ends = np.r_[rows["a"], rows["b"]]
        self.opened[ends] = True
        self._untidy.update(self.pages[ends].tolist())

    def detach(self, fragments: np.ndarray, *, lifted: bool = True) -> None:
        """Take fragments off their page, keeping the joins among them."""
        if not len(fragments):
            return
        self.unjoin(self.joins_across(fragments))
        for face in self._faces(fragments):
            self.move(face, pages=(page := self.new_page()))
            self.lifted[face] |= lifted
            self._untidy.add(page)

    def attach(self, join: Join, movers: np.ndarray, contacts: np.ndarray) -> None:
        """Bring b's whole cluster over to a, where it makes the joins `contacts`."""
        relative = compose(np.array(join.pose), between(self.poses[join.b], self.poses[movers]))
        self._place(join.a, movers, relative)
        if (back := int(self.backs[join.a])) >= 0:
            two_sided = self.backs[movers] >= 0
            self._place(back, self.backs[movers[two_sided]], mirrored(relative[two_sided]))
        contacts = self.both_faces(contacts)
        self.joins.put(contacts)
        self.links.remove(contacts)

    def _place(self, anchor: int, movers: np.ndarray, relative: np.ndarray) -> None:
        if self.pages[anchor] == UNPLACED:
            self.move(anchor, pages=self.new_page())
        if self._untidy.intersection(self.pages[movers].tolist()):
            self._untidy.add(int(self.pages[anchor]))
        self.move(movers, pages=self.pages[anchor], poses=compose(self.poses[anchor], relative))

    def tidy(self, pages: Iterable[int] = ()) -> None:
        """Make each page one connected cluster of two or more. Its largest part keeps the id."""
        untidy, self._untidy = sorted(self._untidy.union(pages) - {UNPLACED}), set()
        members = np.flatnonzero(np.isin(self.pages, untidy)) if untidy else np.zeros(0, int)
        if not len(members):
            return
        rows = self.joins.at(members)
        labels = clusters_of(len(members), *(np.searchsorted(members, rows[end]) for end in "ab"))
        kept = set()
        for positions in sorted(by_label(labels).values(), key=len, reverse=True):
            part = members[positions]
            offcut = self.pages[part[0]] in kept
            kept.add(self.pages[part[0]])
            self.lifted[part] |= offcut
            if len(part) == 1:
                self.move(part, pages=UNPLACED, poses=0)
            elif offcut:
                self.move(part, pages=self.new_page())

    def change(self) -> Change:
        """What the edit has done so far."""
        start, moved = self.start, np.zeros(0, int)
        if self.pages.flags.writeable:
            shifted = np.flatnonzero(self.poses != start.poses) // 3
            moved = np.union1d(np.flatnonzero(self.pages != start.pages), shifted)
        (old_joins, new_joins), (old_links, new_links) = self.joins.difference(), self.links.difference()
        return Change(
            moved,
            Excerpt(start.pages[moved], start.poses[moved], old_joins, old_links),
            Excerpt(self.pages[moved], self.poses[moved], new_joins, new_links),
        )
