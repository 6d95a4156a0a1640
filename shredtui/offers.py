"""The gallery's list: what the engine offers for one place, fetched as deep as the operator goes."""

from dataclasses import dataclass, replace

from engine.case import Case, Filter, Offer
from engine.model import Side
from shredtui.places import Point

FIRST_FETCH = 19  # one more than the largest screenful, to know whether there are more


class Offers:
    def __init__(self, case: Case, fragment: int, side: Side, point: Point, only: Filter) -> None:
        self._case, self._place, self._point, self._only = case, (fragment, side), point, only
        self.listed: list[Offer] = []
        self.complete = False
        """Whether the engine has no more."""
        self.fetch(FIRST_FETCH)

    def fetch(self, count: int) -> None:
        """List at least so many, if there are. Those listed already keep their numbers."""
        if self.complete or count <= len(self.listed):
            return
        count = max(count, 2 * len(self.listed))
        found = self._case.gallery(*self._place, count, only=self._only, near=self._point)
        known = {offer.join for offer in self.listed}
        self.listed += [offer for offer in found if offer.join not in known]
        self.complete = len(found) < count


@dataclass(frozen=True)
class FilterChoice:
    title: str
    field: str
    value: object

    def is_on(self, only: Filter) -> bool:
        return bool(getattr(only, self.field) is self.value)

    def toggled(self, only: Filter) -> Filter:
        value = getattr(Filter(), self.field) if self.is_on(only) else self.value
        return replace(only, **{self.field: value})  # type: ignore[arg-type]


def filter_choices(case: Case) -> list[FilterChoice]:
    batches = case.batches if len(case.batches) > 1 else []
    return [
        FilterChoice("from other pages", "elsewhere", True),
        FilterChoice("with ink", "ink", True),
        FilterChoice("blank", "ink", False),
        FilterChoice("page edge", "page_edge", True),
        FilterChoice("margin line", "margin_line", True),
        FilterChoice("same paper shade", "same_shade", True),
        *(FilterChoice(f"batch {n + 1} ({batch.kind})", "batch", n) for n, batch in enumerate(batches)),
    ]
