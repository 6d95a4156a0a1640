"""The one probability of a join, whichever screen shows it; and how a decision changes those of others."""

import numpy as np

from engine.editor.graph import spread_confidence
from engine.editor.trials import SUREST_GUESS, cost_of_lifting, held_by_others, rivals_on_the_page, weighed
from engine.editor.workspace import Workspace
from engine.model import Side, join_at
from engine.model.poses import between
from engine.model.tables import keys_of, matches, once_per_pair, stacked, swapped

WORTH_ASKING = 0.01
LONG_SHOT = 0.25  # the most for a placement that none of the stored candidates supports
WORTH_SPREADING = 0.05  # a smaller gain in a join's confidence is not carried along its cut


def chances(work: Workspace, joins: np.ndarray) -> np.ndarray:
    """(k,): the probability of each of these `JOINS`, which does not depend on what else is asked.

    The layout's own figure stands. Any other join is judged by its contacts, and never by a lack of rivals;
    and it is no likelier than that the joins which hold its edges are false.
    """
    found = listed_chances(work, joins)
    unlisted, batches = np.isnan(found), work.batch_of[joins["a"]]
    found[unlisted] = 0
    unlisted &= (joins["side"] != Side.GAP) & (work.batch_of[joins["b"]] == batches)
    rows = np.flatnonzero(unlisted & ~work.rules.forbidden(joins))
    room = 1 - held_by_others(work, joins[rows]).clip(0).max(0)
    rows, room = rows[room >= WORTH_ASKING], room[room >= WORTH_ASKING]  # the rest are not worth a trial
    found[rows] = room
    for batch in np.unique(batches[rows]).tolist():
        own = rows[batches[rows] == batch]
        found[own] = np.minimum(found[own], _estimated(work, joins[own]))
    return found


def listed_chances(work: Workspace, joins: np.ndarray) -> np.ndarray:
    """(k,): the layout's figure for each, as one of its joins or links; NaN if it has none."""
    found, made = np.full(len(joins), np.nan), work.joins.seen_from(joins["a"])
    lying = made.copy()
    lying["pose"] = between(work.poses[made["a"]], work.poses[made["b"]])
    for table in work.links.seen_from(joins["a"]), lying, made:
        i, j = same_joins(work, joins, table)
        found[i] = table["confidence"][j]
    return found


def same_joins(work: Workspace, these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows (i, j) of two `JOINS` that are one join, seen from the same fragment."""
    order = np.argsort(keys_of(those), kind="stable")
    i, j = matches(keys_of(these), keys_of(those)[order])
    one, other = these[i], those[order[j]]
    same = (one["a"] == other["a"]) & ((one["side"] == Side.GAP) == (other["side"] == Side.GAP))
    same &= work.shapes.agree(one["a"], one["b"], one["pose"], other["pose"])
    return i[same], order[j[same]]


def ceilings(work: Workspace, contacts: np.ndarray, closed_by: np.ndarray, count: int) -> np.ndarray:
    """(count,): the most that each placement can be believed, given the `contacts` that it closes.

    A candidate's chance was worked out against the whole pile, so rejecting its rivals does not raise it.
    One on bare paper lends no support, since any two margins match.
    """
    candidates, support = work.candidates_at(np.unique(contacts["a"])), np.zeros(len(contacts))
    i, j = same_joins(work, contacts, candidates)
    np.maximum.at(support, i, candidates["confidence"][j])
    support *= work.legibility(contacts)
    unsupported = np.exp(np.bincount(closed_by, np.log1p(-np.minimum(support, SUREST_GUESS)), count))
    return np.clip(1 - unsupported, LONG_SHOT, SUREST_GUESS)


def _estimated(work: Workspace, joins: np.ndarray) -> np.ndarray:
    """The piece from the smaller cluster is tried alone and with those round it, at its candidate's pose."""
    own, other = (work.cluster_sizes(joins[end]) for end in "ab")
    joins = swapped(joins, (own < other) | ((own == other) & (joins["a"] > joins["b"])))
    candidates = work.candidates_at(np.unique(joins["a"]))
    i, j = same_joins(work, joins, candidates)
    joins["pose"][i[::-1]] = candidates["pose"][j[::-1]]
    whole = np.flatnonzero(~work.together(joins["a"], joins["b"]) & (np.minimum(own, other) > 1))
    movers = [*joins["b"][:, None].astype(int), *(work.around(b)[0] for b in joins["b"][whole].tolist())]
    rows = np.r_[np.arange(len(joins)), whole]
    trials = weighed(work, joins[rows], movers)[0]
    log_odds, closed = trials.log_odds, trials.contacts
    log_odds[: len(joins)] -= cost_of_lifting(work, joins["b"])
    fit = np.minimum(np.exp(-np.logaddexp(0, -log_odds)), ceilings(work, closed, trials.closed_by, len(rows)))
    found = fit[: len(joins)]
    found[whole] = np.maximum(found[whole], fit[len(joins) :])
    # A link that makes the same placement by another of its seams speaks for this one too.
    links = work.links.seen_from(closed["a"])
    i, j = same_joins(work, closed, links)
    found[rows[trials.closed_by[i]]] = 0
    np.maximum.at(found, rows[trials.closed_by[i]], links["confidence"][j])
    return found


def crowd_out(work: Workspace, fragments: np.ndarray) -> None:
    """The joins at these fragments have become surer, so the links for the same edges become less likely."""
    links = work.links.seen_from(fragments)
    room = 1 - held_by_others(work, links)[0].clip(0)
    crowded = links["confidence"] > room
    lower(work, links[crowded], room[crowded])


def lower(work: Workspace, links: np.ndarray, to: np.ndarray) -> None:
    """Make these links less likely. The joins that they would have broken gain in proportion."""
    if not len(links):
        return
    lowered = links.copy()
    lowered["confidence"] = to
    lowered = lowered[np.argsort(to, kind="stable")]
    lowered = lowered[np.unique(keys_of(lowered), return_index=True)[1]]
    work.links.remove(work.both_faces(links))
    work.links.put(work.both_faces(lowered[lowered["confidence"] >= WORTH_ASKING]))

    made, i, j = rivals_on_the_page(work, stacked(links, swapped(links)))
    before = made["confidence"][j]
    gain = np.tile((1 - to) / np.maximum(1 - links["confidence"], 1 - SUREST_GUESS), 2)[i]
    raised = made[j]
    raised["confidence"] = np.minimum(before * gain, SUREST_GUESS)
    worth = (raised["confidence"] > before + WORTH_SPREADING) & ~work.accepted(raised)
    raised = once_per_pair(raised[worth])
    work.joins.put(work.both_faces(raised))
    for row in range(len(raised)):
        spread_confidence(work, join_at(raised, row), float(raised["confidence"][row]))
