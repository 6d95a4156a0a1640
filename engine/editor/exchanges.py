"""Where two pages could exchange parts, as two copies of one form can when they are cut alike."""

from typing import NamedTuple

import numpy as np

from engine.editor.graph import weakest_cut
from engine.editor.trials import compete, rivals_on_the_page
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, Join, Side, join_at, join_table
from engine.model.tables import keys_of, stacked, swapped, touching

PLAUSIBLE = 0.05  # the chance from which a second reading is worth showing
FIRM = 0.99  # a page does not exchange parts along a join as sure as this


class Exchange(NamedTuple):
    """Two readings of two pages. `made` and `other` are seen from one fragment, and want one place on it."""

    made: Join
    other: Join
    counter: np.ndarray
    """`JOINS`, one row: the seam by which the part that `other` ousts would join the second page."""
    leaving: np.ndarray
    coming: np.ndarray
    """The two parts: that of `made.b`, and that of `other.b`."""
    links: np.ndarray
    """`JOINS`: all the links that the exchange would make."""
    pairs: frozenset[int]
    """The keys of those links, and of the joins that it would break."""


def exchange_at(work: Workspace, join: Join) -> Exchange | None:
    """The exchange that would make this link, or break this join, if there is one."""
    if join.side is Side.GAP:
        return None
    if not work.together(join.a, join.b):
        return exchange_by(work, join)
    leading_off = work.links.at(list(join[:2]))
    if not len(leading_off := _plausible(leading_off[~work.together(leading_off["a"], leading_off["b"])])):
        return None
    leading_off = stacked(leading_off, swapped(leading_off))
    for end in join, join.swapped():
        links = leading_off[leading_off["a"] == end.a]
        rows = np.arange(len(links))
        links = links[compete(work, join_table([(end, 0, 0, 0)]), links, (0 * rows, rows))]
        for row in np.argsort(-links["confidence"], kind="stable").tolist():
            found = exchange_by(work, join_at(links, row))
            if found and found.made.b == end.b:
                return found
    return None


def exchange_by(work: Workspace, link: Join) -> Exchange | None:
    """Doubtful joins must hold both of the link's edges, and the two parts that it frees must fit too."""
    pages, back = work.pages[list(link[:2])], int(work.backs[link.b])
    if link.side is Side.GAP or UNPLACED in pages or pages[0] == pages[1]:
        return None
    if back >= 0 and work.together(link.a, back):
        return None
    row = join_table([(link, 0, 0, 0)])
    made, i, j = rivals_on_the_page(work, stacked(row, swapped(row)))
    if set(i.tolist()) != {0, 1} or (made["confidence"][j] >= FIRM).any():
        return None
    ours, theirs = (join_at(made, int(j[i == end][0])) for end in (0, 1))
    links = _plausible(work.links.seen_from(work.cluster(link.a)))
    links = links[work.together(links["b"], link.b)]
    if len(links) < 2:
        return None
    leaving, coming = _part_with(work, ours.b, ours.a), _part_with(work, theirs.a, theirs.b)
    if leaving is None or coming is None:
        return None
    left, came = np.isin(links["a"], leaving), np.isin(links["b"], coming)
    if not len(counters := links[left & ~came]):
        return None
    links = links[left != came]
    pairs = keys_of(stacked(links, work.joins_across(leaving), work.joins_across(coming)))
    counter = counters[[counters["confidence"].argmax()]]
    return Exchange(ours, link, counter, leaving, coming, links, frozenset(pairs.tolist()))


def _plausible(links: np.ndarray) -> np.ndarray:
    return touching(links[links["confidence"] >= PLAUSIBLE])


def _part_with(work: Workspace, fragment: int, without: int) -> np.ndarray | None:
    """The fragment's side of the weakest cut between the two, if no firm join crosses that."""
    side = weakest_cut(work, without, fragment)
    if side is None or (work.joins_across(side)["confidence"] >= FIRM).any():
        return None
    return side if fragment in side else np.setdiff1d(work.cluster(fragment), side)
