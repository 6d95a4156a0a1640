"""What the operator can do from any screen: act on the pieces in view, undo, look elsewhere, export."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.case import EDGES, Entry, Status
from engine.model import UNPLACED, Join, Side
from engine.text import counted
from engine.work import Progress
from shredtui.agenda import Ballot
from shredtui.keymap import label
from shredtui.preview.scene import upright
from shredtui.screens.base import CaseScreen
from shredtui.screens.dialogs import Prompt
from shredtui.screens.job import JobScreen, Stopped
from shredtui.widgets.rows import Row
from shredtui.wording import PLACES

MOST_WAYS = 9  # one for each digit key


class ActingScreen(CaseScreen):
    @property
    def join_in_view(self) -> Join | None:
        return None

    @property
    def fragments_in_view(self) -> list[int]:
        return list(self.join_in_view[:2]) if self.join_in_view else []

    def advice(self, status: Status) -> str:
        return self.desk.remarks(self.fragments_in_view)

    def undone(self, entry: Entry) -> None:
        """React to the operator's own undo."""

    def commit(self, make: Callable[[], Entry]) -> None:
        if self.decide(make):
            self.decided_otherwise()

    def decided_otherwise(self) -> None:
        """React to a decision that is no answer to the join in view, but may have settled it."""
        self.follow()

    def action_undo(self) -> None:
        if entry := self.decide(self.case.undo):
            self.undone(entry)
            self.follow()

    def action_redo(self) -> None:
        self.commit(self.case.redo)

    def _everything(self) -> list[tuple[Row, int]]:
        return sorted(
            (row, n) for n, row in enumerate(zip(self.case.names, self.desk.whereabouts(), strict=True))
        )

    def _with_fragment(self, title: str, then: Callable[[int], object]) -> None:
        """Ask which piece, unless only one is in view."""
        in_view = self.fragments_in_view
        if len(in_view) == 1:
            if self.seen():
                then(in_view[0])
            return
        options = [option for option in self._everything() if not in_view or option[1] in in_view]
        self.pick(title, sorted(options, key=lambda option: option[1] not in in_view[:1]), then)

    def action_debris(self) -> None:
        self._with_fragment("Set aside as debris", lambda f: self.commit(partial(self.case.set_aside, f)))

    def action_border(self) -> None:
        edges = [(fragment, side) for fragment in self.fragments_in_view for side in EDGES]
        if join := self.join_in_view:
            bearing = join.bearing + upright(self.case.layout, join).turn
            facing = [(join.a, Side.RIGHT.turned(bearing)), (join.b, Side.RIGHT.turned(bearing + math.pi))]
            edges.sort(key=lambda edge: edge not in facing)
        if not edges:
            self.warn("No piece is in view.")
            return
        options = [((f"{EDGES[side]} edge of {self.desk.name(f)}", ""), (f, side)) for f, side in edges]
        self.pick(
            "The page's border", options, lambda edge: self.commit(partial(self.case.mark_border, *edge))
        )

    def action_note(self) -> None:
        fragments = self.fragments_in_view
        about = fragments[0] if len(fragments) == 1 else self.join_in_view

        def written(text: str | None) -> None:
            if text and self.decide(partial(self.case.note, text, about)):
                self.follow()

        self.app.push_screen(
            Prompt(f"Note on {' and '.join(map(self.desk.name, fragments)) or 'the case'}"), written
        )

    def action_adjust(self) -> None:
        def adjust(fragment: int) -> None:
            if self.case.layout.pages[fragment] == UNPLACED:
                self.warn(f"{self.desk.name(fragment)} is on no page yet. Join it first (w).")
            else:
                self.app.go.adjust(fragment, self.join_in_view)

        self._with_fragment("Turn or nudge", adjust)

    def action_join_by_hand(self) -> None:
        def first(a: int) -> None:
            others = [option for option in self._everything() if option[1] != a]
            self.pick(f"Join {self.desk.name(a)} with", others, partial(second, a))

        def second(a: int, b: int) -> None:
            names = self.desk.name(b), self.desk.name(a)
            sides = [((f" {PLACES[side]} ".join(names), ""), side) for side in self.case.sides]
            if len(sides) == 1:
                align(a, b, sides[0][1])
            else:
                self.pick("Which way?", sides, partial(align, a, b))

        def align(a: int, b: int, side: Side) -> None:
            with self.refusals():
                ways = self.case.ways(a, b, side)[:MOST_WAYS]
                self.app.go.inspect(Ballot(ways[0].join, ways))

        self._with_fragment("Join by hand", first)

    def action_find(self) -> None:
        self.pick("Find a piece", self._everything(), self.app.go.find)

    def action_page(self) -> None:
        if self.case.layout.page_count:
            self.app.go.page(self.join_in_view)
        else:
            self.warn("No two pieces are joined yet, so there is no page.")

    def action_loose(self) -> None:
        self.app.go.loose()

    def action_history(self) -> None:
        self.app.go.history()

    def action_palette(self) -> None:
        keys = [binding for group in self.KEYMAP.values() for binding in group if binding.tooltip]
        commands = [((key.tooltip, label(key)), key.action) for key in keys if key.action != "palette"]
        self.pick("Commands", commands, lambda action: self.app.call_later(self.app.run_action, action, self))

    def action_export_elsewhere(self) -> None:
        def chosen(folder: str | None) -> None:
            if folder:
                self.app.out = Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises on ~nobody)
                self.action_export()

        self.app.push_screen(Prompt("Export to", str(self.app.out)), chosen)

    def action_export(self) -> None:
        out = self.app.out

        def export(progress: Progress) -> list[Path]:
            from engine.export import export_case

            self.case.settle(progress)
            return export_case(self.case, out, progress)

        def ended(outcome: list[Path] | Exception | None) -> None:
            if isinstance(outcome, list):
                self.say(f"Exported {counted(len(outcome), 'file')} to {out}")
            else:
                self.warn(
                    "The export was stopped." if isinstance(outcome, Stopped) else f"Not exported: {outcome}"
                )

        self.app.push_screen(JobScreen(f"Exporting to {out}", export), ended)
