"""The rules that every layout obeys, checked on the poses that are drawn and exported."""

import numpy as np

from engine.assembly.placement import Shapes
from engine.model import UNPLACED, join_at
from engine.model.poses import between
from engine.model.tables import clusters_of, keys_of


def overlaps(layout, pile):
    shapes, pages = Shapes(pile), map(layout.members, range(layout.page_count))
    return [pair for page in pages for pair in shapes.overlaps_among(page, layout.poses[page]).tolist()]


def check_rules(case):
    case.refresh()
    layout, demands, pile = case.layout, case.audit.constraints, case.pile
    table, (a, b) = layout.joins, (layout.joins[end] for end in "ab")
    assert np.isfinite(layout.poses).all()
    assert len(np.unique(keys_of(table))) == len(table)
    assert ((layout.pages[a] == layout.pages[b]) & (layout.pages[a] != UNPLACED)).all()
    astray = np.hypot(*(between(layout.poses[a], layout.poses[b]) - table["pose"])[:, :2].T)
    assert (astray < np.minimum(pile.sizes[a].max(1), pile.sizes[b].max(1)) / 2).all()

    decided = [f for join in (*demands.accepted, *demands.rejected) for f in join[:2]]
    decided += [*demands.aside, *(border.fragment for border in demands.borders)]
    rows = np.flatnonzero(np.isin(a, decided) | np.isin(b, decided))
    joins = {frozenset(join[:2]): join for join in (join_at(table, row) for row in rows)}
    for accepted in demands.accepted:
        made = joins.get(frozenset(accepted[:2]))
        assert made and accepted.same_as(made, pile), f"{accepted} is not in the layout"
    assert not [join for join in joins.values() if demands.forbids(join, pile)]

    clusters, placed = clusters_of(len(pile), a, b), layout.pages != UNPLACED
    assert len(np.unique(clusters[placed])) == layout.page_count
    assert (np.bincount(layout.pages[placed]) > 1).all()
    assert not (placed & (pile.backs >= 0) & (layout.pages == layout.pages[pile.backs])).any()
    assert overlaps(layout, pile) == []
    for question in case.questions(5):
        assert case.audit.answer(question.join) is None
        assert not pile.blank[list(question.join[:2])].any()


def same(one, other):
    return all(np.array_equal(mine, vars(other)[name]) for name, mine in vars(one).items())


def unmoved(one, other):
    """The same pages, poses and joins, though their confidences may differ."""
    placed = np.array_equal(one.pages, other.pages) and np.array_equal(one.poses, other.poses)
    return placed and np.array_equal(keys_of(one.joins), keys_of(other.joins))
