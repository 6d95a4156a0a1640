"""Commands that take a while, and can be stopped: reassembling and exporting."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from engine.case import Entry
from engine.text import counted
from engine.work import Progress
from shredtui.commands.decisions import Decisions
from shredtui.commands.host import Host
from shredtui.dialogs.asking import Prompt
from shredtui.dialogs.confirm import Confirm
from shredtui.dialogs.job import JobScreen, Stopped

Result = TypeVar("Result")

REASSEMBLE = "Lay out afresh everything that is not accepted or locked? It is logged, and u undoes it."


class Jobs:
    def __init__(self, host: Host, decisions: Decisions) -> None:
        self._host, self._decisions, self._workspace = host, decisions, host.workspace

    def run(
        self, title: str, job: Callable[[Progress], Result], then: Callable[[Result], object], failed: str
    ) -> None:
        """The job must return something other than None."""

        def ended(outcome: Result | Exception) -> None:
            if isinstance(outcome, Exception):
                self._workspace.warn(
                    f"{failed}: {'you stopped it.' if isinstance(outcome, Stopped) else outcome}"
                )
            else:
                then(outcome)

        self._host.ask(JobScreen(title, job), ended)

    def decide(self, title: str, job: Callable[[Progress], Entry]) -> None:
        """Make a decision that takes a while."""
        self.run(title, job, lambda entry: self._decisions.commit(lambda: entry), "Not done")

    def reassemble(self) -> None:
        job = self._workspace.case.reassemble
        self._host.ask(Confirm(self._workspace, REASSEMBLE), lambda _: self.decide("Reassembling", job))

    def export_elsewhere(self) -> None:
        def chosen(folder: str) -> None:
            self._workspace.out = Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises on ~nobody)
            self.export()

        self._host.ask(Prompt("Export to", str(self._workspace.out)), chosen)

    def export(self) -> None:
        out, notices = self._workspace.out, list[str]()

        def export(progress: Progress) -> list[Path]:
            from engine.export import export_case

            return export_case(self._workspace.case, out, progress, notify=notices.append)

        def exported(paths: list[Path]) -> None:
            self._workspace.say(" | ".join([f"Exported {counted(len(paths), 'file')} to {out}", *notices]))

        self.run(f"Exporting to {out}", export, exported, "Not exported")
