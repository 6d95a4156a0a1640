"""Carrying a long edit, worked out on an earlier layout, over to the layout as colleagues have left it."""

import numpy as np

from engine.editor.change import Change
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, Layout
from engine.model.tables import clusters_of

Pairs = tuple[np.ndarray, np.ndarray]


def carry_over(work: Workspace, earlier: Layout, change: Change) -> np.ndarray:
    """Make the change on every page that is still as it was `earlier`. The change may lift no piece.

    Returns the fragments that it would have moved, and that stay because their page is different now.
    """
    joins = change.after.joins
    groups = bound_together(work.backs, earlier.pages, work.pages, pairs=(joins["a"], joins["b"]))
    different = (work.pages != earlier.pages) | (work.poses != earlier.poses).any(1)
    different[joins["a"][work.rules.forbidden(joins)]] = True
    kept = ~np.isin(groups, groups[different])

    moving = kept[change.fragments]
    pages, poses = change.after.pages[moving], change.after.poses[moving]
    for page in np.setdiff1d(pages, np.append(earlier.pages, UNPLACED)).tolist():
        pages[change.after.pages[moving] == page] = work.new_page()  # a colleague may have used that id
    work.move(change.fragments[moving], pages=pages, poses=poses)
    links = change.after.links[~work.rules.forbidden(change.after.links)]
    for rows, gone, new in (work.joins, change.before.joins, joins), (work.links, change.before.links, links):
        gone, new = (table[kept[table["a"]] & kept[table["b"]]] for table in (gone, new))
        rows.remove(gone)
        rows.put(new)
    return change.fragments[~moving]


def bound_together(backs: np.ndarray, *paginations: np.ndarray, pairs: Pairs | None = None) -> np.ndarray:
    """(n,): a label shared by the faces of one piece, by any `pairs`, and by all that ever share a page."""
    fronts = np.flatnonzero(backs >= 0)
    bonds = [(fronts, backs[fronts]), *map(_page_mates, paginations), *([pairs] if pairs else [])]
    return clusters_of(len(backs), *map(np.concatenate, zip(*bonds, strict=True)))


def _page_mates(pages: np.ndarray) -> Pairs:
    """Each placed fragment, and the first on its page."""
    placed = np.flatnonzero(pages != UNPLACED)
    _, first, page = np.unique(pages[placed], return_index=True, return_inverse=True)
    return placed, placed[first[page]]
