"""Keeping an assembler's new pages only where they are better than those that they would replace."""

import numpy as np

from engine.editor.carrying import bound_together
from engine.editor.chances import same_joins
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, Layout, Side
from engine.model.join import SUREST
from engine.model.tables import stacked, swapped

CLEARLY = 0.01  # nats by which new pages must be better, so that rounding moves nothing


def better_of(work: Workspace, new: Layout) -> Layout:
    """The `new` layout, but with the workspace's pages wherever those score as well under today's scorers.

    Pages that have a piece in common, before or after, are judged together. Both layouts must be lawful.
    """
    old = work.start
    groups = bound_together(work.backs, old.pages, new.pages)
    lost, gained = _only_in(work, old.joins, new.joins), _only_in(work, new.joins, old.joins)
    changed = np.unique(groups[np.r_[lost["a"], gained["a"]]])
    members = np.flatnonzero(np.isin(groups, changed))
    lead = _worth(work, new, gained, members) - _worth(work, old, lost, members)
    kept = np.isin(groups, changed[np.bincount(groups, lead)[changed] < CLEARLY])
    joins, links = (
        stacked(before[kept[before["a"]] | kept[before["b"]]], after[~kept[after["a"]] & ~kept[after["b"]]])
        for before, after in ((old.joins, new.joins), (old.links, new.links))
    )
    return Layout(
        np.where(kept, old.pages, new.pages), np.where(kept[:, None], old.poses, new.poses), joins, links
    )


def _only_in(work: Workspace, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return np.delete(these, same_joins(work, these, stacked(those, swapped(those)))[0])


def _worth(work: Workspace, layout: Layout, joins: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(n,): the log odds of these joins, and the prior of each written piece but the first of its page."""
    worth, log_odds = np.zeros(len(layout.pages)), np.zeros(len(joins))
    placed = members[(layout.pages[members] != UNPLACED) & ~work.shapes.pile.blank[members]]
    placed = np.delete(placed, np.unique(layout.pages[placed], return_index=True)[1])
    # The scorer gives each face of two-sided paper the evidence of both, and so each face has the prior.
    for batch in np.unique(work.batch_of[members]).tolist():
        scorer = work.scorer_of(int(members[work.batch_of[members] == batch][0]))
        worth[placed[work.batch_of[placed] == batch]] = scorer.prior
        rows = np.flatnonzero(work.batch_of[joins["a"]] == batch)
        own, gaps = joins[rows], rows[joins["side"][rows] == Side.GAP]
        log_odds[rows] = scorer.contacts(own["a"], own["b"], own["pose"].astype(float))["log_odds"]
        belief = joins["confidence"][gaps].astype(float).clip(1 - SUREST, SUREST)
        log_odds[gaps] = np.log(belief / (1 - belief)) - scorer.prior
    return worth + np.bincount(joins["a"], log_odds, len(worth))
