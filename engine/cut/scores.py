"""What scoring leaves behind: the log odds of any seam, and what is known of each piece alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from engine.cut.lattice import Lattice
from engine.cut.ranking import find, pair_keys
from engine.model import Pile, Side

SOFTENING = 12.0  # nats; scores far beyond this come from much ink, not from more certainty
STRIP_SOFTENING = 48.0  # the same along a whole strip, which crosses many more lines
WORST = -9.0  # nats; a true seam can look this bad where a blot or a fold spoils it
BETTER_READING = 0.25  # its weight against the worse one's, where a seam is read both ways up
PAIRS_AT_ONCE = 256  # their codes then stay in the cache


@dataclass(frozen=True, eq=False)
class SideScores:
    """The seams on one side of the nodes. Methods take paired lists of nodes, or a column and a row."""

    first: np.ndarray
    second: np.ndarray
    """(nodes, size) each: a seam scores the dot product of its first node's code and its second's."""
    shortlist: np.ndarray
    """`SCORED`, by (a, b). Where pieces can slide along a seam, each edge's best seams are listed here with
    their slides and exact scores, and the codes stand in for the rest."""
    chance: np.ndarray
    """(2, nodes): what each node scores by chance, as a seam's first node and as its second."""

    def of(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Log-likelihood ratios, joined against unrelated."""
        if a.ndim == 1:
            runs = [slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(a) + 1, PAIRS_AT_ONCE)]
            parts = [np.vecdot(self.first[a[run]], self.second[b[run]], dtype=np.float32) for run in runs]
            scores = np.concatenate(parts)
        else:
            scores = np.matmul(self.first[a.ravel()], self.second[b.ravel()].T, dtype=np.float32)
            scores = scores if a.shape[1] == 1 and b.shape[0] == 1 else scores.T
        if len(self.shortlist):
            found, where = find(self._keys, pair_keys(a, b))
            scores[found] = self.shortlist["score"][where]
        return scores - self.chance[0][a] - self.chance[1][b]

    def slides(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """How many pixels further along each seam b fits best; 0 if it is not on the shortlist."""
        slides = np.zeros(len(a))
        found, where = find(self._keys, pair_keys(a, b))
        slides[found] = self.shortlist["slide"][where]
        return slides

    def among(self, nodes: np.ndarray, numbers: np.ndarray) -> "SideScores":
        """See `PileScores.among`. `numbers` gives each old node's new number, or -1."""
        listed = self.shortlist.copy()
        listed["a"], listed["b"] = numbers[listed["a"]], numbers[listed["b"]]
        first, second = (codes[nodes].astype(np.float32) for codes in (self.first, self.second))
        return SideScores(
            first, second, listed[(listed["a"] >= 0) & (listed["b"] >= 0)], self.chance[:, nodes]
        )

    @cached_property
    def _keys(self) -> np.ndarray:
        return pair_keys(self.shortlist["a"], self.shortlist["b"])


@dataclass(frozen=True, eq=False)
class Appearance:
    """What each fragment shows on its own, as it was scanned."""

    depths: np.ndarray
    """(fragments, 4): pixels of blank paper along each `Side`."""
    borders: np.ndarray
    """(fragments, 4): the log odds that each `Side` is the border of a page."""
    profiles: np.ndarray
    """(fragments, bands, rows): the mean ink by pixel row of equal upright bands, from left to right."""
    way_up: np.ndarray
    """(fragments, 4): `way_up.quarter_turn_evidence`; zero for a grid, whose pieces stand upright."""
    lengthwise_skew: np.ndarray
    """(fragments,): radians by which writing that runs along a strip is turned clockwise from its edge,
    or NaN if it has none."""


@dataclass(frozen=True, eq=False)
class PileScores:
    lattice: Lattice
    sides: tuple[SideScores, ...]
    """For each of `lattice.sides`."""
    appearance: Appearance
    turn_log_odds: float = 0.0
    """That two neighbours were scanned opposite ways up."""

    def log_odds(self, side: int, a: np.ndarray, b: np.ndarray, *, both_faces: bool = True) -> np.ndarray:
        """Of seams, joined against unrelated, for paired lists of nodes or for a column and a row."""
        lattice, scores = self.lattice, self._one_face(side, a, b)
        if both_faces and (lattice.backs >= 0).any():
            back_a, back_b = lattice.on_the_back(side, a, b)
            scores += np.where((back_a >= 0) & (back_b >= 0), self._one_face(side, back_a, back_b), 0)
        if lattice.turning:
            scores += self.turn_log_odds * ((a >= lattice.fragments) != (b >= lattice.fragments))
        softening = STRIP_SOFTENING if len(self.sides) == 1 else SOFTENING
        softened = softening * np.arcsinh(scores / softening)
        return np.where(softened > 0, softened, WORST * np.tanh(softened / WORST))

    def offsets(self, seams: np.ndarray) -> np.ndarray:
        """(k, 2): from centre to centre across a table of seams, each at its best slide."""
        offsets = np.zeros((len(seams), 2))
        for side, scores in enumerate(self.sides):
            chosen = seams[:, 0] == side
            _, a, b = seams[chosen].T
            offsets[chosen] = self.lattice.offsets(side, a, b, scores.slides(a, b))
        return offsets

    def among(self, fragments: np.ndarray) -> "PileScores":
        """For these fragments alone, in rising order and numbered from 0, with codes that multiply fast."""
        lattice = self.lattice
        nodes = np.append(fragments, lattice.turned(fragments)) if lattice.turning else fragments
        numbers = np.full(lattice.nodes + 1, -1)
        numbers[nodes] = np.arange(len(nodes))
        return replace(
            self,
            lattice=Lattice(
                lattice.sides, lattice.boxes[nodes], numbers[lattice.backs[nodes]], len(fragments)
            ),
            sides=tuple(side.among(nodes, numbers) for side in self.sides),
            appearance=Appearance(
                **{name: array[fragments] for name, array in _arrays(self.appearance).items()}
            ),
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """For `Evidence.extras`."""
        arrays = {"boxes": self.lattice.boxes[: self.lattice.fragments], **_arrays(self.appearance)}
        for side, scores in enumerate(self.sides):
            arrays |= {f"{name}{side}": array for name, array in _arrays(scores).items()}
        return arrays | {"turn_log_odds": np.array(self.turn_log_odds)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], pile: Pile, kind: str) -> "PileScores":
        lattice = Lattice.of(pile, kind, arrays["boxes"], turning=len(arrays["first0"]) > len(pile))
        sides = tuple(
            SideScores(*(arrays[f"{field.name}{side:d}"] for field in fields(SideScores)))
            for side in lattice.sides
        )
        appearance = Appearance(*(arrays[field.name] for field in fields(Appearance)))
        return cls(lattice, sides, appearance, float(arrays["turn_log_odds"]))

    def _one_face(self, side: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        scores = self.sides[side].of(a, b)
        if not self.lattice.turning:
            return scores
        # Upside down, the same two edges are read by the other ELM of each pair, and lined up by their
        # other ends. A true seam is good both ways, and a chance match seldom is.
        again = self.sides[Side.RIGHT].of(self.lattice.turned(b), self.lattice.turned(a))
        return np.minimum(scores, again) + BETTER_READING * np.abs(scores - again)


def _arrays(record: SideScores | Appearance) -> dict[str, np.ndarray]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
