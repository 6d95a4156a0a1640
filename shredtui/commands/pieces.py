"""Commands that act on the pieces in view."""

import math
from collections.abc import Callable
from functools import partial

from engine.case import EDGES
from engine.model import UNPLACED, Join, Side
from engine.text import counted
from shredtui.commands import Commands
from shredtui.dialogs.asking import Picker, Prompt
from shredtui.places import Adjust
from shredtui.workspace import InHand


class PieceCommands(Commands):
    def _name(self, fragment: int) -> str:
        return self._workspace.words.name(fragment)

    def _with_fragment(self, title: str, then: Callable[[int], object]) -> None:
        """Ask which piece, unless only one is in view."""
        in_view = self._screen.fragments_in_view
        if not in_view:
            self._workspace.warn("No piece is in view.")
        elif len(in_view) > 1:
            options = [((self._name(f), self._workspace.words.whereabouts(f)), f) for f in in_view]
            self._screen.ask(Picker(title, options), then)
        elif self._screen.decisions.seen():
            then(in_view[0])

    def set_aside(self) -> None:
        self._with_fragment(
            "Set aside as debris", lambda f: self._screen.decisions.commit(partial(self._case.set_aside, f))
        )

    def mark_border(self) -> None:
        edges = [(fragment, side) for fragment in self._screen.fragments_in_view for side in EDGES]
        if join := self._screen.join_in_view:
            join, turn = self._case.advice.upright(join)
            bearing = join.bearing + turn
            facing = [(join.a, Side.RIGHT.turned(bearing)), (join.b, Side.RIGHT.turned(bearing + math.pi))]
            edges.sort(key=lambda edge: edge not in facing)
        if not edges:
            self._workspace.warn("No piece is in view.")
            return
        options = [((f"{EDGES[side]} edge of {self._name(f)}", ""), (f, side)) for f, side in edges]
        self._screen.decisions.ask(Picker("The page's border", options), lambda e: self._case.mark_border(*e))

    def note(self) -> None:
        fragments = self._screen.fragments_in_view
        about = fragments[0] if len(fragments) == 1 else self._screen.join_in_view
        self._note(" and ".join(map(self._name, fragments)) or "the case", about)

    def note_case(self) -> None:
        self._note("the case, for whoever opens it", None)

    def _note(self, title: str, about: Join | int | None) -> None:
        note = partial(self._case.note, about=about)
        self._screen.decisions.ask(Prompt(f"Note on {title}"), note, lambda: None)

    def adjust(self) -> None:
        def adjust(fragment: int) -> None:
            if self._case.layout.pages[fragment] == UNPLACED:
                self._workspace.warn(f"{self._name(fragment)} is on no page yet. Pick it up (w) to place it.")
                return
            self._screen.open(Adjust(fragment, self._screen.going.landmark(fragment)))

        self._with_fragment("Turn or nudge", adjust)

    def pick_up(self) -> None:
        """Or put down what is held. Nothing is logged until it is dropped on an edge."""
        if self._workspace.held:
            self._workspace.held = None
            self._workspace.say("Put down where it was.")
        else:
            self._with_fragment("Pick up", self._pick_up)

    def _pick_up(self, fragment: int) -> None:
        layout = self._case.layout
        if (page := layout.pages[fragment]) == UNPLACED:
            self.hold(InHand(fragment, alone=False))
            return
        size = counted(len(layout.members(page)), "piece")
        options = [
            (("Its whole cluster", size), InHand(fragment, False)),
            (("This piece alone", ""), InHand(fragment, True)),
        ]
        self._screen.ask(Picker(f"Pick up {self._name(fragment)}", options), self.hold)

    def hold(self, held: InHand) -> None:
        self._workspace.held = held
        self._workspace.say(
            "Picked up. Go to an open edge on any page (p, O), and press Enter. w puts it down."
        )

    def move_to_batch(self) -> None:
        def choose(fragment: int) -> None:
            options = [
                ((f"Batch {n + 1}: {batch.kind}", counted(batch.size, "piece")), n)
                for n, batch in enumerate(self._case.batches)
                if n != self._case.batch_of[fragment]
            ]
            if not options:
                self._workspace.warn("This case has no other batch.")
                return
            self._screen.ask(Picker(f"Move {self._name(fragment)} to", options), partial(move, fragment))

        def move(fragment: int, batch: int) -> None:
            job, commit = partial(self._case.move_to_batch, fragment, batch), self._screen.decisions.commit
            self._screen.jobs.run("Moving it", job, lambda entry: commit(lambda: entry), "Not done")

        self._with_fragment("Move to another batch", choose)
