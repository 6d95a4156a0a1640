"""Taking over a layout from an assembler, with the pages' identities kept and every rule made to hold."""

from collections.abc import Collection

import numpy as np

from engine.assembly.placement import Shapes
from engine.editor.change import canonical, played
from engine.editor.gaps import drop_filled
from engine.editor.moves import lift_forbidden
from engine.editor.rules import Rules
from engine.editor.trials import contacts_as_they_lie
from engine.editor.workspace import BatchScorer, Workspace
from engine.model import UNPLACED, Layout, Pile
from engine.model.poses import between, compose, inverse, wrapped
from engine.model.tables import by_label, clusters_of, keys_of, stacked

SAME_PAGE_SHARE = 0.6  # a page with less than this from its forerunner stands as the assembler turned it
UNMOVED = 1e-4  # pixels or radians: rounding, which must not show as a change


def adopt(work: Workspace, layout: Layout, held: np.ndarray, turned: Collection[int] = ()) -> None:
    """Replace the workspace's layout, whose joins `held` keep their pieces just as they lie together.

    A page keeps its way up if it has one of the fragments in `turned`, or is mostly what it was.
    """
    old, layout = work.start, canonical(layout, len(work.pages))
    everyone = np.arange(len(work.pages))
    groups = clusters_of(len(everyone), held["a"], held["b"])
    pages, poses = _with_groups(work, layout, groups)
    _inherit(work, pages, poses, groups, turned)

    a, b = layout.joins["a"], layout.joins["b"]
    intended = between(layout.poses[a], layout.poses[b])
    intact = work.together(a, b) & work.shapes.agree(a, b, between(work.poses[a], work.poses[b]), intended)
    inner = old.joins[groups[old.joins["a"]] == groups[old.joins["b"]]]
    work.joins.become(stacked(inner, layout.joins[intact & (groups[a] != groups[b])]))
    work.links.become(layout.links)

    strays = np.r_[a[~intact], b[~intact], np.flatnonzero((layout.pages == UNPLACED) & (pages != UNPLACED))]
    changed = np.unique(work.pages[(work.pages != old.pages) | (work.poses != old.poses).any(1)])
    for page in changed[changed != UNPLACED].tolist():
        _lift_overlaps(work, page, groups)
    for group in np.unique(groups[strays]).tolist():
        _join_neighbours(work, np.flatnonzero(groups == group))
    work.unjoin(work.joins.at(list(work.rules.aside)))
    work.tidy(np.unique(work.pages).tolist())
    lift_forbidden(work, [*work.rules.rejected, *work.rules.borders])
    drop_filled(work, everyone)
    made = work.joins.at(everyone)
    work.links.remove(layout.links[np.isin(keys_of(layout.links), keys_of(made))])
    work.lifted[:] = work.opened[:] = False


def lawful(layout: Layout, pile: Pile) -> Layout:
    """A first layout in canonical form, with whatever overlaps taken off its page."""
    layout, alone = canonical(layout), np.arange(len(pile))
    rules, next_page = Rules(pile, ()), layout.page_count
    work = Workspace(layout, Shapes(pile), rules, _no_scorer, next_page, np.zeros_like(alone))
    for page in range(layout.page_count):
        _lift_overlaps(work, page, alone)
    work.tidy(range(layout.page_count))
    return played(layout, [work.change()])


def _no_scorer(fragment: int) -> BatchScorer:
    raise AssertionError("lifting pieces needs no scorer")


def _with_groups(work: Workspace, layout: Layout, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new pages and poses, with each held group laid in whole where most of it went."""
    pages, poses, old = layout.pages.copy(), layout.poses.copy(), work.start.poses
    first = np.unique(groups, return_index=True)[1][groups]
    disturbed = (pages == UNPLACED) | (pages != pages[first]) | (poses != old).any(1)
    chosen = np.flatnonzero(np.isin(groups, groups[disturbed]) & (np.bincount(groups)[groups] > 1))
    for positions in by_label(groups[chosen]).values():
        members = chosen[positions]
        placed = members[pages[members] != UNPLACED]
        if len(placed):
            placed = placed[pages[placed] == np.bincount(pages[placed]).argmax()]
            anchor = _most_typical(placed, old, poses)
            pages[members] = pages[anchor]
            poses[members] = compose(poses[anchor], between(old[anchor], old[members]))
        else:
            pages[members], poses[members] = pages.max() + 1, old[members]
    return pages, poses


def _most_typical(fragments: np.ndarray, old: np.ndarray, new: np.ndarray) -> int:
    """The fragment whose motion from its old pose to its new one is nearest to the median."""
    turns = np.exp(1j * (new[fragments, 2] - old[fragments, 2]))
    shifts = new[fragments, :2] @ [1, 1j] - turns * (old[fragments, :2] @ [1, 1j])
    return int(fragments[np.abs(shifts - complex(np.median(shifts.real), np.median(shifts.imag))).argmin()])


def _inherit(
    work: Workspace, pages: np.ndarray, poses: np.ndarray, groups: np.ndarray, turned: Collection[int]
) -> None:
    """Give each new page the id and the frame of the old page with which it shares most."""
    old = work.start
    shared = (pages != UNPLACED) & (old.pages != UNPLACED)
    pairs, counts = np.unique(pages[shared].astype(np.int64) << 32 | old.pages[shared], return_counts=True)
    forerunners, taken = dict[int, int](), set[int]()
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        page, before = divmod(pair, 1 << 32)
        if page not in forerunners and before not in taken:
            forerunners[page] = before
            taken.add(before)
    work.move(np.flatnonzero(pages == UNPLACED), pages=UNPLACED, poses=0)
    for page, members in by_label(pages).items():
        if page == UNPLACED:
            continue
        page_id = forerunners[page] if page in forerunners else work.new_page()
        work.move(members, pages=page_id, poses=poses[members])
        if (poses[members] == old.poses[members]).all():
            continue
        kept = members[old.pages[members] == forerunners.get(page, -2)]
        if len(kept) >= SAME_PAGE_SHARE * len(members) or np.isin(kept, list(turned)).any():
            rigid = kept[groups[kept] == np.bincount(groups[kept]).argmax()]
            anchor = _most_typical(rigid if len(rigid) > 1 else kept, old.poses, poses)
            into_old_frame = compose(old.poses[anchor], inverse(poses[anchor]))
            work.move(members, poses=compose(into_old_frame, poses[members]))
    drift = work.poses - old.poses
    unmoved = np.abs(np.c_[drift[:, :2], wrapped(drift[:, 2])]).max(1) < UNMOVED
    work.move(unmoved, poses=old.poses[unmoved])


def _lift_overlaps(work: Workspace, page: int, groups: np.ndarray) -> None:
    """Of two that overlap, or are one piece's faces, the less firmly joined comes off with its group."""
    members = np.flatnonzero(work.pages == page)
    faces = members[np.isin(work.backs[members], members)]
    pairs = np.r_[work.shapes.overlaps_among(members, work.poses[members]), np.c_[faces, work.backs[faces]]]
    for a, b in pairs.tolist():
        if work.together(a, b) and groups[a] != groups[b]:
            sides = [np.flatnonzero(groups == groups[end]) for end in (a, b)]
            work.detach(min(sides, key=lambda side: work.joins.at(side)["confidence"].sum()))


def _join_neighbours(work: Workspace, group: np.ndarray) -> None:
    """A group that does not lie as the assembler had it has neighbours that the assembler did not list."""
    if work.pages[group[0]] != UNPLACED:
        contacts = contacts_as_they_lie(work, group)
        work.joins.put(contacts[~np.isin(keys_of(contacts), keys_of(work.joins.at(group)))])


def grown_from(old: Layout, layout: Layout, new: np.ndarray, sure: float) -> Layout:
    """An assembler's layout, less what the `new` fragments (bool, (n,)) did not bring about.

    Two old pages stay apart unless new pieces join them with confidence `sure`. The rest become questions.
    """
    from scipy.cluster.hierarchy import DisjointSet

    rows = layout.joins[new[layout.joins["a"]] | new[layout.joins["b"]]]
    labels = clusters_of(len(new), old.joins["a"], old.joins["b"])
    merged, paged = DisjointSet(range(labels.max() + 1)), set(labels[old.pages != UNPLACED].tolist())
    rows = rows[np.argsort(-rows["confidence"], kind="stable")]
    for one, other, confidence in zip(
        labels[rows["a"]].tolist(), labels[rows["b"]].tolist(), rows["confidence"], strict=True
    ):
        ends = {merged[one], merged[other]}
        if confidence >= sure or not ends <= paged:
            merged.merge(one, other)
            paged |= {merged[one]} if ends & paged else set()
    pages = np.array([merged[label] for label in range(labels.max() + 1)], np.int32)[labels]
    pages[(np.bincount(pages)[pages] < 2) | (layout.pages == UNPLACED)] = UNPLACED
    a, b = layout.joins["a"], layout.joins["b"]
    inside = (pages[a] == pages[b]) & (pages[a] != UNPLACED)
    return Layout(pages, layout.poses, layout.joins[inside], stacked(layout.joins[~inside], layout.links))
