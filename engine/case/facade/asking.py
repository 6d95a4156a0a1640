"""The questions and choices that are put to an operator."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from engine.case.choices import Words
from engine.case.facade.part import CasePart
from engine.case.filters import Filter
from engine.case.preview import Preview
from engine.case.queue import Question
from engine.case.requests import Requests
from engine.case.store import StorageError
from engine.editor.edges import Edge
from engine.editor.exchanges import Exchange
from engine.editor.gallery import Offer
from engine.editor.laying import Laying, laid
from engine.editor.rules import Conflict
from engine.model import Join, Side
from engine.work import repeatable


class Asking(CasePart):
    def questions(self, count: int | None = None) -> list[Question]:
        """The head of the review queue, less what colleagues are looking at. Cost grows with `count`."""
        with self._now() as view:
            return list(islice(view.questions(), count))

    def claim(self, join: Join) -> bool:
        """Keep colleagues off this question, in place of the last one. False if one of them has it."""
        with suppress(StorageError):
            return self.store.read_only or self.recorder.claims.take(join.a, join.b)
        return True

    def words(self, join: Join) -> Words:
        with self._now() as view:
            return view.choices.words(join)

    def find(self, a: str, b: str, side: str) -> Join:
        """The join that these words mean: the one made, queued or already decided, or else the likeliest."""
        with self._now() as view:
            return view.choices.find(a, b, side)

    def alternatives(self, join: Join, count: int = 9) -> list[Question]:
        """What could lie where b does, against a: the join itself and its rivals, best first, seen from a."""
        with self._now() as view:
            return view.choices.alternatives(join, count)

    def ways(self, a: int, b: int, side: Side) -> list[Question]:
        """How b can lie on that side of a on the upright page, likeliest first, for a join by hand."""
        with self._now() as view:
            return view.choices.ways(a, b, side)

    def gallery(
        self,
        fragment: int,
        side: Side,
        count: int = 12,
        only: Filter | None = None,
        near: Sequence[float] | None = None,
    ) -> list[Offer]:
        """What could lie against a side (own frame) of a fragment, judged by the whole cluster round it.

        `near` is a point in the fragment's frame, which picks one stretch of a long or torn edge.
        """
        with self._now() as view, repeatable():  # its products are small, and threads would only slow them
            return view.choices.gallery(fragment, side, count, only or Filter(), near)

    def exchange(self, join: Join) -> Exchange | None:
        """If the join is a seam at which two pages could exchange parts, the two readings.

        Accepting `made` keeps the pages as they are, and accepting `other` makes the exchange.
        """
        with self._now() as view:
            return view.choices.exchange(join)

    def open_edges(self, fragment: int) -> list[Edge]:
        """Those of the fragment's cluster, most promising first."""
        with self._now() as view:
            return view.choices.open_edges(fragment)

    def preview(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Preview:
        """What `accept` would do. Nothing is written."""
        with self._now() as view:
            request = Requests(self.recorder, view.choices).answer("accept", join, confidence, alone=alone)
            try:
                return Preview(self._ledger.stored, self.recorder.attempt(*request), join, alone=alone)
            except Conflict as conflict:
                raise self.recorder.refusal(conflict) from None


class Advice(CasePart):
    """What the screens need in order to show a join."""

    def sides_of(self, fragment: int) -> tuple[Side, ...]:
        with self._now() as view:
            return view.choices.sides_of(fragment)

    def joins_at(self, fragments: np.ndarray) -> np.ndarray:
        """The layout's joins that have an end at one of these, without going through them all."""
        with self._now() as view:
            return view.choices.work.joins.at(fragments)

    def facing(self, join: Join) -> Side:
        """The edge of a at which b lies, or beyond which it lies if the join is a gap."""
        with self._now() as view:
            return view.choices.facing(join)

    def upright(self, join: Join) -> tuple[Join, float]:
        """The join seen from its left or upper fragment, and that fragment's turn on the upright page."""
        with self._now() as view:
            return view.choices.upright(join)

    def rate(self, join: Join) -> Question:
        """The join with its probability."""
        with self._now() as view:
            return view.choices.rate(join)

    def candidates(self, fragment: int, side: Side | None = None, count: int = 9) -> list[Question]:
        """The best joins for one side (own frame) of a fragment, or for any, that decisions still allow."""
        with self._now() as view:
            return view.choices.candidates(fragment, side, count)

    def laid(self, at: Join, centre: np.ndarray, reach: np.ndarray, *, alone: bool) -> Laying:
        """See `engine.editor.laying.laid`."""
        with self._now() as view:
            return laid(view.choices.work, at, centre, reach, alone=alone)

    def parted_by(self, join: Join) -> np.ndarray:
        """The fragments that `split` would take off; none if it would be refused."""
        with self._now() as view:
            return view.choices.parted_by(join)
