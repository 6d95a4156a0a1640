"""From finished clusters to a layout: upright pages, their joins, and the links worth asking about."""

import numpy as np
from scipy.special import expit

from engine.assembly.free import graphs, motions
from engine.assembly.free.clusters import Clusters
from engine.assembly.free.confidence import confidence
from engine.assembly.free.contacts import NO_FRAGMENT
from engine.assembly.free.growth import Growth
from engine.assembly.free.options import Options
from engine.model import JOINS, UNPLACED, Layout
from engine.model.join import unordered_keys

WORTH_ASKING = 0.01  # the probability from which a join that was not made is a link
SUREST = 9.0  # log odds; simulated paper cannot vouch for fewer than one mistake in some thousands


def lift_conflicts(clusters: Clusters) -> None:
    """Relaxing can push two pieces into an overlap or a forbidden join. The less supported one comes off."""
    a, b = clusters.neighbours()
    apart = clusters.bodies[a] != clusters.bodies[b]
    a, b = a[apart], b[apart]
    found = clusters.contacts.as_they_lie(a, b, motions.between(clusters.motions[a], clusters.motions[b]))
    a, b = clusters.bodies[a[found["overlap"]]], clusters.bodies[b[found["overlap"]]]
    ends = clusters.bodies[clusters.ends(clusters.held)]
    support = np.bincount(ends.ravel(), np.tile(clusters.support(), 2), clusters.count)
    lifted = np.where(support[a] < support[b], a, b)
    if clusters.contacts.two_sided:
        lifted = np.r_[lifted, clusters.bodies[clusters.contacts.backs[lifted]]]
    clusters.split(np.isin(ends, lifted).sum(0) == 0)


def layout_of(growth: Growth, options: Options, upright: np.ndarray | None) -> Layout:
    clusters, contacts = growth.clusters, growth.clusters.contacts
    sure = confidence(clusters, growth.candidates)
    held = _table(clusters, clusters.held, _calibrated(sure.log_odds, options), sure.stakes)
    held["pose"] = motions.to_poses(clusters.relative(clusters.held))
    joins = np.r_[clusters.accepted, _between_fragments(held)]
    joins = joins[graphs.firsts(unordered_keys(joins["a"], joins["b"]))]

    contest = growth.contest()
    merge, rows = contest.closes[:, np.argsort(-contacts["log_odds"][contest.closes[1]], kind="stable")]
    merge, first, stakes = np.unique(merge, return_index=True, return_counts=True)
    faces = 1 + contacts.two_sided
    chances = np.tile(_calibrated(contest.log_odds[merge], options), faces)
    links = np.r_[
        _table(clusters, contacts.with_backs(rows[first]), chances, np.tile(stakes, faces)),
        _table(clusters, sure.rivals, _calibrated(sure.rival_log_odds, options), 1),
    ]
    links = _between_fragments(links[links["confidence"] >= WORTH_ASKING])
    placed = clusters.motions[contacts.piece_of[:-1]]
    pages, poses = standing_pages(joins, placed, np.ones(len(placed)) if upright is None else upright)
    return Layout(pages, poses, joins, links[np.argsort(-links["confidence"], kind="stable")])


def standing_pages(
    joins: np.ndarray, placed: np.ndarray, upright: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each fragment's page, largest first, and its pose once the page is turned as its pieces vote."""
    count = len(placed)
    labels = graphs.components(joins["a"], joins["b"], count)
    sizes = np.bincount(labels, minlength=count)
    on_page = np.flatnonzero(sizes[labels] > 1)
    labels, placed = labels[on_page], placed[on_page]
    votes = (upright[on_page] + 1e-9) * placed[:, 0].conj()
    # The axis is found first, so that votes for opposite ways up do not cancel and leave the page askew.
    axes = np.exp(0.5j * np.angle(motions.sums(labels, votes**2 / np.abs(votes), count)))
    turns = np.where((motions.sums(labels, votes, count) * axes.conj()).real < 0, -axes, axes)
    pages, poses = np.full(count, UNPLACED, np.int32), np.zeros((count, 3))
    pages[on_page] = np.argsort(np.argsort(-sizes, kind="stable"))[labels]
    poses[on_page] = motions.to_poses(turns[labels, None] * placed)
    return pages, poses


def _calibrated(log_odds: np.ndarray, options: Options) -> np.ndarray:
    slope, intercept = options.calibration
    return expit(np.minimum(slope * log_odds + intercept, SUREST))


def _table(clusters: Clusters, rows: np.ndarray, chances: np.ndarray, stakes: np.ndarray | int) -> np.ndarray:
    """`JOINS` for contacts at their best fit."""
    contacts, table = clusters.contacts, np.zeros(len(rows), JOINS)
    table["a"], table["b"] = contacts.fragments[clusters.ends(rows)]
    table["side"], table["pose"] = contacts["side"][rows], motions.to_poses(contacts["motion"][rows])
    table["score"] = contacts["log_odds"][rows] + contacts.scorer.prior
    table["confidence"], table["stake"] = chances, stakes
    return table


def _between_fragments(table: np.ndarray) -> np.ndarray:
    return table[(table["a"] != NO_FRAGMENT) & (table["b"] != NO_FRAGMENT)]
