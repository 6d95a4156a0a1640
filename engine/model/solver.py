"""What a solver supplies: how to propose candidates, how to assemble them, and what else it can do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from engine.model.constraints import Constraints
from engine.model.fragment import Fragment, Pile
from engine.model.join import Join, Side
from engine.model.layout import Layout
from engine.work import Progress


@dataclass(frozen=True)
class Settings:
    """How a case was solved."""

    kind: str
    method: str = "best"
    duplex: bool = False
    seed: int = 0

    def for_kind(self, kind: str) -> "Settings":
        """As a batch of that kind sees them."""
        return replace(self, kind=kind)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that scoring leaves behind. The case keeps it as working data, which it can rebuild."""

    candidates: np.ndarray
    """`JOINS`: the best few for each edge, each join once, seen from either of its fragments."""
    extras: Mapping[str, np.ndarray]
    """Whatever else the kind's scorer and assembly need, as arrays by name."""


CONTACTS = np.dtype(
    [
        ("side", "u1"),  # the `Side` of a against which b lies
        ("length", "<f4"),  # pixels of edge that they share; 0 if they do not touch, or only at a corner
        ("log_odds", "<f4"),  # log-likelihood ratio, joined against unrelated; 0 if they do not touch
        ("overlap", "?"),  # paper lies on paper, beyond what ragged edges explain
    ]
)
"""What a contact scorer says of pairs of fragments as they lie."""


class Surroundings(NamedTuple):
    """What lies round an edge that the operator asks about, in the frame of the edge's fragment."""

    fragments: np.ndarray
    """That fragment, and those near it on its page."""
    poses: np.ndarray
    near: np.ndarray | None
    """The point of the edge that matters, if one does."""


class ContactScorer(Protocol):
    """Judges fragments at any relative pose. It needs no pixels, and knows nothing of decisions."""

    @property
    def prior(self) -> float:
        """The log odds of a placement before any evidence. Adding its contacts' log odds gives its own."""

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """`CONTACTS` (k,), for each b lying at a row of `poses` (k, 3) in the frame of its a."""

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        """`JOINS` seen from `fragment`: the best for that side, searched over the whole pile, best first.

        The search may use all that lies `around` the edge.
        """

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        """The ways that b can lie against a's `side`, best first and at least one, for a join by hand."""


class Learner(Protocol):
    """A contact scorer that learns from the operator's answers as they are given."""

    def learn(self, joins: np.ndarray, accepted: np.ndarray) -> None:
        """Score from now on as these `JOINS` teach, in place of any that were given before."""

    def gains(self, joins: np.ndarray) -> np.ndarray:
        """(k,): how far the answers have raised the log odds of these `JOINS`."""


class Divider(Protocol):
    """A module with these names, by which a large batch is divided into parts (see `engine.parts`)."""

    PART: int
    """The most fragments that are scored and assembled together."""

    def gauge(self, sample: Sequence[Fragment], settings: Settings) -> dict[str, np.ndarray]:
        """What `sketch` and `shortlist` must know of a large batch, such as the size of its pieces."""

    def sketch(self, fragments: Sequence[Fragment], gauge: Mapping[str, np.ndarray]) -> np.ndarray:
        """A row of a few kB for each fragment, from which its likely neighbours can be found."""

    def shortlist(
        self,
        sketches: np.ndarray,
        gauge: Mapping[str, np.ndarray],
        styles: np.ndarray,
        open_sides: np.ndarray,
        asking: np.ndarray,
        progress: Progress,
    ) -> np.ndarray:
        """`JOINS`: the best few for each edge, found without trying all pairs, with their chances.

        Only the `open_sides` (n, 4) take part, and each join has a fragment that is `asking` (n,).
        Pieces of one page have `styles` (n, d) that lie near each other.
        """

    def bridges(
        self, sketches: np.ndarray, gauge: Mapping[str, np.ndarray], joins: np.ndarray, open_sides: np.ndarray
    ) -> np.ndarray:
        """(2, k): pairs of fragments whose clusters probably meet, though no seam shows it."""


class Solver(Protocol):
    """A module with these names. Each function gives the same result for the same arguments."""

    __name__: str
    WORKING_VERSION: int
    """Raised whenever the stored `Evidence` changes its meaning, so that cases score their pieces again."""
    SHARES_OUT: bool
    """Whether it sends out tasks of its own. If not, each call of `propose` or `assemble` is one task."""
    LEARNS: bool
    """Whether its scorer is a `Learner`."""
    DIVIDER: Divider | None
    """Without one, a batch is solved whole, whatever its size."""

    def propose(
        self,
        fragments: Sequence[Fragment],
        pile: Pile,
        settings: Settings,
        progress: Progress,
    ) -> Evidence:
        """Score the fragments against each other."""

    def scorer(self, pile: Pile, evidence: Evidence, settings: Settings) -> ContactScorer:
        """Cheap to make, since the editor needs one for a single decision."""

    def assemble(
        self,
        pile: Pile,
        evidence: Evidence,
        settings: Settings,
        constraints: Constraints,
        members: np.ndarray,
        progress: Progress,
    ) -> Layout:
        """Lay out the fragments whose indices are in `members`, and leave the rest unplaced.

        Every accepted join between members is among the layout's joins, and no forbidden one is.
        """
