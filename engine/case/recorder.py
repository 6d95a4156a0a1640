"""Writing to the log: each entry is checked against all before it and committed, in one transaction."""

from engine.case import log
from engine.case.choices import Choices
from engine.case.decisions import demands_of
from engine.case.log import SWITCHES, Detail, Entry
from engine.case.rules import Conflict, Contradiction
from engine.case.view import Settled
from engine.errors import InputError


class Recorder(Choices):
    """Recording decisions, and taking them back."""

    def undo(self) -> Entry:
        """Take back this operator's last step."""
        return self._switch("undo")

    def redo(self) -> Entry:
        return self._switch("redo")

    def revert(self, number: int) -> Entry:
        """Reverse any entry, whoever made it. Given an undone decision, or its undo, this restores it."""
        return self._switch("revert", number)

    def _switch(self, action: str, number: int | None = None) -> Entry:
        self.check_writable()
        history = self._history
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                if number is None:
                    number = (history.to_undo if action == "undo" else history.to_redo)(self.operator)
                if number is None:
                    raise InputError(f"{self.operator} has nothing to {action}")
                if not 1 <= number <= len(history.entries) or history[number].action == "add":
                    raise InputError(f"{self.path}: log entry {number} is not a decision")
                entry = history[number]
                target = history[entry.detail["target"]] if entry.action in SWITCHES else entry
                if not self.in_force(target):
                    action = "restore" if action == "revert" else action
                    if conflict := self._rules.conflict(demands_of(target.action, target.detail, self)):
                        raise Contradiction(conflict)
                number = log.append(self.store, self.operator, action, {"target": target.number})
            self.refresh()
            return history[number]

    def _decide(
        self, action: str, detail: Detail, confidence: float | None = None, *, witness: Settled | None = None
    ) -> Entry:
        """A `witness` is a layout with the joins being accepted. If current, it proves them possible."""
        self.check_writable()
        demands = demands_of(action, detail, self)
        with self.store.lock:
            with self.store.writing():
                self.refresh()
                proven = witness is not None and witness.revision == self._revision
                conflict = None if proven else self._rules.conflict(demands)
                if conflict:
                    action, detail = "dispute", self._dispute(conflict, action, detail)
                number = log.append(self.store, self.operator, action, detail, confidence)
            self.refresh()
        if conflict:
            raise Contradiction(conflict, self._history[number])
        return self._history[number]

    def _dispute(self, conflict: Conflict, action: str, detail: Detail) -> Detail:
        """Contradicting oneself is a slip, and is only refused. Contradicting a colleague is evidence."""
        if conflict.entry is None or conflict.entry.operator == self.operator:
            raise Contradiction(conflict)
        wanted = log.WORDING[action].format_map(detail)
        return detail | {"target": conflict.entry.number, "wanted": wanted}

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError(f"{self.path}: the case is open read-only")
