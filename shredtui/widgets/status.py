"""The top line: how far the case has come, and how much is probably still wrong."""

from textual.strip import Strip

from engine.case import Status
from engine.text import counted
from shredtui.names import shortened
from shredtui.widgets.lines import SELECTED, LineWidget, line, spread
from shredtui.wording import errors_left
from shredtui.workspace import AppWorkspace

CASE_NAME_WIDTH = 24


class StatusLine(LineWidget):
    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._parts: list[str] = []
        self._errors = ""

    def show(self, status: Status) -> None:
        """The parts are in order of importance, and a narrow terminal loses the last."""
        case, held = self._workspace.case, self._workspace.held
        if self._workspace.blind:
            self._parts = ["BLIND CHECK", shortened(case.path.name, CASE_NAME_WIDTH), case.operator]
            self.redraw()
            return
        self._parts = [
            *(["READ-ONLY"] if case.read_only else []),
            *([f"{status.disputes} DISPUTED"] if status.disputes else []),
            *([f"HOLDING {self._workspace.words.name(held.fragment)}"] if held else []),
            *(
                f"{work.kind}: {work.standing}" if work.running else f"{work.kind} UNFINISHED (Z)"
                for work in self._workspace.work
            ),
            f"{status.placed:,}/{status.fragments - len(case.retired):,} placed",
            f"{status.accepted:,} accepted, {status.rejected:,} rejected",
            *([f"{len(case.aside):,} set aside"] if case.aside else []),
            *([counted(status.gaps, "gap")] if status.gaps else []),
            *([f"with {', '.join(case.desk.colleagues)}"] if case.desk.colleagues else []),
            counted(status.pages, "page"),
            shortened(case.path.name, CASE_NAME_WIDTH),
            case.operator,
        ]
        self._errors = errors_left(status)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        right = line(f"   {self._errors} ", style=SELECTED)
        lines = [
            line(" " + " | ".join(self._parts[:n]), style=SELECTED) for n in range(len(self._parts), 0, -1)
        ]
        left = next((strip for strip in lines if strip.cell_length + right.cell_length <= width), line())
        return [spread(left, right, width, SELECTED)]
