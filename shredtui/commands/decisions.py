"""Making a decision safely: only about what was seen, with a warning if it undoes good work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from engine.case import Entry, Outdated, Overtaken, StorageError
from engine.errors import InputError
from engine.model import Join
from engine.text import counted
from shredtui.commands.host import Host
from shredtui.dialogs.confirm import Confirm, marked_pieces
from shredtui.messages import NEW_PIECES, Reopen


class Decisions:
    def __init__(self, host: Host) -> None:
        self._host, self._workspace, self._case = host, host.workspace, host.workspace.case

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """If the case refuses what is asked of it, say why and carry on."""
        try:
            yield
        except Overtaken as overtaken:
            self._host.leave(Reopen(overtaken=overtaken))
        except Outdated:
            self._host.leave(Reopen(f"Not done. {NEW_PIECES}"))
        except (InputError, StorageError) as error:
            self._workspace.entries_told = len(self._case.log)  # or news of its cause would replace this
            self._workspace.warn("Not done: " + str(error).removeprefix(f"{self._case.path}: "))

    def seen(self) -> bool:
        """False, with a warning, if the key was pressed before the operator could see its subject."""
        if self._workspace.guard.saw(self._host.subject):
            return True
        self._workspace.warn("Not done: that key came before this was on your screen. Look, and try again.")
        return False

    def commit(self, make: Callable[[], Entry], then: Callable[[], object] | None = None) -> Entry | None:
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
                (then or self._host.decided)()
            except Outdated:
                self._host.leave(Reopen(f"Saved as {entry.number}. {NEW_PIECES}"))
        return entry

    def accept(
        self, join: Join, confidence: float, then: Callable[[], object] | None = None, *, alone: bool = False
    ) -> None:
        """If it would lift off pieces that strong joins hold, show them and ask first."""
        if not self.seen():
            return
        go_ahead = partial(self.commit, partial(self._case.accept, join, confidence, alone=alone), then)
        held = []
        with suppress(InputError):  # accepting gives the same refusal, and logs any dispute
            self._case.recorder.check_writable()
            held = self._case.preview(join, confidence, alone=alone).firmly_held.tolist()
        if not held:
            go_ahead()
            return
        question = f"This lifts off {counted(len(held), 'piece')} held by strong joins, marked x. Accept it?"
        self._host.ask(
            Confirm(self._workspace, question, marked_pieces(self._workspace, held)), lambda _: go_ahead()
        )

    def reject(self, join: Join, confidence: float, then: Callable[[], object] | None = None) -> None:
        if self.seen():
            self.commit(partial(self._case.reject, join, confidence), then)

    def undo(self) -> None:
        self.commit(self._case.undo, lambda: self._host.undone(self._case.log[-1]))

    def redo(self) -> None:
        self.commit(self._case.redo)
