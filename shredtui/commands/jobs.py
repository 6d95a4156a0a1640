"""Commands that take a while, and can be stopped: in front of the screen, or behind it."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from engine.case import Case
from engine.text import counted
from engine.work import Progress
from shredtui.background import Job
from shredtui.commands import Commands
from shredtui.dialogs.asking import Picker, Prompt
from shredtui.dialogs.confirm import Confirm
from shredtui.dialogs.job import JobScreen
from shredtui.longwork import Kind, Stopped, stop, work_on

Result = TypeVar("Result")

REASSEMBLE = "Lay out afresh everything that is not accepted or locked? It is logged, and u undoes it."


class Jobs(Commands):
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

        self._screen.ask(JobScreen(title, job), ended)

    def reassemble(self) -> None:
        def job(case: Case, progress: Progress) -> str:
            entry = case.reassemble(progress)
            moved = counted(len(case.audit.moved_by(entry)), "piece")
            return f"Saved as {entry.number}: reassemble ({moved} moved)"

        self._case.recorder.check_writable()
        start = partial(self.start, "Reassembling", "reassemble", job, "Not reassembled")
        self._screen.ask(Confirm(self._workspace, REASSEMBLE), lambda _: start())

    def start(self, title: str, kind: Kind, job: Job, failed: str) -> None:
        self._workspace.background.start(self._case, kind, job, failed)
        self._workspace.say(f"{title}. Work on meanwhile; Z stops it.")

    def stop(self) -> None:
        path = self._case.path
        if options := [((str(work), "stop" if work.running else "forget"), work) for work in work_on(path)]:
            self._screen.ask(Picker("Long work", options), lambda work: stop(path, work.kind))
        else:
            self._workspace.say("No long work is going on.")

    def export_elsewhere(self) -> None:
        def chosen(folder: str) -> None:
            self._workspace.out = _typed_path(folder)
            self.export()

        self._screen.ask(Prompt("Export to", str(self._workspace.out)), chosen)

    def export_extract(self, name: str, pages: list[int]) -> None:
        """By their numbers, since a colleague may change the pages before the export begins."""
        numbers = [self._case.page_numbers[page] for page in pages]
        usual = "-".join([str(self._workspace.out), *re.findall(r"\w+", name)])
        self._screen.ask(Prompt("Export to", usual), lambda out: self._export(_typed_path(out), numbers))

    def export(self) -> None:
        self._export(self._workspace.out, None)

    def _export(self, out: Path, numbers: list[int] | None) -> None:
        def job(case: Case, progress: Progress) -> str:
            from engine.export import export_case

            pages, notices = numbers and list(map(case.page_numbered, numbers)), list[str]()
            paths = export_case(case, out, progress, pages=pages, notify=notices.append)
            return " | ".join([f"Exported {counted(len(paths), 'file')} to {out}", *notices])

        self.start(f"Exporting to {out}", "export", job, "Not exported")


def _typed_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on ~nobody)
