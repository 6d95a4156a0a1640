"""Making a decision safely: only about what was seen, with a warning if it undoes good work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from textual.screen import Screen

from engine.case import Entry, Outdated, Overtaken, StorageError
from engine.errors import InputError
from engine.model import Join
from engine.text import counted
from shredtui.commands import Commands
from shredtui.dialogs.confirm import Confirm
from shredtui.messages import NEW_PIECES, Reopen

Answer = TypeVar("Answer")
Then = Callable[[], object] | None
"""What follows a decision; by default, the screen's `decided`."""


class Decisions(Commands):
    @contextmanager
    def refusals(self) -> Iterator[None]:
        """If the case refuses what is asked of it, say why and carry on."""
        try:
            yield
        except Overtaken as overtaken:
            self._screen.leave(Reopen(overtaken=overtaken))
        except Outdated:
            self._screen.leave(Reopen(f"Not done. {NEW_PIECES}"))
        except (InputError, StorageError) as error:
            self._workspace.entries_told = len(self._case.log)  # or news of its cause would replace this
            self._workspace.warn("Not done: " + str(error).removeprefix(f"{self._case.path}: "))

    def seen(self) -> bool:
        """False, with a warning, if the key was pressed before the operator could see its subject."""
        if self._workspace.guard.saw(self._screen.subject):
            return True
        self._workspace.warn("Not done: that key came before this was on your screen. Look, and try again.")
        return False

    def commit(self, make: Callable[[], Entry], then: Then = None) -> Entry | None:
        """Commit a decision, say so and carry on with `then`. Or else say why not."""
        entry = None
        with self.refusals():
            entry, moved = make(), 0
            with suppress(Outdated):  # it is saved, whatever came after it
                moved = len(self._case.audit.moved_by(entry))
            effect = f" ({counted(moved, 'piece')} moved)" if moved else ""
            what = "." if self._workspace.blind else f": {self._workspace.words.recount(entry)}{effect}"
            self._workspace.say(f"Saved as {entry.number}{what}")
        if entry:
            try:
                (then or self._screen.decided)()
            except Outdated:
                self._screen.leave(Reopen(f"Saved as {entry.number}. {NEW_PIECES}"))
        return entry

    def ask(self, dialog: Screen[Answer], make: Callable[[Answer], Entry], then: Then = None) -> None:
        """Commit the decision that a dialog's answer leads to, unless it is cancelled."""
        self._screen.ask(dialog, lambda answer: self.commit(partial(make, answer), then))

    def confirm(
        self, question: str, make: Callable[[], Entry], then: Then = None, *, marked: Sequence[int] = ()
    ) -> None:
        """Commit a decision if the operator says yes, on seeing any `marked` pieces."""
        self.ask(Confirm(self._workspace, question, marked), lambda _: make(), then)

    def accept(self, join: Join, confidence: float, then: Then = None, *, alone: bool = False) -> None:
        """If it would lift off pieces that strong joins hold, show them and ask first."""
        if not self.seen():
            return
        accept, held = partial(self._case.accept, join, confidence, alone=alone), []
        with suppress(InputError):  # accepting gives the same refusal, and logs any dispute
            self._case.recorder.check_writable()
            held = self._case.preview(join, confidence, alone=alone).firmly_held.tolist()
        if held:
            lifts = f"This lifts off {counted(len(held), 'piece')} held by strong joins, marked x."
            self.confirm(f"{lifts} Accept it?", accept, then, marked=held)
        else:
            self.commit(accept, then)

    def reject(self, join: Join, confidence: float, then: Then = None) -> None:
        if self.seen():
            self.commit(partial(self._case.reject, join, confidence), then)

    def undo(self) -> None:
        self.commit(self._case.undo, lambda: self._screen.undone(self._case.log[-1]))

    def redo(self) -> None:
        self.commit(self._case.redo)
