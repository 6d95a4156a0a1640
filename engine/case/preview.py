"""What accepting a join would do, so that the operator can be warned before strong joins are broken."""

from functools import cached_property

import numpy as np

from engine.case.ledger import numbered
from engine.editor.change import Change, played
from engine.model import UNPLACED, Join, Layout
from engine.model.poses import between
from engine.model.tables import keys_of

STRONG = 0.9  # the confidence from which lifting a piece off a join deserves a warning


class Preview:
    """All but the layout are arrays of fragments."""

    def __init__(self, before: Layout, change: Change, join: Join, *, alone: bool) -> None:
        """With `alone`, the pieces that b leaves behind on another page have not been lifted."""
        self._before, self._change, self.moved = before, change, change.fragments
        hosts = set(before.pages[[join.a] if alone else [join.a, join.b]].tolist()) - {UNPLACED}
        on_them = np.concatenate([self.moved[:0], *map(before.members, hosts)])
        broken = change.before.joins[~np.isin(keys_of(change.before.joins), keys_of(change.after.joins))]
        strong = broken[broken["confidence"] >= STRONG]
        ends = np.r_[strong["a"], strong["b"]]

        # From here on, only these fragments are looked at, by their places in this list.
        concerned = np.unique(np.r_[join[:2], on_them, ends, self.moved])
        pages, poses = before.pages[concerned], before.poses[concerned]
        new_pages, new_poses, moved = pages.copy(), poses.copy(), np.searchsorted(concerned, self.moved)
        new_pages[moved], new_poses[moved] = change.after.pages, change.after.poses
        a, b = np.searchsorted(concerned, join[:2])

        def kept_by(end: int) -> np.ndarray:
            """Which lie just as they did in relation to this one."""
            drift = between(poses[end], poses) - between(new_poses[end], new_poses)
            return (pages == pages[end]) & (np.abs(drift[:, :2]).max(1) < 1)

        # One that is lifted and at once finds another place on the page has still lost its own.
        lifted = np.isin(concerned, on_them) & ((new_pages != new_pages[a]) | ~(kept_by(a) | kept_by(b)))
        firm = np.isin(concerned, ends)
        firm |= np.isin(new_pages, new_pages[firm]) & (new_pages != UNPLACED)
        self.lifted = concerned[lifted]
        """Those that lose their place beside the join's pieces."""
        self.firmly_held = concerned[lifted & firm]
        """Those of the lifted that come off, or hang on a piece that comes off, a strong join."""

    @cached_property
    def layout(self) -> Layout:
        return numbered(played(self._before, [self._change]))[0]
