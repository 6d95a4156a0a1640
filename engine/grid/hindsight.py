"""What a finished arrangement shows of each seam that it made, or might have. A network weighs it."""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import EMPTY, Clusters
from engine.grid.cuts import Exchanges, exchanges, weakest_cuts
from engine.grid.evidence import for_straight_cuts
from engine.grid.growth import FEWEST, propose
from engine.grid.margins import INKED_EDGE
from engine.grid.merges import weigh
from engine.grid.repair import Alternative, Repaired
from engine.grid.seams import Seams
from engine.model import Side
from engine.nets.confidence import UNRIVALLED, squashed

BLANK_WORTH = 0.25  # of a blank seam's log odds, since those along one cut repeat one fact
TIED = 2.0  # nats of lead, under which a seam has a look-alike
NEAR_LEAD = 4.0  # nats by which a partner for an open edge may trail the best, and still be offered
REMOTE = -8.0  # nats: the lead of a seam that no arrangement tried has made


class Hindsight(NamedTuple):
    table: np.ndarray
    """The seams that were made, and then the links: those that were not, but may be true."""
    contacts: np.ndarray
    """How many seams stand or fall with each."""
    signs: np.ndarray
    """float32 (seams, signs), of about unit size."""
    exchange_costs: np.ndarray
    """Of the cheapest exchange of paper that undoes each made seam."""
    alike: float
    """The share of the inked seams made that have a look-alike."""


class _Links(NamedTuple):
    """Seams that were not made, with the log odds and the contacts of the merges that would make them."""

    seams: np.ndarray
    lead: np.ndarray
    contacts: np.ndarray
    gain: np.ndarray
    """The merge's log odds without its rivals; 0 if it cannot be made as things lie."""


def hindsight_of(repaired: Repaired, seams: Seams) -> Hindsight:
    clusters = repaired.best.clusters
    exchanged = exchanges(clusters, seams.log_odds, ~seams.blank(clusters.seams))
    links = _links(clusters, seams, repaired.alternatives, exchanged)
    table, count = np.vstack([clusters.seams, links.seams]), len(clusters.seams)
    contacts, of_made = _of_made(repaired, seams, exchanged)
    of_links = np.array([np.ones(len(links.lead)), *_nats(links.lead, links.gain), np.log(links.contacts)])
    signs = [
        *np.pad(of_made, ((0, 0), (0, len(links.lead)))),
        *np.pad(of_links, ((0, 0), (count, 0))),
        *_of_any(repaired, seams, table),
        *(np.full(len(table), each) for each in _of_pile(repaired, seams)),
    ]
    contacts, alike = np.r_[contacts, links.contacts], _alike(clusters, seams)
    return Hindsight(table, contacts, np.array(signs, np.float32).T.copy(), exchanged.costs, alike)


def bereft(clusters: Clusters, seams: Seams) -> float:
    """The share of inked edges that are open. Lost pieces leave those, and blank ones do not."""
    inked = seams.borders <= INKED_EDGE
    return float((inked & (clusters.neighbours == EMPTY)).sum() / max(inked.sum(), 1))


def _alike(clusters: Clusters, seams: Seams) -> float:
    leads = seams.leads(clusters.seams[~seams.blank(clusters.seams)])
    return float((leads < TIED).sum() / max(len(leads), 1))


def _nats(*each: np.ndarray) -> np.ndarray:
    return squashed(np.clip(each, -UNRIVALLED / 2, UNRIVALLED))


def _of_made(repaired: Repaired, seams: Seams, exchanged: Exchanges) -> tuple[np.ndarray, np.ndarray]:
    """The length of the weakest cut through each made seam; and the signs of that cut, of the merge that
    made it, of the straight cut on which it lies, and of the arrangements that lack it."""
    clusters, closing = repaired.best.clusters, repaired.best.closing()
    made, cuts, by_cut = clusters.seams, clusters.straight_cuts, for_straight_cuts(clusters, seams)
    own, ahead, length = seams.of(made), seams.leads(made).clip(0, UNRIVALLED / 2), np.bincount(cuts)[cuts]
    evidence, contacts = weakest_cuts(clusters, own * np.where(seams.blank(made), BLANK_WORTH, 1))
    growth, grown = weakest_cuts(clusters, closing["odds"] / closing["contacts"])
    rivalry = np.full(clusters.neighbours.shape, np.exp(-UNRIVALLED / 2))
    for other in repaired.alternatives:
        rivalry[clusters.edges_of(other.lost)[0]] += np.exp(-other.deficit)
    nats = _nats(
        evidence,
        growth,
        weakest_cuts(clusters, ahead)[0],
        *(closing[name] for name in ("gain", "odds", "priority")),
        by_cut.gain[cuts],
        by_cut.anchored[cuts],
        np.bincount(cuts, ahead)[cuts],
        np.bincount(cuts, own)[cuts] / length,
        exchanged.costs,
        -np.log(rivalry[clusters.edges_of(made)[0]]),
    )
    extent = clusters.extents[clusters.labels[made[:, 1]], 1 - made[:, 0]]
    return contacts, np.r_[nats, np.log([contacts, grown, closing["contacts"], length]), [length / extent]]


def _of_any(repaired: Repaired, seams: Seams, table: np.ndarray) -> list[np.ndarray]:
    """The seam's own signs; and how firmly its two pieces lie, and where, with the lesser value first."""
    clusters, (side, *ends) = repaired.best.clusters, table.T
    scores, odds = map(clusters.by_edge, (seams.of(clusters.seams), repaired.best.closing()["odds"]))
    closed, labels, edges = clusters.neighbours != EMPTY, clusters.labels[ends], (ends, [side, side + 2])
    width, height = clusters.extents.T
    by_cluster = (
        np.sqrt(clusters.gaps),
        np.log(clusters.sizes),
        np.log(width / width.max()),
        np.log(height * seams.usual_size[1] / (width * seams.usual_size[0])).clip(-1, 1),
    )
    by_end = (
        seams.borders[edges],
        np.sqrt(seams.scores.depths[edges] / seams.usual_size[side]),
        closed[edges],
        closed.sum(1)[ends],
        *_nats(odds[edges], scores[edges], scores.sum(1)[ends], scores.min(1)[ends]),
        *(each[labels] for each in by_cluster),
    )
    own = *_nats(seams.of(table), seams.leads(table)), side == Side.BELOW, seams.blank(table)
    return [*own, *(row for each in by_end for row in np.sort(each, axis=0))]


def _of_pile(repaired: Repaired, seams: Seams) -> list[float]:
    """Whether its paper matches as paper should, and whether much of it is lost, blank, or alike."""
    clusters = repaired.best.clusters
    made = clusters.seams
    count = max(len(made), 1)
    shares = (
        _alike(clusters, seams),
        (repaired.best.closing()["odds"] < TIED).sum() / count,
        clusters.gaps[clusters.labels].mean(),
        1 - clusters.sizes.max() / len(seams),
        bereft(clusters, seams),
        seams.blank_share,
    )
    usual = squashed(np.median(seams.of(made)) if len(made) else 0)
    return [
        *np.sqrt(shares),
        float(usual),
        np.log(len(seams)),
        np.log(len(clusters)),
        (seams.backs >= 0).mean(),
    ]


def _links(clusters: Clusters, seams: Seams, alternatives: list[Alternative], exchanged: Exchanges) -> _Links:
    """The merges left open, the seams of exchanges and of arrangements that lost, and near best buddies."""

    def blocked(table: np.ndarray, lead: np.ndarray | float, contacts: float) -> _Links:
        return _Links(table, *(np.broadcast_to(each, len(table)) for each in (lead, contacts, 0)))

    merges, buddies = weigh(clusters, seams, propose(clusters, seams)), seams.favourites(FEWEST)
    wanted = (clusters.free_edges(buddies) > 0) & (seams.of(buddies) > 0)
    buddies = buddies[(seams.leads(buddies) > np.where(wanted, -NEAR_LEAD, -1)) & ~seams.blank(buddies)]
    swapped, costs = exchanged.seams(clusters.seams)
    sources = [
        _Links(merges.seams, merges.odds, merges.contacts, merges.gains),
        blocked(swapped[costs < -REMOTE], -costs[costs < -REMOTE].clip(0), 1),
        *(blocked(other.gained, -other.deficit, np.sqrt(len(other.gained))) for other in alternatives),
        blocked(buddies, REMOTE, 1),
    ]
    links = _Links(*map(np.concatenate, zip(*sources, strict=True)))
    order = np.argsort(-links.lead, kind="stable")
    chosen = order[np.unique(links.seams[order], axis=0, return_index=True)[1]]
    chosen = chosen[~clusters.holds(links.seams[chosen]) & np.isfinite(seams.of(links.seams[chosen]))]
    return _Links(*(column[chosen] for column in links))
