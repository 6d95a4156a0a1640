"""The score of a seam: the encoder's log odds, the ELM's correction for this case, and the machine's."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.matching.machine import Machine
from engine.matching.reading import FEATURES, forgiving, read
from engine.matching.views import Views
from engine.model.seams import FLIPPED, TURNED, down_sign, seen
from engine.nets.elm import Elm
from engine.nets.priors import priors
from engine.work import in_tiles

RIDGE = 30.0  # lessons that it takes to move one of the ELM's weights
END_IN_STEP = 2.0  # nats of an end's fit that any shred has, once its sides are in step with the machine
OTHER_FACE = 0.8  # of each face's log odds on two-sided paper, since both faces have the same outline
OVERLAPPING = -60.0
PER_TILE = 20_000  # sections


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
        fed["score"] = forgiving(log_odds + self.machine.log_odds(views, fed))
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
