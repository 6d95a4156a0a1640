"""Commands that take a while, and can be stopped: in front of the screen, or behind it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from engine.case import Case, Entry
from engine.text import counted
from engine.work import Progress
from shredtui.background import Job
from shredtui.commands.decisions import Decisions
from shredtui.commands.host import Host
from shredtui.dialogs.asking import Picker, Prompt
from shredtui.dialogs.confirm import Confirm
from shredtui.dialogs.job import JobScreen
from shredtui.longwork import Kind, Stopped, stop, work_on

Result = TypeVar("Result")

REASSEMBLE = "Lay out afresh everything that is not accepted or locked? It is logged, and u undoes it."


class Jobs:
    def __init__(self, host: Host, decisions: Decisions) -> None:
        self._host, self._decisions, self._workspace = host, decisions, host.workspace

    def run(
        self, title: str, job: Callable[[Progress], Result], then: Callable[[Result], object], failed: str
    ) -> None:
        """Wait for a job, which must return something other than None."""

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
        def job(case: Case, progress: Progress) -> str:
            entry = case.reassemble(progress)
            moved = counted(len(case.audit.moved_by(entry)), "piece")
            return f"Saved as {entry.number}: reassemble ({moved} moved)"

        self._workspace.case.recorder.check_writable()
        self._host.ask(
            Confirm(self._workspace, REASSEMBLE),
            lambda _: self.start("Reassembling", "reassemble", job, "Not reassembled"),
        )

    def start(self, title: str, kind: Kind, job: Job, failed: str) -> None:
        self._workspace.background.start(self._workspace.case, kind, job, failed)
        self._workspace.say(f"{title}. Work on meanwhile; Z stops it.")

    def stop(self) -> None:
        path = self._workspace.case.path
        if options := [((str(work), "stop" if work.running else "forget"), work) for work in work_on(path)]:
            self._host.ask(Picker("Long work", options), lambda work: stop(path, work.kind))
        else:
            self._workspace.say("No long work is going on.")

    def export_elsewhere(self) -> None:
        def chosen(folder: str) -> None:
            self._workspace.out = Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises on ~nobody)
            self.export()

        self._host.ask(Prompt("Export to", str(self._workspace.out)), chosen)

    def export(self) -> None:
        out, notices = self._workspace.out, list[str]()

        def job(case: Case, progress: Progress) -> str:
            from engine.export import export_case

            paths = export_case(case, out, progress, notify=notices.append)
            return " | ".join([f"Exported {counted(len(paths), 'file')} to {out}", *notices])

        self.start(f"Exporting to {out}", "export", job, "Not exported")
