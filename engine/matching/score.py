"""The score of a seam: the encoder's log odds, the ELM's correction for this case, and the machine's."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.edges.code import CODE, CODE_UNIT, LAYOUT, SATURATION
from engine.matching.machine import Machine
from engine.matching.products import FIRST, FIRST_SQUARED, PRODUCT, SECOND, slid_products
from engine.matching.views import Views
from engine.model import Side
from engine.model.seams import FLIPPED, TURNED, down_sign, seen
from engine.nets.elm import Elm
from engine.nets.priors import priors
from engine.work import in_tiles

FEATURES = CODE + 10
RIDGE = 30.0  # lessons that it takes to move one of the ELM's weights
SLIDE_SIGMA = 1.1  # steps by which true neighbours lie from where the rest of their cluster puts them
T_AREA = 2.72  # under the curve of those slides, which is a t distribution with 3 degrees of freedom
END_IN_STEP = 2.0  # nats of an end's fit that any shred has, once its sides are in step with the machine
DAMAGED = 3.0  # nats against a seam, beyond which more count for less: a true edge may be folded or torn
DAMAGED_SLOPE = 0.3
DAMAGED_STRIP = 2.0, 0.2  # the same two for strips: a long edge is seldom whole
SAME_LINES = 0.4  # of the layout's products along a strip, which any strip of its page would earn too
BARE_LAYOUT = 1.0  # nats of them in a section, which bare paper earns from any page
AT_MARGINS = 4.0  # nats: the most that the same lines count for between two bare edges
OTHER_FACE = 0.8  # of each face's log odds on two-sided paper, since both faces have the same outline
OVERLAPPING = -60.0
PER_TILE = 20_000  # sections
DRIFT_SIGMA = 0.6  # steps by which the slide changes from one section to the next
REACH = 4  # steps each way that two edges may slide to fit
STRIP_REACH = 12  # and that a section of a strip may, which can be crumpled, or photographed aslant


class Reading(NamedTuple):
    """What the encoder makes of some seams, on one face."""

    log_odds: np.ndarray
    slide: np.ndarray
    """Steps by which each b would fit better further down."""
    same_page: np.ndarray
    """For strips, the part of the log odds that comes of having the same lines of writing."""
    features: np.ndarray
    """(k, FEATURES): for the ELM."""


class Elms(NamedTuple):
    """What has been learned of this case."""

    sides: Elm
    """It corrects the encoder's log odds of a side seam."""
    ends: Elm
    like_sides: Elm
    """It corrects those again, for rivals that look alike. What it takes off is a seam's `shared` part."""
    like_ends: Elm


def untaught(views: Views) -> Elms:
    """Before they see a case. They share one hidden layer, and start from the priors for shreds."""
    blank = Elm.untaught(FEATURES, RIDGE, np.random.default_rng(0))
    return Elms(*(blank._replace(output=output * views.pieces.chopped) for output in priors()))


def as_encoded(views: Views, seams: np.ndarray) -> np.ndarray:
    """For each seam, the way (0 or `TURNED`) in which its two shreds stand as they were fed."""
    a, b, as_fed = seams["a"], seams["b"], views.pieces.as_fed
    lead = as_fed[a >> 2] * down_sign(a) + as_fed[b >> 2] * down_sign(b)
    both = [views.encoded[a ^ way] & views.encoded[b ^ way] for way in (0, TURNED)]
    # With nothing to choose by, the choice must still be the same from whichever way the seam is seen.
    turn = np.where(np.abs(lead) > 1e-6, lead < 0, np.minimum(a, b) & TURNED)
    return np.where(both[0] == both[1], turn, both[1]).astype(np.int32)


def read(views: Views, seams: np.ndarray) -> Reading:
    shreds, a, b, sections = views.shreds, seams["a"], seams["b"], views.sections
    spans, lags = _facing_spans(views, seams)
    reach = REACH if views.pieces.chopped else STRIP_REACH
    slid = np.zeros((len(spans), 2, 2 * reach + 1), np.float32)
    sums = np.zeros((len(spans), 5, CODE), np.float32)
    if len(a):
        slid_products(shreds.codes.reshape(-1), spans, slid, sums)
    steps = (np.minimum(spans[:, 1], spans[:, 3] + spans[:, 4]) - spans[:, 4].clip(0)).clip(0)
    unit = np.float32(CODE_UNIT**2)

    slides = (spans[:, 4] - lags)[:, None].astype(np.float32) + np.arange(-reach, reach + 1, dtype=np.float32)
    layouts = _saturated(slid[:, 0] * unit)
    log_odds, weights = _over_slides(layouts + slid[:, 1] * unit, slides, sections)
    layout, slide = (weights * layouts).sum(1), (weights * slides).sum(1)
    # Edges that match as well at any slide, such as two straight margins, are alike but show no join.
    anyhow = (sums[:, FIRST, LAYOUT:] * sums[:, SECOND, LAYOUT:]).sum(1) * unit / steps.clip(1)
    log_odds -= anyhow.clip(0)
    if views.pieces.chopped:
        log_odds, same_page = _forgiving(log_odds), np.zeros(len(a), np.float32)
    else:
        say = log_odds.clip(0.01)
        log_odds, layout, anyhow, steps, sums, slide, say = (
            each.reshape(len(a), sections, *each.shape[1:]).sum(1)
            for each in (log_odds, layout, anyhow, steps, sums, say * slide, say)
        )
        # Any two margins are alike, and those of one page have the same lines too. Only their detail tells.
        at_margins = views.bare(a, Side.RIGHT) & views.bare(b, Side.LEFT)
        own = _forgiving(log_odds - np.where(at_margins, 1, SAME_LINES) * layout, *DAMAGED_STRIP)
        same_page = SAME_LINES * (layout - BARE_LAYOUT * sections)
        same_page = np.where(at_margins, same_page.clip(max=AT_MARGINS), same_page)
        sums, anyhow, layout, slide = sums / sections, anyhow / sections, layout / sections, slide / say
        log_odds = own + same_page

    tones = shreds.tones[views.fragments[a]], shreds.tones[views.fragments[b]]
    paper, ink, _ = np.abs(tones[0] - tones[1]).T
    energies = np.log1p(sums[:, FIRST_SQUARED:].sum(2) * unit)
    inked = np.minimum(tones[0][:, 1], tones[1][:, 1]) > 0
    features = np.column_stack(
        [
            np.arcsinh(sums[:, PRODUCT] * (unit / 2)),
            np.arcsinh(anyhow / 2),
            np.arcsinh(log_odds / 3),
            (log_odds - layout).clip(-10, 12) / 1.5,
            energies.mean(1) - 3,
            np.abs(energies[:, 0] - energies[:, 1]) * 2,
            steps / views.pieces.length * 2 - 1,
            np.arcsinh(paper * 100),
            np.arcsinh(ink * 10) * inked,
            inked,
            layout.clip(-6) / 2,
        ]
    ).astype(np.float32)
    present = steps > 0
    return Reading(log_odds * present, slide * present, same_page * present, features * present[:, None])


def _facing_spans(views: Views, seams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each section of each seam: its row for `slid_products`, and its lag before rounding."""
    shreds, a, b, end, sections = views.shreds, seams["a"], seams["b"], seams["end"], views.sections
    first, second = views.edges(a, Side.RIGHT + end), views.edges(b, Side.LEFT + end)
    origins, lengths = shreds.origins.ravel(), shreds.lengths.ravel() * np.int64(1)
    lags = np.where(end, 0, seams["drop"]) + origins[second] - origins[first]
    bounds = np.outer(lengths[first] * (views.exists[a] & views.exists[b]), range(sections + 1)) // sections
    first, second, lags = (each.repeat(sections) for each in (first, second, lags))
    skipped, taken = bounds[:, :-1].ravel(), np.diff(bounds).ravel()
    lags -= skipped
    spans = shreds.starts[first] + skipped, taken, shreds.starts[second], lengths[second], np.rint(lags)
    return np.column_stack(spans).astype(np.int64), lags


def _saturated(layout: np.ndarray) -> np.ndarray:
    return np.minimum(layout, SATURATION * np.arcsinh(layout.clip(0) / SATURATION))


def _over_slides(products: np.ndarray, slides: np.ndarray, sections: int) -> tuple[np.ndarray, np.ndarray]:
    """Each section's log odds with its slide summed out, and the chance of each slide.

    Paper stretches, so the slide drifts from one section to the next: this is the forward pass of a hidden
    Markov model.
    """
    log_odds, chances = np.zeros(len(products), np.float32), np.zeros_like(products)
    tried = np.arange(products.shape[1], dtype=np.float32)
    expected = _t_density(slides[::sections], SLIDE_SIGMA * sections**0.5)
    drifts = _t_density(tried[:, None] - tried, DRIFT_SIGMA)
    for section in range(sections):
        own = np.s_[section::sections]
        most = products[own].max(1, initial=-np.inf)
        weights = expected * np.exp(products[own] - most[:, None])
        total = weights.sum(1)
        log_odds[own], chances[own] = most + np.log(total), weights / total[:, None]
        expected = chances[own] @ drifts
    return log_odds, chances


def _t_density(steps: np.ndarray, sigma: float) -> np.ndarray:
    return (1 + (steps / sigma) ** 2 / 3) ** -2 / (T_AREA * sigma)


def _forgiving(log_odds: np.ndarray, damaged: float = DAMAGED, slope: float = DAMAGED_SLOPE) -> np.ndarray:
    """The same, but that evidence against a seam counts for less beyond so many nats."""
    return log_odds + (1 - slope) * np.logaddexp(0, -log_odds - damaged)


@dataclass(frozen=True, eq=False)
class Scorer:
    """See `engine.assembly.columns.merges.Judge`."""

    views: Views
    machine: Machine
    elms: Elms
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def prior(self, rivals: float) -> float:
        return self.machine.prior(rivals)

    def judged(self, seams: np.ndarray) -> np.ndarray:
        """By both faces of two-sided paper."""
        views, (fed, ways) = self.views, self._as_fed(seams)
        log_odds, slide, fed["shared"] = self._remembered(fed)
        log_odds = np.logaddexp(log_odds, fed["shared"] + self.machine.lost)
        fed["drop"] += slide * ~(fed["end"] | views.exact)
        fed["shared"] = fed["shared"].clip(0)
        fed["shared"] += END_IN_STEP * self.machine.regularity * fed["end"]
        gaps = fed["drop"] + views.tops[fed["b"]] - views.bottoms[fed["a"]]
        fed["score"] = _forgiving(log_odds + self.machine.log_odds(views, fed))
        fed["score"][fed["end"] & (gaps < -0.1 * views.pieces.length)] = OVERLAPPING
        fed["drop"] -= (gaps - self.machine.ends[0]) * fed["end"]
        return seen(fed, ways)

    def as_neighbours(self, seams: np.ndarray) -> np.ndarray:
        """Judged against strangers, and as much against the pieces of the same page."""
        judged = self.judged(seams)
        if self.views.pieces.chopped:
            return judged
        touching = np.log1p(-self.lost_between(seams).clip(max=1 - 1e-6))
        judged["score"] += touching - np.logaddexp(0, judged["shared"] + self.prior(len(self.views.pieces)))
        return judged

    def lost_between(self, seams: np.ndarray) -> np.ndarray:
        """The chance that these pieces, if they lie so on one page, had another between them."""
        if self.views.pieces.chopped:
            return np.zeros(len(seams))
        log_odds, _, shared = self._remembered(self._as_fed(seams)[0])
        return np.exp(shared + self.machine.lost - np.logaddexp(log_odds, shared + self.machine.lost))

    def on_one_face(self, seams: np.ndarray) -> np.ndarray:
        """(3, k): the log odds, slides and `shared` of seams that stand as encoded, without the machine."""
        log_odds, slide, shared, features = read(self.views, seams)
        for end in 0, 1:
            rows = np.flatnonzero((seams["end"] == end) & features.any(1))
            units = self.elms[end].units(features[rows])
            log_odds[rows] += units @ self.elms[end].output
            shared[rows] -= (units @ self.elms[2 + end].output).clip(max=0)
        return np.array([log_odds, slide, shared])

    def _as_fed(self, seams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The seams as they were encoded, at whole steps; and the ways by which they were turned."""
        fed = seen(seams, ways := as_encoded(self.views, seams))
        fed["drop"] = np.where(fed["end"], fed["drop"], np.rint(fed["drop"]) * (not self.views.exact))
        return fed, ways

    def _on_both_faces(self, seams: np.ndarray) -> np.ndarray:
        front = self.on_one_face(seams)
        if not self.views.two_sided:
            return front
        back = self.on_one_face(seen(seams, FLIPPED))
        return np.array(
            [OTHER_FACE * (front[0] + back[0]), (front[1] - back[1]) / 2, OTHER_FACE * (front[2] + back[2])]
        )

    def _remembered(self, seams: np.ndarray) -> np.ndarray:
        """Growth asks about the same seams round after round. The answers are kept in a hash table."""
        if not self._known:
            size = 1 << int(np.log2(128 * len(self.views)))
            self._known.update(keys=np.full(size, -1), answers=np.zeros((size, 3), np.float32))
        slides = np.where(seams["end"], 0, seams["drop"].astype(np.int64).clip(-4000, 4000) + 4096)
        keys = (seams["a"].astype(np.int64) * len(self.views) + seams["b"]) * 8192 + slides
        places = (keys * 0x2545F4914F6CDD1D >> 36) & (len(self._known["keys"]) - 1)
        answers, new = self._known["answers"][places], np.flatnonzero(self._known["keys"][places] != keys)
        if len(new):
            tiles = np.array_split(seams[new], -(-len(new) * self.views.sections // PER_TILE))
            found = (
                in_tiles(self._on_both_faces, tiles) if len(tiles) > 1 else map(self._on_both_faces, tiles)
            )
            answers[new] = np.concatenate(list(found), axis=1).T
            self._known["keys"][places[new]], self._known["answers"][places[new]] = keys[new], answers[new]
        return answers.T
