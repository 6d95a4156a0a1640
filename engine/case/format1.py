"""Migration from format 1, which stored a first layout and, as a cache, the parts of it that were
solved again.

The layout that a format-1 release showed is pieced together from those, without any assembler. Nothing is
removed from the file and no entry is added, so every hash stays as it was.
"""

import math
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from engine.assembly.placement import Shapes
from engine.batches import OutlineScorer
from engine.case.blobs import Blobs
from engine.case.decisions import ACCEPTING, demands_of, read_pose
from engine.case.edits import perform
from engine.case.history import History
from engine.case.ledger import Origin
from engine.case.log import Entry, entries_after, now, seal
from engine.case.record import WORDS, Record
from engine.case.store import NEW_SINCE_FORMAT_1, Store
from engine.editor import moves
from engine.editor.change import canonical, played
from engine.editor.rules import Conflict, Rules
from engine.editor.workspace import Workspace
from engine.kinds import KINDS
from engine.model import UNPLACED, Constraints, Layout
from engine.model.poses import compose
from engine.model.tables import clusters_of, keys_of, stacked
from engine.text import counted
from engine.version import VERSION

BINDING = ("accept", "accept-page", "reject", "border", "aside")  # the actions that assembly obeyed
LOOKING_BACK = 100  # entries, within which to find the last state whose layout is in the cache
SAME_PAGE_SHARE = 0.6  # format 1 turned a page like its forerunner if it had this share of pieces from it
LAYOUT = "migration/layout"
MIGRATED_TO = 3  # the next log entry makes it the present format


def working_hash(store: Store) -> str:
    """Format 1's one hash for the pictures, the evidence and the first layout."""
    apart = ("scan/", "zone/", "lot/", "migration/", WORDS)
    return seal(store.fact("scale"), [row for row in Blobs(store).hashes("") if not row[0].startswith(apart)])


def migrate(store: Store) -> None:
    """Upgrade the file in one transaction. Another process may have done so first."""
    store.edition = None
    with store.writing() as db:
        if db.execute("PRAGMA user_version").fetchone()[0] == 1:
            record = Record(store)
            layout, _, turns, notices = recover(record)
            for statement in (*NEW_SINCE_FORMAT_1, f"PRAGMA user_version = {MIGRATED_TO}"):
                db.execute(statement)
            record.blobs.put_arrays(LAYOUT, vars(layout))
            entries, head = store.fact("head")
            about: dict[str, Any] = {"version": VERSION, "time": now(), "entries": entries, "head": head}
            about |= {"layout": seal(record.blobs.hashes(LAYOUT)), "turns": turns, "notices": notices}
            store.put_facts(migration=about, lots=1, edition=store.fact("edition") + 1)
        edition = store.fact("edition")
    store.format, store.edition = MIGRATED_TO, edition


def origin(record: Record) -> Origin:
    """Of a case that began in format 1, whether or not its file could be upgraded."""
    if record.store.format == 1:
        return recover(record)
    about = record.store.fact("migration")
    return Origin(Layout(**record.blobs.arrays(LAYOUT)), about["entries"], about["turns"], about["notices"])


def recover(record: Record) -> Origin:
    """The layout under all the decisions in force. It writes nothing."""
    entries = entries_after(record.store, 0)
    cached, obeyed = _last_cached(record, entries)
    history, rules = _played(entries), Rules(record.pile, record.names)
    scorer = OutlineScorer(record.pile, torn=KINDS[record.settings.kind].torn)
    layout = canonical(cached)
    work = Workspace(
        layout, Shapes(record.pile), rules, lambda _: scorer, int(layout.pages.max()) + 1, record.batches
    )
    if len(lost := np.flatnonzero(~np.isfinite(layout.poses).all(1))):
        layout.poses[lost] = 0  # which the workspace sees too
        work.unjoin(work.joins.at(lost))
        work.tidy()

    remaining, made = [], set(keys_of(layout.joins).tolist())
    for entry in history.standing(*BINDING):
        demands = demands_of(entry.action, entry.detail, record)
        if entry.number in obeyed and all(min(j[:2]) << 32 | max(j[:2]) in made for j in demands.accepted):
            rules.put(entry.number, demands)
        else:
            remaining.append((entry, demands))
    failed = [entry.number for entry, demands in remaining if not _apply(work, record, entry, demands)]
    turns = _adjust(work, record, history)

    notices = []
    if remaining:
        notices.append(
            f"this format-1 case held no layout for {counted(len(remaining), 'decision')}, "
            "so they were applied as edits to the last layout that it held"
        )
    notices += [f"decision {number} cannot be laid out; revert it, and decide again" for number in failed]
    return Origin(played(layout, [work.change()]), len(entries), turns, notices)


def _played(entries: list[Entry]) -> History:
    history = History()
    for entry in entries:
        history.play(entry)
    return history


def _apply(work: Workspace, record: Record, entry: Entry, demands: Constraints) -> bool:
    try:
        if entry.action in ACCEPTING:
            for join in demands.accepted:
                moves.accept(work, join, entry.confidence or 0.0)
                held = work.rules.decisions.get(entry.number, Constraints()).accepted
                work.rules.put(entry.number, Constraints(accepted=(*held, join)))
        else:
            work.rules.put(entry.number, demands)
            perform(work, record, entry.action, entry.detail, entry.confidence)
    except Conflict:
        work.tidy()
        return False
    return True


def _last_cached(record: Record, entries: list[Entry]) -> tuple[Layout, set[int]]:
    """The latest layout that the file holds, and the numbers of the decisions that it obeys."""
    *arrays, zones = record.blobs.npy_files("first")
    first, kept = Layout(*arrays), set(record.blobs.names("zone/"))
    for count in range(len(entries), max(len(entries) - LOOKING_BACK, 0), -1):
        decisions = _played(entries[:count]).standing(*BINDING)
        if not decisions:
            break
        merged, names = _cache_names(record, zones, decisions)
        if kept.issuperset(names.values()):
            parts = {zone: Layout(*record.blobs.npy_files(name)) for zone, name in sorted(names.items())}
            return _as_shown(_patched(first, merged, parts), first), {entry.number for entry in decisions}
    return first, set()


def _cache_names(
    record: Record, zones: np.ndarray, decisions: list[Entry]
) -> tuple[np.ndarray, dict[int, str]]:
    """Each fragment's zone, once accepted joins have merged some; and the blob of each decided zone."""
    touched, links = [], [(0, 0)]
    for entry in decisions:
        demands = demands_of(entry.action, entry.detail, record)
        fragments = [fragment for join in (*demands.accepted, *demands.rejected) for fragment in join[:2]]
        touched.append(zones[[*fragments, *(border.fragment for border in demands.borders), *demands.aside]])
        links += [(touched[-1][0], zone) for zone in touched[-1]] if demands.accepted else []
    labels = clusters_of(zones.max() + 1, *np.array(links).T)
    hashes = defaultdict(list)
    for entry, own in zip(decisions, touched, strict=True):
        if len(merged := set(labels[own].tolist())) == 1:  # a join rejected between zones concerned neither
            hashes[merged.pop()].append(entry.hash)
    return labels[zones], {zone: "zone/" + seal(*own) for zone, own in hashes.items()}


def _patched(first: Layout, zones: np.ndarray, parts: dict[int, Layout]) -> Layout:
    """The first layout with some zones replaced. Page numbers may have gaps."""
    pages, poses, redone = first.pages.copy(), first.poses.copy(), np.isin(zones, list(parts))
    for zone, part in parts.items():
        pages[zones == zone] = np.where(part.pages == UNPLACED, UNPLACED, part.pages + pages.max() + 1)
        poses[zones == zone] = part.poses
    a, b = first.links["a"], first.links["b"]
    joins = stacked(first.joins[~redone[first.joins["a"]]], *(part.joins for part in parts.values()))
    links = stacked(
        first.links[~redone[a] | (zones[a] != zones[b])], *(part.links for part in parts.values())
    )
    return Layout(pages, poses, joins, links)


def _as_shown(layout: Layout, first: Layout) -> Layout:
    """Format 1 numbered and turned each page like the first page that it grew from, with offcuts last."""
    placed = layout.pages != UNPLACED
    pairs, counts = np.unique(np.c_[layout.pages, first.pages][placed], axis=0, return_counts=True)
    parents: dict[int, int] = {}
    heirs: dict[int, int] = {}
    for page, parent in pairs[np.argsort(-counts, kind="stable")].tolist():
        if page not in parents:
            parents[page] = parent
            heirs.setdefault(parent, page)
    order = [heirs[parent] for parent in sorted(heirs) if parent != UNPLACED]
    order += sorted(parents.keys() - set(order), key=lambda page: (-len(layout.members(page)), page))

    pages, poses = layout.pages.copy(), layout.poses.copy()
    quarters = np.round(np.nan_to_num(first.poses[:, 2] - poses[:, 2]) / (math.pi / 2)).astype(int) % 4
    for number, page in enumerate(order):
        members = layout.members(page)
        pages[members] = number
        votes = np.bincount(quarters[members][first.pages[members] == parents[page]])
        if parents[page] != UNPLACED and votes.argmax() and votes.max() >= SAME_PAGE_SHARE * len(members):
            poses[members] = compose(np.array([0, 0, votes.argmax() * math.pi / 2]), poses[members])
    return Layout(pages, poses, layout.joins, layout.links)


def _adjust(work: Workspace, record: Record, history: History) -> dict[str, float]:
    """Format 1 applied turns and then nudges after assembly. A new join ended its pieces' nudges."""
    turns, nudges = {}, []
    for entry in history.standing("nudge", "turn-page", "accept", "accept-page"):
        if entry.action == "nudge":
            nudges.append(entry)
        elif entry.action == "turn-page":
            wanted = {record.index(name): turn for name, turn in entry.detail["turns"].items()}
            anchor = max(wanted, key=lambda fragment: len(work.cluster(fragment)))
            turns[str(entry.number)] = turn = wanted[anchor] - work.pose(anchor).turn
            moves.turn_page(work, anchor, turn)
        elif ended := entry.detail.get("ends_nudges_of"):
            nudges = [nudge for nudge in nudges if nudge.detail["fragment"] not in ended]
    for nudge in nudges:
        fragment, move = record.index(nudge.detail["fragment"]), read_pose(nudge.detail["move"], record)
        with suppress(Conflict):  # a nudge lapsed while it would have broken a rule
            work.joins.put(moves.nudged_joins(work, fragment, move))
            work.move(fragment, poses=work.pose(fragment) @ move)
    return turns
