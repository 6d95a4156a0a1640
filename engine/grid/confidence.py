"""The grounds for believing each seam, which `engine.nets.confidence` turns into its chance."""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import EMPTY, Clusters
from engine.grid.cuts import Exchanges, exchanges, weakest_cuts
from engine.grid.evidence import for_straight_cuts
from engine.grid.growth import FEWEST, propose
from engine.grid.margins import INKED_EDGE
from engine.grid.merges import weigh
from engine.grid.repair import Alternative, Repair
from engine.grid.seams import Seams
from engine.model import Side
from engine.nets.confidence import LINEAR, UNRIVALLED, Grounds

BLANK_WORTH = 0.25  # of a blank seam's log odds, since those along one cut repeat one fact
HEAD_START = 2.0  # nats of lead for what assembly chose, less as more of the pile's seams have look-alikes
CLEAR_LEAD = 20.0  # nats from which a rival is no rival
TIED = 2.0  # nats of lead, under which a seam has a look-alike
NEAR_LEAD = 4.0  # nats by which a partner for an open edge may trail the best, and still be offered
REMOTE = -8.0  # nats: the lead of a seam that no arrangement tried has made
LEAST_LINK = 0.005  # a less likely link is not worth a question
BLANK_STAKE = 0.6  # a blank seam is harder to answer, so an inked one on the same cut is asked first
BELIEVABLE = 0.1  # the least chance in a complete pile, where a piece has nowhere else to go
FAINT, LIKELY = 4.0, 0.5  # rows that meet with fewer nats share no stroke, so must be likelier than not
AMONG_HOLES = 0.9  # where pieces are missing, a wrong one fits more easily, and a gap misleads less
# Pieces are taken to be missing if both these shares are passed, since blank pieces leave holes too, and half
# a page has open edges: of the pieces beside a hole, and of the inked edges that are open.
HOLED, BEREFT = 0.025, 0.05


class _Links(NamedTuple):
    """Seams that were not made, with the fields of `Grounds` for the merges that would make them."""

    seams: np.ndarray
    lead: np.ndarray
    contacts: np.ndarray
    open_merge: np.ndarray
    """Whether that merge could be made as things lie."""


def rated(repair: Repair, seams: Seams) -> tuple[np.ndarray, np.ndarray]:
    """`JOINS`: those that stay in the layout, and the links."""
    clusters, (table, grounds) = repair.best.clusters, grounds_of(repair, seams)
    stake = grounds.contacts * np.where(grounds.blank, BLANK_STAKE, 1)
    chances, kept = grounds.chances("grid"), clusters.holds(table)
    # An edge has one partner, so a link can only be true if the joins on its two edges are false.
    room = 1 - clusters.by_edge(chances[kept])
    chances[~kept] = np.min([chances[~kept], *(room[edges] for edges in clusters.edges_of(table[~kept]))], 0)
    joins = seams.joins(table, chances, stake)
    incomplete = clusters.holed > HOLED and _bereft(clusters, seams) > BEREFT
    stacked = (table[:, 0] == Side.BELOW) & (grounds.own < FAINT)
    least = AMONG_HOLES if incomplete else np.where(stacked[kept], LIKELY, BELIEVABLE)
    kept[kept] = held_by(clusters, joins["confidence"][kept] >= least, seams.accepted, seams.backs)
    return joins[kept], joins[~kept & (joins["confidence"] >= LEAST_LINK)]


def held_by(clusters: Clusters, believed: np.ndarray, accepted: np.ndarray, backs: np.ndarray) -> np.ndarray:
    """Which of `clusters.seams` the believed and the accepted hold together, on either face."""
    side, a, b = clusters.seams.T
    holds = np.zeros(clusters.neighbours.shape, bool)
    holds[a, side] = believed
    holds[clusters.edges_of(accepted)[0]] = True
    behind = np.where(side == Side.RIGHT, backs[b], backs[a])
    kept = holds[a, side] | ((behind >= 0) & holds[behind, side])
    return clusters.held_by(clusters.seams[kept]).holds(clusters.seams)


def grounds_of(repair: Repair, seams: Seams) -> tuple[np.ndarray, Grounds]:
    """For the seams that were made, and then for those that were not but may be true.

    The particular signs are a seam's lead on its own two edges; the odds of the merges that made it, or that
    would; its cluster's holes and size; and how many of the pile's pieces are lost, or have a look-alike.
    Then come the leads along its cuts, since a rule matches its like anywhere, and the spacing of the lines.
    """
    clusters, closing, alternatives = repair.best.clusters, repair.best.closing(), repair.open_alternatives()
    made, exchanged = clusters.seams, exchanges(clusters, seams.log_odds, ~seams.blank(clusters.seams))
    links = _links(clusters, seams, alternatives, exchanged)
    table = np.vstack([made, links.seams])
    own, blank, unmade = seams.of(table), seams.blank(table), ~clusters.holds(table)
    worth = own * np.where(blank, BLANK_WORTH, 1)
    evidence, contacts = weakest_cuts(clusters, worth[~unmade])
    growth = weakest_cuts(clusters, closing["odds"] / closing["contacts"])[0]
    rivalry = np.full(clusters.neighbours.shape, np.exp(-UNRIVALLED))
    for other in alternatives:
        rivalry[clusters.edges_of(other.lost)[0]] += np.exp(-other.deficit)
    leads, label, inked = seams.leads(table), clusters.labels[made[:, 1]], ~blank & ~unmade
    alike = 2 * np.sqrt((leads[inked] < TIED).sum() / max(inked.sum(), 1))
    # An exchange that single seams prefer is only a tie, since the margins and the lines chose otherwise.
    lead = np.minimum(exchanged.costs.clip(0), -np.log(rivalry[clusters.edges_of(made)[0]]))
    lead = np.where(lead < CLEAR_LEAD, lead + HEAD_START * (1 - alike / 2), np.inf)
    ahead, cuts, down = (
        leads[~unmade].clip(0, UNRIVALLED / 2),
        clusters.straight_cuts,
        made[:, 0] == Side.BELOW,
    )
    by_cut = for_straight_cuts(clusters, seams)

    def both(of_made: np.ndarray | float, of_links: np.ndarray | float = 0) -> np.ndarray:
        return np.r_[np.broadcast_to(of_made, len(made)), np.broadcast_to(of_links, len(links.seams))]

    nats = (
        leads,
        both(growth),
        both(closing["odds"]),
        both(0, links.lead),
        both(weakest_cuts(clusters, ahead)[0]),
        both(down * np.bincount(cuts, ahead)[cuts]),
        both(down * (by_cut.gain - by_cut.anchored)[cuts]),
    )
    particular = (
        *np.arcsinh(np.clip(nats, -UNRIVALLED / 2, UNRIVALLED) / LINEAR),
        table[:, 0] == Side.BELOW,
        both(np.sqrt(clusters.gaps)[label]),
        both(np.log(clusters.sizes)[label]),
        both(np.sqrt(_bereft(clusters, seams))),
        both(alike),
        both(0, alike),
        unmade,
        both(0, links.open_merge),
        both(0, np.log(links.contacts)),
    )
    return table, Grounds(
        evidence=both(evidence, worth[unmade] * links.contacts),
        prior=-np.log(len(seams)),
        lead=both(lead, np.inf),  # a link's own rivals are among its signs
        contacts=both(contacts, links.contacts),
        own=own,
        blank=blank,
        usual=float(np.median(own[~unmade])) if len(made) else 0.0,
        particular=particular,
    )


def _links(clusters: Clusters, seams: Seams, alternatives: list[Alternative], exchanged: Exchanges) -> _Links:
    """The merges left open, the seams of exchanges and of arrangements that lost, and near best buddies."""

    def blocked(table: np.ndarray, lead: np.ndarray | float, contacts: float) -> _Links:
        return _Links(table, *(np.broadcast_to(each, len(table)) for each in (lead, contacts, False)))

    merges, buddies = weigh(clusters, seams, propose(clusters, seams), frozenset()), seams.favourites(FEWEST)
    wanted = (clusters.free_edges(buddies) > 0) & (seams.of(buddies) > 0)
    buddies = buddies[(seams.leads(buddies) > np.where(wanted, -NEAR_LEAD, -1)) & ~seams.blank(buddies)]
    swapped, costs = exchanged.seams(clusters.seams)
    sources = [
        _Links(merges.seams, merges.odds, merges.contacts, np.ones(len(merges.odds), bool)),
        blocked(swapped[costs < -REMOTE], -costs[costs < -REMOTE].clip(0), 1),
        *(blocked(other.gained, -other.deficit, np.sqrt(len(other.gained))) for other in alternatives),
        blocked(buddies, REMOTE, 1),
    ]
    links = _Links(*map(np.concatenate, zip(*sources, strict=True)))
    order = np.argsort(-links.lead, kind="stable")
    chosen = order[np.unique(links.seams[order], axis=0, return_index=True)[1]]
    chosen = chosen[~clusters.holds(links.seams[chosen]) & np.isfinite(seams.of(links.seams[chosen]))]
    return _Links(*(column[chosen] for column in links))


def _bereft(clusters: Clusters, seams: Seams) -> float:
    """The share of inked edges that are open. Lost pieces leave those, and blank ones do not."""
    inked = seams.borders <= INKED_EDGE
    return float((inked & (clusters.neighbours == EMPTY)).sum() / max(inked.sum(), 1))
