"""Trying joins without making them: every contact that each would close, and every piece in its way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.editor.workspace import Workspace
from engine.model import JOINS, UNPLACED, Side
from engine.model.poses import between, compose
from engine.model.tables import NO_JOINS, matches, stacked, swapped, touching

SUREST_GUESS = 0.98  # the editor sees only the neighbourhood, so what it joins stays worth a question
RIVAL = 0.3  # of their summed sizes: two neighbours of one piece whose centres are closer want one place
IMPOSSIBLE = 1000.0  # nats against lifting the fragment whose edge it is, or what is accepted to it
MOST_TO_LIFT = 4.0  # nats that a piece's place can count; the operator looks here because something is wrong


class Meetings(NamedTuple):
    """The pairs that some trials bring near each other."""

    trial: np.ndarray
    staying: np.ndarray
    moving: np.ndarray
    poses: np.ndarray
    """(k, 3): of each moving fragment, in the frame of the staying one."""

    def where(self, chosen: np.ndarray) -> "Meetings":
        return Meetings(*(column[chosen] for column in self))


class Trials(NamedTuple):
    log_odds: np.ndarray
    """(t,): of each placement, from its contacts with the pieces that are not in its way."""
    in_the_way: Meetings
    """The pairs that would overlap."""
    contacts: np.ndarray
    """`JOINS`, from the staying fragment, each with the confidence that its own evidence gives it."""
    closed_by: np.ndarray
    """The trial that closes each of them."""


def meetings(work: Workspace, proposals: np.ndarray, movers: Sequence[np.ndarray]) -> Meetings:
    """For each proposal (`JOINS`), its `movers` come with b, and meet the rest of a's cluster."""
    trial = np.repeat(np.arange(len(movers)), [len(moving) for moving in movers])
    moving, a, b = np.concatenate([np.zeros(0, int), *movers]), proposals["a"], proposals["b"]
    landing = compose(work.poses[a], proposals["pose"])
    poses = compose(landing[trial], between(work.poses[b[trial]], work.poses[moving]))
    hosts = np.where(work.pages[a] == UNPLACED, -2 - a, work.pages[a])
    rows, staying = [np.zeros(0, int)], [np.zeros(0, int)]
    for host, first in zip(*np.unique(hosts, return_index=True), strict=True):
        own, members = np.flatnonzero(hosts[trial] == host), work.cluster(a[first])
        i, j = work.shapes.near(moving[own], poses[own], members, work.poses[members])
        rows.append(own[i])
        staying.append(members[j])
    row, stay = np.concatenate(rows), np.concatenate(staying)
    met = Meetings(trial[row], stay, moving[row], between(work.poses[stay], poses[row]))
    if work.together(a, b).any():  # a piece that moves within its page does not meet its former self
        met = met.where(~np.isin(met.trial * len(work.pages) + met.staying, trial * len(work.pages) + moving))
    return met


def tried(work: Workspace, proposals: np.ndarray, met: Meetings, overlap: np.ndarray | None = None) -> Trials:
    """Score the meetings. `overlap` marks those known to overlap, and the scorer may find more."""
    overlap = np.zeros(len(met.trial), bool) if overlap is None else overlap
    scorer, count = work.scorer_of(int(proposals["a"][0])), len(work.pages)
    clear = met.where(~np.isin(met.trial * count + met.staying, (met.trial * count + met.staying)[overlap]))
    found = scorer.contacts(clear.staying, clear.moving, clear.poses)
    proposed = (clear.staying == proposals["a"][clear.trial]) & (clear.moving == proposals["b"][clear.trial])
    rows = np.zeros(len(found), JOINS)
    rows["a"], rows["b"], rows["pose"] = clear.staying, clear.moving, clear.poses
    rows["side"] = np.where(proposed, proposals["side"][clear.trial], found["side"])
    rows = rated(rows, found["log_odds"], scorer.prior)
    closed, clash = (found["length"] > 0) | proposed, found["overlap"] & ~proposed
    in_the_way = Meetings(*map(np.concatenate, zip(met.where(overlap), clear.where(clash), strict=True)))
    evidence = np.bincount(clear.trial, np.where(clash, 0, found["log_odds"]), len(proposals))
    return Trials(scorer.prior + evidence, in_the_way, rows[closed], clear.trial[closed])


def contacts_as_they_lie(work: Workspace, group: np.ndarray) -> np.ndarray:
    """`JOINS`: the contacts between some fragments of one page and the rest of it."""
    in_place = np.zeros(1, JOINS)
    in_place["a"] = in_place["b"] = group[0]
    met = meetings(work, in_place, [group])
    return tried(work, in_place, met).contacts if len(met.trial) else NO_JOINS


def rated(contacts: np.ndarray, log_odds: np.ndarray, prior: float) -> np.ndarray:
    """The `JOINS`, each with the confidence that its own evidence gives it."""
    contacts = contacts.copy()
    contacts["score"], contacts["stake"] = log_odds, 1
    contacts["confidence"] = np.minimum(np.exp(-np.logaddexp(0, -log_odds - prior)), SUREST_GUESS)
    return contacts


def compete(
    work: Workspace, these: np.ndarray, those: np.ndarray, pairs: tuple[np.ndarray, ...]
) -> np.ndarray:
    """For `pairs` of rows of two `JOINS` from one fragment: whether their other pieces want one place."""
    (i, j), boxes = pairs, [work.shapes.half_boxes(rows["b"], rows["pose"]) for rows in (these, those)]
    apart = np.abs(these["pose"][i, :2] - those["pose"][j, :2])
    rivals = (apart < 2 * RIVAL * (boxes[0][i] + boxes[1][j])).all(1)
    # Torn pieces can lie aslant within each other's boxes, so their outlines decide.
    torn = np.flatnonzero(rivals & (these["side"][i] == Side.TEAR) & (these["b"][i] != those["b"][j]))
    one, other = these[i[torn]], those[j[torn]]
    rivals[torn] = work.shapes.overlap(one["b"], other["b"], between(one["pose"], other["pose"]))
    return rivals


def rivals_on_the_page(work: Workspace, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The contacts at the a of each of these `JOINS`, and the rows (i, j) of the two that want one place."""
    made = touching(work.joins.seen_from(ends["a"]))
    made = made[np.argsort(made["a"], kind="stable")]
    i, j = matches(ends["a"], made["a"])
    rival = compete(work, ends, made, (i, j))
    return made, i[rival], j[rival]


def held_by_others(work: Workspace, proposals: np.ndarray) -> np.ndarray:
    """(2, k): the confidence of the join that now holds each proposal's edge of a, and of b; -1 if open."""
    made, i, j = rivals_on_the_page(work, stacked(proposals, swapped(proposals)))
    held = np.full(2 * len(proposals), -1.0)
    np.maximum.at(held, i, np.where(work.accepted(made), 1, made["confidence"])[j])
    return held.reshape(2, -1)


def cost_of_taking(held: np.ndarray) -> np.ndarray:
    """The log odds against an edge being free after all, for `held_by_others`."""
    return -np.log1p(-np.clip(held, 0, 1 - 1e-6))


def shares(log_odds: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The chance of each option, beside its `rivals` (bool, square, true on the diagonal) and none at all."""
    odds = np.exp(np.clip(log_odds, -60, 600))
    return np.minimum(odds / (1 + rivals @ odds), SUREST_GUESS)


def weighed(work: Workspace, proposals: np.ndarray, movers: list[np.ndarray]) -> tuple[Trials, np.ndarray]:
    """The trials, with their log odds less the cost of the pieces in their way; and how many those are."""
    met = meetings(work, proposals, movers)
    trials = tried(work, proposals, met, work.shapes.surely_overlap(*met[1:]))
    trial, lifted = np.unique(np.c_[trials.in_the_way.trial, trials.in_the_way.staying], axis=0).T
    costs = cost_of_lifting(work, lifted)
    for host in np.unique(proposals["a"][trial]).tolist():
        costs[(proposals["a"][trial] == host) & np.isin(lifted, work.rules.group(host))] = IMPOSSIBLE
    log_odds = trials.log_odds - np.bincount(trial, costs, len(proposals))
    return trials._replace(log_odds=log_odds), np.bincount(trial, minlength=len(proposals))


def cost_of_lifting(work: Workspace, fragments: np.ndarray) -> np.ndarray:
    """The log odds that each piece is rightly placed, going by its strongest join."""
    distinct, which = np.unique(fragments, return_inverse=True)
    rows, strongest = work.joins.seen_from(distinct), np.zeros(len(distinct))
    np.maximum.at(strongest, np.searchsorted(distinct, rows["a"]), rows["confidence"])
    return np.minimum(cost_of_taking(strongest[which]), MOST_TO_LIFT)
