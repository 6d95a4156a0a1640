"""Chains strips in rounds: the sure seams first, and then the rest, weighed as merges of whole chains."""

import numpy as np
import scipy  # which loads its modules only when they are used, so that a grid does not pay for these

from engine.cut.confidence import LEAST_LINK, SUREST
from engine.cut.decided import Decided
from engine.cut.lattice import Lattice
from engine.cut.margin_model import INKED_EDGE
from engine.cut.pages import RatedSeams, Solution
from engine.cut.ranking import SCORED, pair_keys
from engine.cut.scores import PileScores
from engine.cut.standing import way_up_of
from engine.cut.strips.chains import Chains
from engine.cut.strips.matching import marginal_log_odds
from engine.model import Side
from engine.work import Progress

SURE = 15.0  # nats; seams this certain are all made in one round
MIXING_RISK = 2.0  # nats that a seam needs in a pile of several pages, where a wrong one mixes documents
AS_SCANNED = 1.0  # nats for each strip that stays as it was scanned, which decide when the writing cannot
WAY_UP_WEIGHT = 0.25  # of the evidence for the way up, since one hand or typeface misleads many patches alike
MIXED_WRITING = 8.0  # nats at most against a page whose writing stands both ways, as some pages' does
WIDEST_PAGE = 0.78  # of its strips' length: A4 and letter paper, fed in upright
FEWEST_STRIPS = 12  # that a machine makes of a page; fewer were cut by hand, from paper of any shape
TOO_WIDE = 60.0  # nats against a chain for each factor of e by which it is wider than a page
FED_SIDEWAYS = 12.0  # and at most, since it may be a page that was fed in sideways


def solve(scores: PileScores, decided: Decided, progress: Progress) -> Solution:
    lattice, chains, accepted = scores.lattice, Chains(scores.lattice), decided.accepted_seams
    _make(chains, accepted[:, 1], accepted[:, 2], np.full(len(accepted), np.inf))
    pairs, confidence = _allowed(listed_pairs(scores), chains, decided), np.full(lattice.nodes, SUREST)
    least, unmade = MIXING_RISK if _several_pages(lattice) else 0.0, []
    while True:
        progress("Assembling", int((chains.next >= 0).sum()), lattice.nodes)
        labels, sheets = chains.labels()
        pairs = pairs[chains.is_open(pairs["a"], pairs["b"]) & (sheets[pairs["a"]] != sheets[pairs["b"]])]
        a, b = pairs["a"], pairs["b"]
        own = pairs["score"] + _prior(scores, labels, sheets, a, b)
        log_odds = marginal_log_odds(chains.edges(a, b), own)
        if (best := log_odds.max(initial=-np.inf)) <= least:
            unmade.append((pairs, scipy.special.expit(log_odds)))
            break
        chosen = np.flatnonzero(log_odds >= max(min(SURE, best / 2), least))
        made = chosen[_make(chains, a[chosen], b[chosen], log_odds[chosen])]
        confidence[chains.images(a[made], b[made])[0]] = np.minimum(
            scipy.special.expit(log_odds[made]), SUREST
        )
        beaten = ~chains.is_open(a, b) & (chains.next[a] != b)
        unmade.append((pairs[beaten], scipy.special.expit(log_odds[beaten])))
    _, a, b = chains.seams[_upright(scores, labels)[chains.seams[:, 1]]].T
    links, chances = map(np.concatenate, zip(*unmade, strict=True))
    return Solution(_rated(scores, a, b, confidence[a]), _links(scores, links, chances))


def listed_pairs(scores: PileScores) -> np.ndarray:
    """`SCORED`, with log odds: the shortlisted seams between different pieces, in all their images."""
    lattice, listed = scores.lattice, scores.sides[Side.RIGHT].shortlist
    keys = np.unique(pair_keys(*Chains(lattice).images(listed["a"], listed["b"])))
    pairs = np.zeros(len(keys), SCORED)
    pairs["a"], pairs["b"] = a, b = keys >> 32, keys & 0xFFFFFFFF
    pairs["score"] = scores.log_odds(Side.RIGHT, a, b)
    own, other = a % lattice.fragments, b % lattice.fragments
    return pairs[(own != other) & (lattice.backs[own] != other)]


def _allowed(pairs: np.ndarray, chains: Chains, decided: Decided) -> np.ndarray:
    """One image of each seam that the decisions do not forbid."""
    images = chains.images(pairs["a"], pairs["b"])
    keys = pair_keys(*images)
    forbidden = np.isin(keys, pair_keys(*decided.rejected[:, 1:].T)) | decided.borders[images[0], Side.RIGHT]
    return pairs[(keys[0] == keys.min(0)) & ~forbidden.any(0)]


def _make(chains: Chains, a: np.ndarray, b: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """Make these seams, the likeliest first, and say which were made.

    No edge is taken twice and no chain becomes a ring. A seam that is not sure waits for the next round
    if either of its chains has grown in this one, since that changes its odds.
    """
    sheets, edges, made = chains.labels()[1], chains.edges(a, b).T.tolist(), np.zeros(len(a), bool)
    joined, taken = scipy.cluster.hierarchy.DisjointSet(sheets.tolist()), set[int]()
    for index in np.argsort(-log_odds, kind="stable"):
        ends = sheets[a[index]], sheets[b[index]]
        waits = log_odds[index] < SURE and max(map(joined.subset_size, ends)) > 1
        if not waits and taken.isdisjoint(edges[index]) and joined.merge(*ends):
            taken.update(edges[index])
            made[index] = True
    chains.join(a[made], b[made])
    return made


def _page_width(lattice: Lattice) -> float:
    strip, length = lattice.usual_size
    return max(WIDEST_PAGE * length, FEWEST_STRIPS * strip)


def _several_pages(lattice: Lattice) -> bool:
    faces = np.where(lattice.backs < 0, 1, 2)[: lattice.fragments]
    return (lattice.sizes[: lattice.fragments, 0] / faces).sum() > _page_width(lattice)


def _prior(
    scores: PileScores, labels: np.ndarray, sheets: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """The log odds of merging the chains of nodes a and b, before their edges are compared."""
    lattice, nodes = scores.lattice, np.arange(scores.lattice.nodes)
    borders = scores.appearance.borders[:, [Side.RIGHT, Side.LEFT]].T.ravel()  # of each node's right edge
    # An edge with ink has a partner in one of the other chains, and a bare one may well be a border.
    partnered = -borders.clip(INKED_EDGE, -INKED_EDGE) / 2
    log_odds = partnered[a] + partnered[lattice.turned(b)] - np.log(len(np.unique(sheets)))
    way_up = way_up_of(scores, nodes)
    upright = WAY_UP_WEIGHT * np.bincount(labels, way_up[:, :2].sum(1) - way_up[:, 2:].sum(1))[labels]
    agreeing = scipy.special.expit(upright[a]) * scipy.special.expit(upright[b]) + scipy.special.expit(
        -upright[a]
    ) * scipy.special.expit(-upright[b])
    log_odds += np.log(2 * agreeing + np.exp(-MIXED_WRITING))
    return log_odds - _too_wide(lattice, labels, a, b)


def _too_wide(lattice: Lattice, labels: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Nats against merges that make a chain wider than a page. The pile's chains may show wider pages."""
    widths = np.bincount(labels, lattice.sizes[:, 0])[labels]
    page = max(_page_width(lattice), float(np.median(widths)))
    merged, wider = widths[a] + widths[b], np.maximum(widths[a], widths[b])
    return np.clip(TOO_WIDE * np.log(merged / np.maximum(wider, page)), 0, FED_SIDEWAYS)


def _upright(scores: PileScores, labels: np.ndarray) -> np.ndarray:
    """bool (nodes,): of each chain and its upside-down image, the one whose writing stands up."""
    lattice, nodes = scores.lattice, np.arange(scores.lattice.nodes)
    own = way_up_of(scores, nodes)[:, 0] + AS_SCANNED * (nodes < lattice.fragments)
    evidence, turned = np.bincount(labels, own)[labels], lattice.turned(nodes)
    return (evidence > evidence[turned]) | ((evidence == evidence[turned]) & (labels < labels[turned]))


def _links(scores: PileScores, pairs: np.ndarray, chances: np.ndarray) -> RatedSeams:
    """Those that are worth a question, on both faces of two-sided paper."""
    worthy = chances >= LEAST_LINK
    a, b, chances = pairs["a"][worthy], pairs["b"][worthy], chances[worthy]
    back_a, back_b = scores.lattice.on_the_back(Side.RIGHT, a, b)
    backs = _rated(scores, back_a, back_b, chances).where(np.minimum(back_a, back_b) >= 0)
    return _rated(scores, a, b, chances).plus(backs)


def _rated(scores: PileScores, a: np.ndarray, b: np.ndarray, confidence: np.ndarray) -> RatedSeams:
    seams = np.column_stack([np.zeros_like(a), a, b])
    return RatedSeams(seams, scores.log_odds(Side.RIGHT, a, b), confidence, np.ones(len(a)))
