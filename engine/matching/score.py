"""The score of a seam: the encoder's log odds, the ELM's correction for this case, and the machine's."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.edges.shreds import CODE_UNIT
from engine.matching.machine import Machine
from engine.matching.products import CODE, REACH, slid_products
from engine.matching.views import Views
from engine.model import Side
from engine.model.seams import FLIPPED, TURNED, down_sign, seen
from engine.nets.elm import Elm
from engine.work import in_tiles

FEATURES = CODE + 10
RIDGE = 30.0  # lessons that it takes to move one of the ELM's weights
SLIDE_SIGMA = 1.1  # steps by which true neighbours lie from where the rest of their cluster puts them
TAUGHT_STEPS = 80  # the length of the encoder's lessons
REPETITION = (
    0.4  # longer seams are discounted by this power: each line of text repeats the last one's evidence
)
END_IN_STEP = 1.5  # nats of an end's fit that any shred has, once its sides are in step with the machine
LINED_UP = 2.0  # nats that two edges earn from lines of writing that run on exactly
DAMAGED = 3.0  # nats against a seam, beyond which more count for less: a true edge may be folded or torn
DAMAGED_SLOPE = 0.3
OTHER_FACE = 0.8  # of each face's log odds on two-sided paper, since both faces have the same outline
OVERLAPPING = -60.0
PER_TILE = 20_000  # seams


class Reading(NamedTuple):
    """What the encoder makes of some seams, on one face."""

    log_odds: np.ndarray
    slide: np.ndarray
    """Steps by which each b would fit better further down."""
    features: np.ndarray
    """(k, FEATURES): for the ELM."""


def untaught(seed: int) -> tuple[Elm, Elm]:
    """For sides and for ends."""
    rng = np.random.default_rng(seed)
    return Elm.untaught(FEATURES, RIDGE, rng), Elm.untaught(FEATURES, RIDGE, rng)


def as_encoded(views: Views, seams: np.ndarray) -> np.ndarray:
    """For each seam, the way (0 or `TURNED`) in which its two shreds stand as they were fed."""
    a, b, as_fed = seams["a"], seams["b"], views.pieces.as_fed
    lead = as_fed[a >> 2] * down_sign(a) + as_fed[b >> 2] * down_sign(b)
    both = [views.encoded[a ^ way] & views.encoded[b ^ way] for way in (0, TURNED)]
    # With nothing to choose by, the choice must still be the same from whichever way the seam is seen.
    turn = np.where(np.abs(lead) > 1e-6, lead < 0, np.minimum(a, b) & TURNED)
    return np.where(both[0] == both[1], turn, both[1]).astype(np.int32)


def read(views: Views, seams: np.ndarray) -> Reading:
    shreds, a, b, end = views.shreds, seams["a"], seams["b"], seams["end"]
    first, second = views.edges(a, Side.RIGHT + end), views.edges(b, Side.LEFT + end)
    origins, lengths = shreds.origins.ravel(), shreds.lengths.ravel() * np.int64(1)
    lags = np.where(end, 0, seams["drop"]) + origins[second] - origins[first]
    both = views.exists[a] & views.exists[b]
    spans = np.column_stack(
        [shreds.starts[first], lengths[first] * both, shreds.starts[second], lengths[second]]
    )
    slid, parts = np.zeros((len(a), 2 * REACH + 1), np.float32), np.zeros((len(a), CODE + 5), np.float32)
    slid_products(
        shreds.codes.reshape(-1), shreds.stripes, spans, np.rint(lags).astype(np.int64), slid, parts
    )
    parts[:, : CODE + 3] *= CODE_UNIT**2

    slides = (np.rint(lags) - lags).astype(np.float32)[:, None] + np.arange(
        -REACH, REACH + 1, dtype=np.float32
    )
    likely = slid * np.float32(CODE_UNIT**2) - (slides / SLIDE_SIGMA) ** 2 / 2
    most = likely.max(1, initial=-np.inf)
    weights = np.exp(likely - most[:, None])
    log_odds = most + np.log(weights.sum(1) / (np.sqrt(2 * np.pi) * SLIDE_SIGMA))
    # Edges that match as well at any slide, such as two straight margins, are alike but show no join.
    log_odds -= parts[:, CODE].clip(0)
    log_odds *= (TAUGHT_STEPS / parts[:, -1].clip(TAUGHT_STEPS)) ** REPETITION
    log_odds += (1 - DAMAGED_SLOPE) * np.logaddexp(0, -log_odds - DAMAGED)

    tones = shreds.tones[views.fragments[a]], shreds.tones[views.fragments[b]]
    paper, ink, _ = np.abs(tones[0] - tones[1]).T
    energies, inked = np.log1p(parts[:, CODE + 1 : CODE + 3]), np.minimum(tones[0][:, 1], tones[1][:, 1]) > 0
    features = np.column_stack(
        [
            np.arcsinh(parts[:, : CODE + 1] / 2),
            np.arcsinh(log_odds / 3),
            log_odds.clip(-10, 20) / 10,
            energies.mean(1) - 3,
            np.abs(energies[:, 0] - energies[:, 1]) * 2,
            parts[:, -1] / views.pieces.length * 2 - 1,
            np.arcsinh(paper * 100),
            np.arcsinh(ink * 10) * inked,
            inked,
            parts[:, CODE + 3] * 2,
        ]
    )
    present = parts[:, -1] > 0
    slide = (weights * slides).sum(1) / weights.sum(1)
    return Reading(log_odds * present, slide * present, features.astype(np.float32) * present[:, None])


@dataclass(frozen=True, eq=False)
class Scorer:
    """See `engine.assembly.columns.merges.Judge`."""

    views: Views
    machine: Machine
    elms: tuple[Elm, Elm]
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def prior(self, rivals: float) -> float:
        return self.machine.prior(rivals)

    def judged(self, seams: np.ndarray) -> np.ndarray:
        """By both faces of two-sided paper."""
        views, ways = self.views, as_encoded(self.views, seams)
        fed = seen(seams, ways)
        fed["drop"] = np.where(fed["end"], fed["drop"], np.rint(fed["drop"]))
        log_odds, slide, fed["lined_up"] = self._remembered(fed)
        fed["drop"] += slide * ~fed["end"]
        fed["lined_up"] += END_IN_STEP * fed["end"]
        gaps = fed["drop"] + views.tops[fed["b"]] - views.bottoms[fed["a"]]
        fed["score"] = log_odds + self.machine.log_odds(views, fed)
        fed["score"][fed["end"] & (gaps < -0.1 * views.pieces.length)] = OVERLAPPING
        fed["drop"] -= (gaps - self.machine.ends[0]) * fed["end"]
        return seen(fed, ways)

    def on_one_face(self, seams: np.ndarray) -> np.ndarray:
        """(3, k): the log odds, slides and `lined_up` of seams that stand as encoded, without the machine."""
        log_odds, slide, features = read(self.views, seams)
        for end, elm in enumerate(self.elms):
            rows = np.flatnonzero((seams["end"] == end) & features.any(1))
            log_odds[rows] += elm.correction(features[rows])
        return np.array([log_odds, slide, LINED_UP * (features[:, -1] / 2).clip(0) ** 2 * ~seams["end"]])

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
            tiles = np.array_split(seams[new], -(-len(new) // PER_TILE))
            found = (
                in_tiles(self._on_both_faces, tiles) if len(tiles) > 1 else map(self._on_both_faces, tiles)
            )
            answers[new] = np.concatenate(list(found), axis=1).T
            self._known["keys"][places[new]], self._known["answers"][places[new]] = keys[new], answers[new]
        return answers.T
