"""What accepting a join would do, so that the operator can be warned before strong joins are broken."""

from typing import NamedTuple

import numpy as np

from engine.case.ledger import numbered
from engine.editor.change import Change, played
from engine.model import UNPLACED, Join, Layout
from engine.model.poses import between
from engine.model.tables import keys_of

STRONG = 0.9  # the confidence from which lifting a piece off a join deserves a warning


class Preview(NamedTuple):
    """All but the layout are arrays of fragments."""

    layout: Layout
    moved: np.ndarray
    lifted: np.ndarray
    """Those that lose their place beside the join's pieces."""
    firmly_held: np.ndarray
    """Those of the lifted that come off, or hang on a piece that comes off, a strong join."""


def preview_of(before: Layout, change: Change, join: Join, *, alone: bool) -> Preview:
    """With `alone`, the pieces that b leaves behind on another page have not been lifted."""
    after = played(before, [change])
    pages = np.setdiff1d(before.pages[[join.a] if alone else [join.a, join.b]], [UNPLACED])
    lifted = np.isin(before.pages, pages) & (after.pages != after.pages[join.a])
    broken = change.before.joins[~np.isin(keys_of(change.before.joins), keys_of(change.after.joins))]
    strong = broken[broken["confidence"] >= STRONG]
    ends = np.r_[strong["a"], strong["b"]]
    firm = np.isin(after.pages, np.setdiff1d(after.pages[ends], [UNPLACED]))
    firm[ends] = True
    # One that is lifted and at once finds another place on the page has still lost its own.
    stayed = np.isin(before.pages, pages) & (after.pages == after.pages[join.a])
    displaced = stayed & ~_moved_as(before, after, join.a) & ~_moved_as(before, after, join.b)
    lifted |= displaced
    return Preview(
        numbered(after)[0], change.fragments, np.flatnonzero(lifted), np.flatnonzero(lifted & firm)
    )


def _moved_as(before: Layout, after: Layout, fragment: int) -> np.ndarray:
    """bool, (n,): which fragments lie just as they did in relation to this one."""
    own = before.pages == before.pages[fragment]
    drift = between(before.poses[fragment], before.poses[own]) - between(
        after.poses[fragment], after.poses[own]
    )
    own[own] = np.abs(drift[:, :2]).max(1) < 1
    return own
