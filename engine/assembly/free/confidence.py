"""How sure a finished layout is. A join is as sure as the weakest cut that would part its two pieces."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.assembly.free import graphs, motions
from engine.assembly.free.clusters import Clusters
from engine.assembly.free.merges import SAME_PLACE
from engine.assembly.free.shapes import PROBES, as_flags
from engine.model.join import unordered_keys

NEGLIGIBLE = -5.0  # log odds of a lone pair that is no rival


class Confidence(NamedTuple):
    log_odds: np.ndarray
    stakes: np.ndarray
    """For each held contact: its log odds of being true, and how many contacts stand or fall with it."""
    rivals: np.ndarray
    rival_log_odds: np.ndarray
    """The rows of candidates that want an edge which a held contact has, and their log odds."""


def cut_log_odds(clusters: Clusters) -> tuple[sparse.csr_array, np.ndarray]:
    """(cuts, held): the contacts that each cut breaks; and each cut's log odds of holding, rivals aside.

    The cuts lift off either one body, or a branch of the spanning forest of the strongest contacts.
    """
    support, count = clusters.support(), clusters.count
    a, b = clusters.bodies[clusters.ends(clusters.held)]
    free = np.flatnonzero(a != b)
    free = free[np.argsort(-support[free], kind="stable")]
    branch, edge = graphs.cuts(a[free], b[free], count).nonzero()
    cuts, held = np.r_[branch, count + a[free], count + b[free]], np.r_[free[edge], free, free]
    crossing = sparse.csr_array((np.ones(len(cuts)), (cuts, held)), (2 * count, len(support)))
    return crossing, crossing @ support + clusters.contacts.scorer.prior


def confidence(clusters: Clusters, candidates: np.ndarray) -> Confidence:
    contacts, support = clusters.contacts, clusters.support()
    crossing, log_odds = cut_log_odds(clusters)
    rivals, holders = _rivals(clusters, candidates)
    rival_gains = contacts["log_odds"][rivals] + contacts.scorer.prior

    # A rival must also win its other edge from whatever holds that.
    strengths = np.append(_of_weakest(crossing, log_odds, log_odds, np.inf), -np.inf)
    costs = np.logaddexp(0, strengths[holders])
    offers = np.exp(np.minimum(rival_gains[:, None] - costs[:, ::-1], 600))
    pressure = np.bincount(holders.ravel(), offers.ravel(), len(support) + 1)[:-1]
    log_odds = log_odds - np.log1p(crossing @ pressure)

    # Sheets that were torn in a stack share their edges, so whole branches may change places at no cost.
    leads, swapping = _leads_over_swaps(clusters, support, rivals, holders)
    swapped = crossing @ swapping > 0
    margins = crossing @ np.maximum(leads, 0)
    log_odds[swapped] = np.minimum(log_odds, margins)[swapped]

    final = _of_weakest(crossing, log_odds, log_odds, np.inf)
    stakes = _of_weakest(crossing, log_odds, crossing.sum(1), 1)
    # A rival is true only if the contacts in its way are false.
    room = -np.append(final, -np.inf)[holders].max(1)
    beaten = rival_gains - costs.sum(1)
    lead = np.append(np.where(swapping, leads, np.inf), np.inf)[holders].max(1)
    return Confidence(
        final,
        stakes,
        rivals,
        np.minimum(np.maximum(beaten, np.minimum(-lead, rival_gains)), np.minimum(room, 0)),
    )


def _of_weakest(
    crossing: sparse.csr_array, log_odds: np.ndarray, values: np.ndarray, rigid: float
) -> np.ndarray:
    """For each held contact, the value of its weakest cut; or `rigid`, if accepted joins hold it."""
    result = np.full(crossing.shape[1], rigid, float)
    result[crossing.sum(0) > 0] = values[graphs.weakest(crossing, log_odds)]
    return result


def _rivals(clusters: Clusters, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _leads_over_swaps(
    clusters: Clusters, support: np.ndarray, rivals: np.ndarray, holders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each contact's lead over exchanging partners with another, and whether any exchange comes close.

    A strong rival takes one piece from each of two contacts. The two pieces left over are tried together.
    """
    contacts = clusters.contacts
    able = (holders < len(support)).all(1) & (holders[:, 0] != holders[:, 1])
    able &= contacts["log_odds"][rivals] + contacts.scorer.prior > 0
    rivals, holders = rivals[able], holders[able]
    taken, rows = clusters.ends(rivals).T, clusters.held[holders]
    left = contacts["a"][rows] + contacts["b"][rows] - taken
    from_taken = motions.between(clusters.motions[taken], clusters.motions[left])
    motion = motions.between(from_taken[:, 0], motions.chain(contacts["motion"][rivals], from_taken[:, 1]))
    able = left[:, 0] != left[:, 1]
    rivals, holders = rivals[able], holders[able]
    others = contacts.judged(left[able, 0], left[able, 1], motion[able])
    exchanged = contacts["log_odds"][rivals] + np.where(
        contacts["blocked"][others], -np.inf, contacts["log_odds"][others]
    )
    lead = np.where(contacts["log_odds"][others] > 0, (support[holders].sum(1) - exchanged) / 2, np.inf)
    leads = support.copy()
    np.minimum.at(leads, holders, lead[:, None])
    return leads, leads < support / 2
