"""Taking a change back exactly, where nothing has been built on it since."""

import numpy as np

from engine.editor.change import Change, differing
from engine.editor.trials import contacts_as_they_lie
from engine.editor.workspace import EditedRows, Workspace
from engine.model import UNPLACED, join_at
from engine.model.poses import between
from engine.model.tables import keys_of, stacked


def reverse(work: Workspace, change: Change, concerned: list[int], *, latest: bool) -> bool:
    """Put back what the change moved. If that breaks a rule, say so: the workspace is then spoilt.

    The decisions must hold at the `concerned` fragments too.
    `latest` means that the layout is just as the change left it, so that only decisions can be in the way.
    """
    moved, before, after = change.fragments, change.before, change.after
    if not (
        np.array_equal(work.pages[moved], after.pages) and np.array_equal(work.poses[moved], after.poses)
    ):
        return False
    made = after.joins[~np.isin(keys_of(after.joins), keys_of(before.joins))]
    broken = before.joins[~np.isin(keys_of(before.joins), keys_of(after.joins))]
    work.move(moved, pages=before.pages, poses=before.poses)
    work.joins.remove(made)
    _restore(work.joins, before.joins, after.joins, force=moved)
    _restore(work.links, before.links, after.links, force=moved[:0])
    if not latest:
        work.links.remove(work.joins.at(before.links["a"]))
    disturbed = np.unique(np.r_[moved, made["a"], made["b"], broken["a"], broken["b"]])
    if not _obeys_decisions(work, np.r_[disturbed, concerned].astype(int)):
        return False
    return latest or not len(disturbed) or _is_sound(work, disturbed, moved[before.pages != UNPLACED])


def _restore(rows: EditedRows, before: np.ndarray, after: np.ndarray, *, force: np.ndarray) -> None:
    """Rows that a later decision has removed or rated again stay so, unless their pieces move."""
    present = rows.at(np.r_[before["a"], after["a"]])
    newer = stacked(differing(present, after), differing(after, present))
    newer = keys_of(newer[~np.isin(newer["a"], force) & ~np.isin(newer["b"], force)])
    rows.remove(after[~np.isin(keys_of(after), newer)])
    rows.put(before[~np.isin(keys_of(before), newer)])


def _obeys_decisions(work: Workspace, fragments: np.ndarray) -> bool:
    rows = work.joins.seen_from(fragments)
    made = {join[:2]: join for join in (join_at(rows, row) for row in range(len(rows)))}
    accepted = (join for f in fragments.tolist() for join, _ in work.rules.accepted.get(f, ()))
    return not work.rules.forbidden(rows).any() and all(
        join[:2] in made and join.same_as(made[join[:2]], work.shapes.pile) for join in accepted
    )


def _is_sound(work: Workspace, disturbed: np.ndarray, placed: np.ndarray) -> bool:
    """Whether the joins still describe the pages, and the pieces put back have no new neighbours."""
    rows = work.joins.at(disturbed)
    a, b = rows["a"], rows["b"]
    lying = between(work.poses[a], work.poses[b])
    if not (work.together(a, b) & work.shapes.agree(a, b, lying, rows["pose"])).all():
        return False
    backs = work.backs[placed]
    if work.together(placed[backs >= 0], backs[backs >= 0]).any():
        return False
    for page in np.unique(work.pages[placed]):
        members, movers = np.flatnonzero(work.pages == page), placed[work.pages[placed] == page]
        if np.isin(work.shapes.overlaps_among(members, work.poses[members]), movers).any():
            return False
        if not np.isin(keys_of(contacts_as_they_lie(work, movers)), keys_of(rows)).all():
            return False
    pages = work.pages.copy()
    work.tidy(np.r_[pages[disturbed], work.start.pages[disturbed]].tolist())
    return np.array_equal(pages, work.pages)
