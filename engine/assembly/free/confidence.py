"""How sure a finished layout is. A join is as sure as the weakest cut that would part its two pieces."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.assembly.free import graphs
from engine.assembly.free.clusters import RigidClusters
from engine.assembly.free.exchanges import exchange_costs, margins_over, rivals_of
from engine.assembly.free.growth import OpenMerges
from engine.nets.confidence import UNRIVALLED, Grounds, squashed

TINY = 1e-300  # odds that stand for none


class ContactClaims(NamedTuple):
    """Contacts that are held, or could be. Each stands or falls with a cut, or with its merge."""

    rows: np.ndarray
    evidence: np.ndarray
    leads: np.ndarray
    stakes: np.ndarray
    """The cut's log odds, its lead over other paper, and how many contacts it crosses."""
    alike: np.ndarray
    """From 0 to 1: how nearly another page matches the print of this one."""
    holders: np.ndarray
    """(k, 2): the held contact that is in the way at each end, or len(held) for none."""

    def grounds(self, clusters: RigidClusters) -> Grounds:
        """No piece counts as blank, since its outline still places it."""
        own, whole = clusters.contacts["own"], clusters.contacts["log_odds"]
        usual = float(np.median(whole[clusters.held])) if len(clusters.held) else 0.0
        made = np.arange(len(self.rows)) < len(clusters.held)
        particular = squashed(whole[self.rows]), made, self.alike
        prior, leads = clusters.contacts.scorer.prior, self.leads.clip(-UNRIVALLED, UNRIVALLED)
        return Grounds(self.evidence, prior, leads, self.stakes, own[self.rows], 0 * leads, usual, particular)


def cut_log_odds(clusters: RigidClusters) -> tuple[sparse.csr_array, np.ndarray]:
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


def claims(clusters: RigidClusters, candidates: np.ndarray, contest: OpenMerges) -> ContactClaims:
    """The held contacts, in their order; then their rivals among the candidates; then the merges not made."""
    contacts, support, prior = clusters.contacts, clusters.support(), clusters.contacts.scorer.prior
    crossing, log_odds = cut_log_odds(clusters)
    rivals, holders = rivals_of(clusters, candidates)

    # A rival must also win its other edge from whatever holds that.
    strengths = np.append(_of_weakest(crossing, log_odds, log_odds, np.inf), -np.inf)
    gains, costs = contacts["log_odds"][rivals] + prior, np.logaddexp(0, strengths[holders])
    offers = np.exp(np.minimum(gains[:, None] - costs[:, ::-1], 600))
    pressure = crossing @ np.bincount(holders.ravel(), offers.ravel(), len(support) + 1)[:-1]
    over_rivals = log_odds - np.log(pressure + TINY)

    # Or the pieces that it parts may find each other, in an exchange.
    margins, closest = margins_over(clusters, support, rivals, holders), np.full(len(support) + 1, np.inf)
    np.minimum.at(closest, holders, margins[:, None])
    exchanges, alike = exchange_costs(clusters, support, closest[:-1])
    beyond_closest = np.nan_to_num(margins, posinf=UNRIVALLED)[:, None] - closest[holders].clip(0, UNRIVALLED)
    behind = (np.append(exchanges, -np.inf)[holders] + beyond_closest.clip(0)).max(1)
    held = ContactClaims(
        clusters.held,
        _of_weakest(crossing, log_odds, log_odds - prior, UNRIVALLED),
        np.minimum(_of_weakest(crossing, over_rivals, over_rivals, np.inf), exchanges),
        _of_weakest(crossing, log_odds, crossing.sum(1), 1),
        alike,
        np.full((len(support), 2), len(support)),
    )
    leads = np.maximum(gains - costs.sum(1), np.where(np.isfinite(margins), -behind, -np.inf))
    kept_out = ContactClaims(
        rivals, gains - prior, leads, np.ones(len(rivals)), np.append(alike, 0)[holders].max(1), holders
    )
    return ContactClaims(*map(np.concatenate, zip(held, kept_out, _not_made(clusters, contest), strict=True)))


def _not_made(clusters: RigidClusters, contest: OpenMerges) -> ContactClaims:
    """Each merge is claimed by its strongest contact, on either face."""
    contacts, faces = clusters.contacts, 1 + clusters.contacts.two_sided
    merge, rows = contest.closes[:, np.argsort(-contacts["log_odds"][contest.closes[1]], kind="stable")]
    merge, first, stakes = np.unique(merge, return_index=True, return_counts=True)
    rows, stakes, merge = contacts.with_backs(rows[first]), np.tile(stakes, faces), np.tile(merge, faces)
    gains, log_odds = contest.gains[merge], contest.log_odds[merge]
    # Rivals with odds r took log(1 + r) off the gain, so this is the lead over them.
    leads = log_odds - np.log(TINY - np.expm1(np.minimum(log_odds - gains, 0)))
    unopposed = np.full((len(rows), 2), len(clusters.held))
    return ContactClaims(rows, gains - contacts.scorer.prior, leads, stakes, np.zeros(len(rows)), unopposed)


def _of_weakest(
    crossing: sparse.csr_array, log_odds: np.ndarray, values: np.ndarray, rigid: float
) -> np.ndarray:
    """For each held contact, the value of its weakest cut; or `rigid`, if accepted joins hold it."""
    result = np.full(crossing.shape[1], rigid, float)
    result[crossing.sum(0) > 0] = values[graphs.weakest(crossing, log_odds)]
    return result
