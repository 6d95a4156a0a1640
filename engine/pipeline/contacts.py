"""The scorer as the editor asks it: about fragments at poses (see `engine.model.ContactScorer`)."""

from functools import cached_property

import numpy as np

from engine.assembly.columns.clusters import Clusters
from engine.errors import InputError
from engine.kinds import FOUR_SIDES, LONG_SIDES
from engine.matching.places import WINDOW, any_stagger, places_beside
from engine.matching.poses import KERF, facing, joins_of
from engine.matching.refit import after_decisions
from engine.matching.score import Scorer, as_encoded
from engine.matching.search import Search
from engine.matching.views import Views
from engine.model import CONTACTS, Join, Side, join_at
from engine.model.seams import FLIPPED, TURNED, joined, seams_of, seen
from engine.model.solver import Surroundings
from engine.model.tables import swapped

WAYS = 12  # that `align` offers
SLIDE_STEP = 3  # steps between the slides that it tries, each of which may then slide a little
PER_PLACE = 24  # shreds that are judged in full for one place, at least


class Contacts:
    def __init__(self, scorer: Scorer) -> None:
        self._untaught = self._scorer = scorer
        self._views = scorer.views
        self.prior = scorer.prior(len(scorer.views.pieces))

    @cached_property
    def _search(self) -> Search:
        return Search(self._views)

    def learn(self, joins: np.ndarray, accepted: np.ndarray) -> None:
        """See `engine.model.solver.Learner`."""
        seams, _, length, _ = facing(self._views, joins["a"], joins["b"], joins["pose"])
        self._scorer = after_decisions(self._untaught, seams[length > 0], accepted[length > 0])

    def gains(self, joins: np.ndarray) -> np.ndarray:
        """See `engine.model.solver.Learner`."""
        seams, _, length, _ = facing(self._views, joins["a"], joins["b"], joins["pose"])
        seams = seen(seams, as_encoded(self._views, seams))
        return (self._scorer.on_one_face(seams)[0] - self._untaught.on_one_face(seams)[0]) * (length > 0)

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        found = np.zeros(len(a), CONTACTS)
        seams, found["side"], found["length"], found["overlap"] = facing(self._views, a, b, poses)
        seams, views = seams[found["length"] > 0], self._views
        # The caller adds the two faces of a piece together, and here each is judged by both.
        faces = 1 + (views.exists[seams["a"] ^ FLIPPED] & views.exists[seams["b"] ^ FLIPPED])
        found["log_odds"][found["length"] > 0] = self._scorer.as_neighbours(seams)["score"] / faces
        return found

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        around = around or Surroundings(np.array([fragment]), np.zeros((1, 3)), None)
        views, scorer = self._views, self._scorer
        view, room = views.of_fragment[fragment], np.ones(6 * len(views.pieces), bool)
        asking = np.arange(len(views.pieces)) == view >> 2
        clusters, staggers = self._cluster(fragment, side, around), any_stagger(scorer.machine, views)
        places = places_beside(views, scorer.machine, clusters, room, asking, staggers, once=False)
        anchors = places.anchors
        own = np.minimum(anchors["a"], anchors["b"])
        anchors = seen(anchors, (own ^ view) & 3)
        forwards = anchors["a"] == view
        wanted = (anchors["end"] + 2 * ~forwards == side) & ((own ^ view) & FLIPPED == 0)
        if around.near is not None and side % 2 == 0:
            apart = np.where(forwards, anchors["drop"], -anchors["drop"]) - around.near[1] / views.shreds.step
            wanted &= np.abs(apart) < (views.pieces.length + WINDOW) / 2
        each = max(PER_PLACE, 2 * count // max(int(wanted.sum()), 1))
        rough = self._search.best_for(places.where(wanted), room, each)
        seams = scorer.as_neighbours(rough)
        usual = scorer.machine.log_odds(views, seen(seams, as_encoded(views, seams)))
        seams = seams[np.argsort(-np.maximum(seams["score"], rough["score"] + usual), kind="stable")]
        table = joins_of(views, seams)
        return _distinct(
            swapped(table, table["a"] != fragment), WINDOW * float(views.shreds.step[0]) / 2, count
        )

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        views, ways = self._views, []
        if side not in (FOUR_SIDES if views.pieces.chopped else LONG_SIDES):
            ends = ", or end to end" * views.pieces.chopped
            raise InputError(f"these pieces join only side by side{ends}")
        own = views.of_fragment[a] ^ (side >= Side.LEFT)
        for other in views.of_fragment[b], views.of_fragment[b] ^ TURNED:
            below = views.bottoms[own] - views.tops[other]
            least = 0.1 * views.pieces.length
            drops = np.arange(views.tops[own] - views.bottoms[other] + least, below - least, SLIDE_STEP)
            drops = np.array([below + self._scorer.machine.ends[0]]) if side % 2 else np.append(drops, 0)
            ways.append(seams_of(np.full(len(drops), own), np.array(other), side % 2 == 1, drops))
        seams = self._scorer.as_neighbours(joined(*ways))
        seams["score"] -= (
            2 * np.abs(views.pieces.as_fed[[own >> 2, other >> 2]]).min() * _at_odds(seams, views)
        )
        table = joins_of(views, seams[np.argsort(-seams["score"], kind="stable")])
        table = _distinct(table, 2 * SLIDE_STEP * float(views.shreds.step[0]), WAYS)
        return [join_at(table, row) for row in range(len(table))]

    def _cluster(self, fragment: int, side: Side, around: Surroundings) -> Clusters:
        """The fragment with those around it, less any that lie in the place which is asked about."""
        views, clusters = self._views, Clusters.loose(self._views.pieces)
        (x, y, turn), shown = (
            (around.poses / [*views.shreds.step.repeat(2), 1]).T,
            views.of_fragment[around.fragments],
        )
        columns, own = np.rint(x / (views.width + KERF)).astype(int), around.fragments == fragment
        outwards = 1 if side < Side.LEFT else -1
        in_the_way = (columns == 0) & (outwards * y > 0) if side % 2 else columns == outwards
        kept = own | ~in_the_way & (np.abs(np.sin(turn)) < 0.5)
        pieces = shown[kept] >> 2
        clusters.labels[pieces], clusters.columns[pieces], clusters.y[pieces] = (
            shown[own][0] >> 2,
            columns[kept],
            y[kept],
        )
        clusters.ways[pieces] = (shown[kept] ^ (np.cos(turn[kept]) < 0)) & 3
        return clusters


def _at_odds(seams: np.ndarray, views: Views) -> np.ndarray:
    """Whether the two shreds' points would face different ways."""
    down = [np.sign(views.pieces.as_fed[seams[end] >> 2]) * (1 - 2 * (seams[end] & TURNED)) for end in "ab"]
    return down[0] * down[1] < 0


def _distinct(table: np.ndarray, apart: float, count: int) -> np.ndarray:
    """The first `count` of the `JOINS`, less those that lie nearly as an earlier one does."""
    chosen: list[int] = []
    heights: dict[tuple[int, bool], list[float]] = {}
    for row, (b, (_, y, turn)) in enumerate(zip(table["b"].tolist(), table["pose"].tolist(), strict=True)):
        earlier = heights.setdefault((b, abs(turn) > 1), [])
        if len(chosen) < count and all(abs(y - other) > apart for other in earlier):
            earlier.append(y)
            chosen.append(row)
    return table[chosen]
