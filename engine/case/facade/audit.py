"""Who decided what, and what that demands of the pages."""

import numpy as np

from engine.case import checking
from engine.case.decisions import read_joins
from engine.case.facade.part import CasePart
from engine.case.log import EVENTS, Entry
from engine.case.remaining import Remaining
from engine.model import Constraints, Join
from engine.traits import SeamInk


class Audit(CasePart):
    def standing(self, *actions: str) -> list[Entry]:
        """The entries of these actions that are in force, such as "note" or "aside"."""
        with self.store.lock:
            return self._ledger.history.standing(*actions)

    def remaining_with(self, ink: SeamInk) -> Remaining:
        """The errors that probably remain, going by this ink and not by the working data's."""
        with self._now() as view:
            return view.remaining_with(ink)

    def joins_of(self, entry: Entry) -> list[Join]:
        return read_joins(entry.detail, self.record)

    def moved_by(self, entry: Entry) -> np.ndarray:
        """The fragments whose page or pose an entry changed."""
        return self._ledger.change(entry).fragments if "change" in entry.detail else np.zeros(0, int)

    @property
    def constraints(self) -> Constraints:
        """What the decisions in force demand, on both faces."""
        with self._now() as view:
            return view.constraints

    def answer(self, join: Join) -> Entry | None:
        """The decision in force that accepted or rejected this join, if there is one."""
        with self.store.lock:
            number = self._ledger.rules.answer(join)
            return self._ledger.history[number] if number else None

    def accepted_rows(self, joins: np.ndarray) -> np.ndarray:
        """bool, (m,): which of a layout's joins a person has accepted."""
        with self.store.lock:
            return self._ledger.rules.acceptances(joins) > 0

    def provenance(self, joins: np.ndarray) -> list[Entry | None]:
        """For each of a layout's joins, the entry that accepted it: one that did so singly, if any did."""
        with self._now() as view:
            return view.provenance(joins)

    def overrules(self, number: int) -> Entry | None:
        """The colleague's entry that reverting this one would go against, if it would."""
        with self.store.lock:
            history = self._ledger.history
            if not 1 <= number <= len(history.entries) or history[number].action in EVENTS:
                return None
            last = history.latest[self._ledger.decision_of(history[number]).number]
            return None if last.operator == self.operator else last

    @property
    def checked(self) -> list[Entry]:
        """This operator's answers that are not signed off yet."""
        with self.store.lock:
            return checking.round_of(self.recorder)
