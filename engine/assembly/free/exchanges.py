"""Other paper that could lie where a piece does. Sheets torn in a stack share their edges, and forms their
print, so whole parts of two pages may change places at no cost.
"""

import numpy as np

from engine.assembly.free import graphs, motions
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.contacts import SAME_PLACE
from engine.assembly.free.shapes import PROBES, as_flags
from engine.model.join import unordered_keys
from engine.model.tables import matches

NEGLIGIBLE = -5.0  # log odds of a lone pair that is no rival
INKED = 3.0  # nats of its own, from which a contact has writing across it


def rivals_of(clusters: RigidClusters, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The candidates that held contacts keep out, and (r, 2) which one has each end: len(held) for none."""
    contacts, held = clusters.contacts, clusters.held
    rivals = candidates[contacts["log_odds"][candidates] + contacts.scorer.prior > NEGLIGIBLE]
    first, second = clusters.labels[clusters.ends(rivals)]
    rivals = rivals[(first != second) | (contacts.strain(rivals, clusters.relative(rivals)) > 2 * SAME_PLACE)]
    holder_at = np.full((clusters.count, PROBES), len(held))
    contact, end, probe = np.nonzero(as_flags(contacts["edges"][held]))
    holder_at[clusters.ends(held)[end, contact], probe] = contact
    wanted = as_flags(contacts["edges"][rivals])
    middles = (2 * wanted.cumsum(-1) > wanted.sum(-1, keepdims=True)).argmax(-1)
    holders = holder_at[clusters.ends(rivals).T, middles]
    kept_out = (holders < len(held)).any(1)
    rivals, holders = rivals[kept_out], holders[kept_out]
    best = np.argsort(-contacts["log_odds"][rivals], kind="stable")
    keys = np.c_[unordered_keys(*clusters.ends(rivals)), unordered_keys(*holders.T)][best]
    once = best[np.sort(np.unique(keys, axis=0, return_index=True)[1])]
    return rivals[once], holders[once]


def stand_ins(clusters: RigidClusters, candidates: np.ndarray) -> np.ndarray:
    """The rows of more candidates: a piece that fits one edge as another does is tried all round that one."""
    contacts, placed = clusters.contacts, clusters.motions
    rivals, holders = rivals_of(clusters, candidates)
    fits = contacts["log_odds"][rivals] + contacts.scorer.prior > 0
    rival, end = np.nonzero((holders < len(clusters.held)) & fits[:, None])
    ends, motion = clusters.ends(rivals), contacts["motion"][rivals[rival]]
    host, newcomer = ends[end, rival], ends[1 - end, rival]
    ousted = clusters.ends(clusters.held[holders[rival, end]]).sum(0) - host
    from_host = np.where(end[:, None] == 0, motion, motions.inverse(motion))
    offsets = motions.between(placed[ousted], motions.chain(placed[host], from_host))
    ousted, newcomer = np.r_[ousted, newcomer], np.r_[newcomer, ousted]  # and each may stand in for the other
    once = graphs.firsts(ousted * clusters.count + newcomer)
    offsets = np.r_[offsets, motions.inverse(offsets)][once]
    own, neighbours = np.hstack([clusters.ends(clusters.held), clusters.ends(clusters.held)[::-1]])
    order = np.argsort(own, kind="stable")
    twin, contact = matches(ousted[once], own[order])
    a, b, ousted = neighbours[order][contact], newcomer[once][twin], ousted[once][twin]
    motion = motions.between(placed[a], motions.chain(placed[ousted], offsets[twin]))
    able = (a != b) & (b != ousted)
    return contacts.judged(a[able], b[able], motion[able])


def margins_over(
    clusters: RigidClusters, support: np.ndarray, rivals: np.ndarray, holders: np.ndarray
) -> np.ndarray:
    """Nats by which each rival trails each of the held contacts in its way; infinite unless it fits.

    A rival may take one piece from each of two contacts. Then the two left over are tried together.
    """
    contacts = clusters.contacts
    fits = contacts["log_odds"][rivals] + contacts.scorer.prior > 0
    rivals, holders = rivals[fits], holders[fits]
    margins = np.append(support, 0)[holders].sum(1) - contacts["log_odds"][rivals]
    margins = np.where(holders[:, 0] == holders[:, 1], (margins - contacts["log_odds"][rivals]) / 2, margins)
    both = np.flatnonzero((holders < len(support)).all(1) & (holders[:, 0] != holders[:, 1]))
    taken, rows = clusters.ends(rivals[both]).T, clusters.held[holders[both]]
    left = contacts["a"][rows] + contacts["b"][rows] - taken
    from_taken = motions.between(clusters.motions[taken], clusters.motions[left])
    motion = motions.between(
        from_taken[:, 0], motions.chain(contacts["motion"][rivals[both]], from_taken[:, 1])
    )
    able = left[:, 0] != left[:, 1]
    others = contacts.judged(left[able, 0], left[able, 1], motion[able])
    margins[both[able]] -= np.where(contacts["blocked"][others], 0, contacts["log_odds"][others]).clip(0)
    margins[both] /= 2
    result = np.full(len(fits), np.inf)
    result[fits] = margins
    return result


def exchange_costs(
    clusters: RigidClusters, support: np.ndarray, leads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each held contact: the cost of the cheapest exchange that parts its pieces, and the share of its
    cluster's inked contacts that a look-alike nearly matches. Without a close rival there, it is infinite.
    """
    own, labels = clusters.contacts["own"][clusters.held], clusters.labels[clusters.ends(clusters.held)[0]]
    close, inked = (leads < support / 2) & (support + clusters.contacts.scorer.prior > 0), own > INKED
    matched, among, exchangeable = (
        np.bincount(labels, each, clusters.count)[labels]
        for each in (inked & (leads < own / 2), inked & np.isfinite(leads), close)
    )
    alike = matched / (among + 1)
    # Beside pieces that have twins, one that has none may have lost it. It would have had the same shape.
    costs = np.where(np.isfinite(leads), leads, np.minimum(own, support) * (1 - alike) ** 2).clip(0)
    result, (a, b) = np.full(len(own), np.inf), clusters.bodies[clusters.ends(clusters.held)]
    for label in np.unique(labels[exchangeable > 0]):
        rows = np.flatnonzero((labels == label) & (a != b))
        result[rows] = graphs.least_cuts(a[rows], b[rows], costs[rows])
    return result, alike
