"""From decisions to a layout: reassemble the zones they touch, and keep the rest as first solved.

The layout depends on the evidence and the decisions in force, and on nothing else. Reassembled zones
are kept in the file only to save doing them again.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from engine.case.contents import Contents, arrays_of
from engine.case.decisions import Decision, combined
from engine.case.log import seal
from engine.case.pages import steadied
from engine.case.store import StorageError
from engine.case.zones import Unions
from engine.kinds import kind_of_paper
from engine.model import UNPLACED, Constraints, Layout
from engine.work import Progress

SPARE_ZONES = 32  # kept beyond those in use, so that a run of undos needs no assembly


class Arranger:
    """Not thread-safe: the case lets one thread arrange at a time."""

    def __init__(self, case: Contents, *, keep: bool) -> None:
        self._case, self._keep = case, keep
        *arrays, self._zones = case.store.arrays("first")
        self._first = Layout(*arrays)
        self._parts: dict[str, Layout] = {}

    def arrange(self, decisions: Sequence[Decision], progress: Progress) -> Layout:
        """The layout under these decisions, which are in the order of the log."""
        if not decisions:
            return self._first
        zones, by_zone = self._share_out(decisions)
        parts, placements = {}, []
        for zone, relevant in sorted(by_zone.items()):
            members = np.flatnonzero(zones == zone)
            name = "zone/" + seal(*(decision.entry.hash for decision in relevant))
            parts[name] = (
                self._parts.get(name) or self._recall(name) or self._assemble(members, relevant, progress)
            )
            placements.append((members, parts[name]))
        if self._keep and parts.keys() - self._parts.keys():
            with suppress(StorageError):  # a full disk costs only time here
                self._remember(parts)
        self._parts = parts
        return steadied(self._patched(zones, placements), self._first)

    def _share_out(self, decisions: Sequence[Decision]) -> tuple[np.ndarray, dict[int, list[Decision]]]:
        """Each fragment's zone once accepted joins have merged some, and each zone's decisions."""
        touched = [set(self._zones[_fragments(demands)].tolist()) for _, demands in decisions]
        merged = Unions(int(self._zones.max()) + 1)
        for decision, zones in zip(decisions, touched, strict=True):
            for zone in zones if decision.demands.accepted else ():
                merged.unite(min(zones), zone)
        by_zone = defaultdict(list)
        for decision, zones in zip(decisions, touched, strict=True):
            # A join rejected between two zones could not have been made in either.
            if len(roots := set(map(merged.find, zones))) == 1:
                by_zone[roots.pop()].append(decision)
        return merged.labels()[self._zones], by_zone

    def _assemble(self, members: np.ndarray, decisions: list[Decision], progress: Progress) -> Layout:
        """A zone's layout, with pages and poses for its members only."""
        case = self._case
        kind = kind_of_paper(case.settings.kind)
        whole = kind.assemble(case.pile, case.evidence, case.settings, combined(decisions), members, progress)
        return Layout(whole.pages[members], whole.poses[members], whole.joins, whole.links)

    def _recall(self, name: str) -> Layout | None:
        store = self._case.store
        with store.reading():
            return Layout(*store.arrays(name)) if store.names(name) else None

    def _remember(self, parts: dict[str, Layout]) -> None:
        store = self._case.store
        if parts.keys() <= set(store.names("zone/")):
            return
        with store.writing() as db:
            kept = store.names("zone/")
            spare = [(name,) for name in kept if name not in parts]
            db.executemany("DELETE FROM blobs WHERE name = ?", spare[:-SPARE_ZONES])
            for name in sorted(parts.keys() - set(kept)):
                store.put_arrays(name, *arrays_of(parts[name]))

    def _patched(self, zones: np.ndarray, placements: list[tuple[np.ndarray, Layout]]) -> Layout:
        """The first layout with some zones replaced. Page numbers may have gaps."""
        first = self._first
        pages, poses, redone = first.pages.copy(), first.poses.copy(), np.zeros(len(zones), bool)
        for members, part in placements:
            pages[members] = np.where(part.pages == UNPLACED, UNPLACED, part.pages + pages.max() + 1)
            poses[members], redone[members] = part.poses, True
        a, b = first.links["a"], first.links["b"]
        joins = [first.joins[~redone[first.joins["a"]]], *(part.joins for _, part in placements)]
        links = [first.links[~redone[a] | (zones[a] != zones[b])], *(part.links for _, part in placements)]
        return Layout(pages, poses, np.concatenate(joins), np.concatenate(links))


def _fragments(demands: Constraints) -> list[int]:
    joined = [fragment for join in (*demands.accepted, *demands.rejected) for fragment in join[:2]]
    return [*joined, *(border.fragment for border in demands.borders), *demands.aside]
