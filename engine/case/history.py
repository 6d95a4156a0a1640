"""Replaying the log: which decisions are in force, and what each operator can undo and redo."""

from collections import defaultdict

from engine.case.log import EVENTS, SWITCHES, Entry

Step = tuple[int, bool]
"""A decision's number, and whether the step put it in force."""


class History:
    """The entries so far. Undo is each operator's own, so nobody takes back a colleague's work unawares."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.in_force: set[int] = set()
        self.latest: dict[int, Entry] = {}
        """For each decision, the last entry that switched it: itself at first."""
        self._by_action: defaultdict[str, list[int]] = defaultdict(list)
        self._done: defaultdict[str, list[Step]] = defaultdict(list)
        self._undone: defaultdict[str, list[Step]] = defaultdict(list)

    def __getitem__(self, number: int) -> Entry:
        return self.entries[number - 1]

    def play(self, entry: Entry) -> Step:
        """Take in the next entry, and say which decision it switched."""
        number = entry.detail["target"] if entry.action in SWITCHES else entry.number
        self.entries.append(entry)
        self._by_action[entry.action].append(entry.number)
        self.in_force ^= {number}
        self.latest[number] = entry
        step = number, number in self.in_force
        done, undone = self._done[entry.operator], self._undone[entry.operator]
        if entry.action in ("undo", "redo"):
            source, sink = (done, undone) if entry.action == "undo" else (undone, done)
            while source and source.pop()[0] != number:
                pass
            sink.append(step)
        elif entry.action not in ("add", "dispute", *EVENTS):
            done.append(step)
            undone.clear()
        return step

    def to_undo(self, operator: str) -> int | None:
        """The decision that this operator's undo would switch."""
        return self._latest(self._done[operator])

    def to_redo(self, operator: str) -> int | None:
        return self._latest(self._undone[operator])

    def _latest(self, steps: list[Step]) -> int | None:
        """Steps that a colleague has since reversed are passed over."""
        return next((number for number, on in reversed(steps) if (number in self.in_force) == on), None)

    def standing(self, *actions: str) -> list[Entry]:
        """The entries of these actions that are in force, oldest first."""
        return [self[number] for number in self.numbers(*actions) if number in self.in_force]

    def numbers(self, *actions: str) -> list[int]:
        """Of all the entries of these actions, in force or not."""
        return sorted(number for action in actions for number in self._by_action[action])
