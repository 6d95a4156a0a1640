"""The operator's decisions, as the assembler must heed them."""

import numpy as np

from engine.assembly.columns.clusters import Clusters
from engine.assembly.columns.merges import SAME_PLACE, Assembly, grown
from engine.matching.poses import facing, joins_of
from engine.matching.score import Scorer
from engine.matching.views import Views
from engine.model import Constraints, Join, join_at, join_table
from engine.model.join import unordered_keys
from engine.model.seams import FLIPPED, joined, seen
from engine.model.tables import clusters_of

CERTAIN = 400.0  # log odds that no evidence outweighs
FORBIDDEN = -10 * CERTAIN


class Rulings:
    def __init__(self, views: Views, constraints: Constraints, members: np.ndarray) -> None:
        self._views, self._constraints = views, constraints
        wanted = np.isin(np.arange(len(views.pile)), np.setdiff1d(members, list(constraints.aside)))
        self.absent = np.any((~wanted[views.fragments] & views.exists).reshape(-1, 4), axis=1)
        """bool, for each piece."""
        self._standing, self.accepted = (
            self._seams_of(constraints.standing),
            self._seams_of(constraints.accepted),
        )
        """`SEAMS`. A join by hand that is not square on cannot be one; the editor holds it all the same."""
        self._accepted = np.sort(_keys(self.accepted))
        pairs = (
            views.of_fragment[np.array([join[:2] for join in constraints.rejected], int).reshape(-1, 2)] >> 2
        )
        self._rejected = unordered_keys(*pairs.T)
        self._bordered = views.of_fragment[[border.fragment for border in constraints.borders]] >> 2

    def _seams_of(self, joins: tuple[Join, ...]) -> np.ndarray:
        table = join_table((join, 0, 1, 1) for join in joins)
        seams, _, length, _ = facing(self._views, table["a"], table["b"], table["pose"])
        return seams[(length > 0) & ~self.absent[seams["a"] >> 2] & ~self.absent[seams["b"] >> 2]]

    def __bool__(self) -> bool:
        return bool(len(self.accepted) or len(self._rejected) or len(self._bordered) or self.absent.any())

    def is_accepted(self, seams: np.ndarray) -> np.ndarray:
        return np.isin(_keys(seams), self._accepted)

    def forbids(self, seams: np.ndarray) -> np.ndarray:
        views, a, b = self._views, seams["a"] >> 2, seams["b"] >> 2
        forbidden = self.absent[a] | self.absent[b]
        suspect = np.isin(unordered_keys(a, b), self._rejected) | np.isin([a, b], self._bordered).any(0)
        rows = np.flatnonzero(suspect)
        for way in (0, FLIPPED)[: 1 + views.two_sided]:
            joins = joins_of(views, seen(seams[rows], way))
            verdicts = [self._constraints.forbids(join_at(joins, n), views.pile) for n in range(len(rows))]
            forbidden[rows] |= np.array(verdicts, bool)
        return forbidden

    def imposed(self, clusters: Clusters, judge: "Ruled") -> Assembly:
        """The clusters with every accepted seam made. Groups that lie otherwise are made anew.

        Where the case has pages already, they take the place of these clusters.
        """
        if len(self._standing):
            loose = Assembly.of(Clusters.loose(clusters.pieces), judge)
            clusters = grown(loose, self._standing, judge, -np.inf).clusters
        count, (a, b) = len(clusters.labels), (self.accepted[end] >> 2 for end in "ab")
        moves = clusters.moves_for(self.accepted)
        made = (moves.host == moves.guest) & (moves.way == 0) & (moves.columns == 0)
        groups = clusters_of(count, a, b)
        lifted = self.absent | np.isin(groups, groups[a[~made | (np.abs(moves.drop) > SAME_PLACE)]])
        held = clusters.contacts()
        clusters = clusters.held_by(held[~lifted[held["a"] >> 2] & ~lifted[held["b"] >> 2]])
        return grown(Assembly.of(clusters, judge), joined(self.accepted), judge, -np.inf)


class Ruled:
    """A scorer that is certain of what the operator has decided."""

    def __init__(self, scorer: Scorer, rulings: Rulings, boldness: float = 0) -> None:
        """`boldness` is added to every seam. The prior takes half of it back, so that loops gain most."""
        self.scorer, self._rulings, self._boldness = scorer, rulings, boldness

    def prior(self, rivals: float) -> float:
        return self.scorer.prior(rivals) - self._boldness / 2

    def judged(self, seams: np.ndarray) -> np.ndarray:
        judged = self.scorer.judged(seams)
        judged["score"] += self._boldness
        if self._rulings:
            judged["score"][self._rulings.forbids(seams)] = FORBIDDEN
            judged["score"][self._rulings.is_accepted(seams)] = CERTAIN
        return judged


def _keys(seams: np.ndarray) -> np.ndarray:
    """The same for a seam however its paper lies."""
    flipped = np.where(seams["a"] < seams["b"], seams["a"], seams["b"]) & 3
    seams = seen(seams, flipped)
    return (seams["a"].astype(np.int64) << 31 | seams["b"]) * 2 + seams["end"]
