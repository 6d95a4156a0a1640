"""From finished clusters to a layout: upright pages, their joins, and the links worth asking about."""

from collections.abc import Iterator

import numpy as np

from engine.assembly.free import graphs, motions
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.confidence import ContactClaims
from engine.assembly.free.contacts import NO_FRAGMENT
from engine.assembly.placement import Shapes
from engine.model import JOINS, UNPLACED, Layout
from engine.model.tables import by_label, keys_of

WORTH_ASKING = 0.01  # the probability from which a join that was not made is a link


def lift_conflicts(clusters: RigidClusters) -> None:
    """Relaxing can push two pieces into an overlap or a forbidden join. The less supported one comes off."""
    a, b = clusters.neighbours()
    placed = motions.rigid(clusters.motions)
    found = clusters.contacts.as_they_lie(a, b, motions.between(placed[a], placed[b]))
    conflicts = clusters.bodies[np.hstack([np.array([a, b])[:, found["overlap"]], *_overlaps(clusters)])]
    a, b = conflicts[:, conflicts[0] != conflicts[1]]
    ends = clusters.bodies[clusters.ends(clusters.held)]
    support = np.bincount(ends.ravel(), np.tile(clusters.support(), 2), clusters.count)
    lifted = np.where(support[a] < support[b], a, b)
    if clusters.contacts.two_sided:
        lifted = np.r_[lifted, clusters.bodies[clusters.contacts.backs[lifted]]]
    clusters.split(np.isin(ends, lifted).sum(0) == 0)


def _overlaps(clusters: RigidClusters) -> Iterator[np.ndarray]:
    """(2, k) for each cluster: the pieces that overlap by the editor's test, which every layout must pass."""
    contacts = clusters.contacts
    shapes, poses = Shapes(contacts.pile), motions.to_poses(motions.rigid(clusters.motions))
    for pieces in by_label(clusters.labels).values():
        pieces = pieces[contacts.fragments[pieces] != NO_FRAGMENT]
        if len(pieces) > 1:
            yield contacts.piece_of[shapes.overlaps_among(contacts.fragments[pieces], poses[pieces]).T]


def table_of(clusters: RigidClusters, claims: ContactClaims) -> np.ndarray:
    """`JOINS` without confidences: held contacts as they lie, and the rest at their best fit."""
    contacts, rows, table = clusters.contacts, claims.rows, np.zeros(len(claims.rows), JOINS)
    table["a"], table["b"] = contacts.fragments[clusters.ends(rows)]
    table["side"], table["pose"] = contacts["side"][rows], motions.to_poses(contacts["motion"][rows])
    a, b = motions.rigid(clusters.motions[clusters.ends(clusters.held)])
    table["pose"][: len(clusters.held)] = motions.to_poses(motions.between(a, b))
    table["score"], table["stake"] = contacts["log_odds"][rows] + contacts.scorer.prior, claims.stakes
    return table


def layout_of(
    clusters: RigidClusters, claims: ContactClaims, chances: np.ndarray, upright: np.ndarray | None
) -> Layout:
    contacts, table, made = clusters.contacts, table_of(clusters, claims), len(clusters.held)
    # A rival is true only if the contacts in its way are false.
    table["confidence"] = np.minimum(chances, 1 - np.append(chances[:made], 0)[claims.holders].max(1))
    joins, links = (
        np.r_[clusters.accepted, _between_fragments(table[:made])],
        _between_fragments(table[made:]),
    )
    joins = joins[graphs.firsts(keys_of(joins))]
    links = links[links["confidence"] >= WORTH_ASKING]
    placed = motions.rigid(clusters.motions[contacts.piece_of[:-1]])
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


def _between_fragments(table: np.ndarray) -> np.ndarray:
    return table[(table["a"] != NO_FRAGMENT) & (table["b"] != NO_FRAGMENT)]
