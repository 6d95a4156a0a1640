"""One run of the app on a real terminal, from the command line's arguments to an exit status."""

import gc
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from engine.case import Case
from engine.case.store import Damaged
from engine.errors import InputError
from engine.work import Progress
from shredtui.app import ReviewApp
from shredtui.dialogs.job import Stopped
from shredtui.preferences import recall_glyphs
from shredtui.terminal.capabilities import Terminal
from shredtui.terminal.tmux import passthrough_allowed


def review(
    case: Path,
    *,
    solve: Callable[[Progress], object] | None = None,
    operator: str,
    read_only: bool = False,
    glyphs: str | None = None,
    colours: str | None = None,
    out: Path | None = None,
    introduction: str = "",
    blind: bool = False,
    on_hang_up: Callable[[], object] = lambda: None,
) -> int:
    """Run the app on a case, which `solve` writes first if given. Returns the exit status."""

    def hang_up(*_: object) -> None:
        """Every decision is already committed, and there is no terminal left to put in order."""
        on_hang_up()
        os._exit(128 + signal.SIGHUP)

    with ExitStack() as open_cases, passthrough_allowed():

        def opening(progress: Progress) -> Case:
            nonlocal solve
            if solve:
                solve(progress)
            solve = None
            open_cases.close()
            opened = open_cases.enter_context(Case.open(case, operator=operator, read_only=read_only))
            if not opened.read_only:
                _check(opened, progress)
            opened.prepare(progress)
            return opened

        app = ReviewApp(
            opening,
            title=f"{'Solving' if solve else 'Opening'} {case.name}",
            out=out or case.with_name(f"{case.stem}-export"),
            terminal=Terminal.detect(colours=colours, glyphs=glyphs),
            glyphs=glyphs or recall_glyphs(),
            insist=bool(glyphs),
            introduction=introduction,
            blind=blind,
        )
        signal.signal(signal.SIGHUP, hang_up)
        gc.freeze()  # or every full collection walks all the imported modules, in the middle of a repaint
        app.run(mouse=False)
    if isinstance(app.failure, Stopped):
        raise KeyboardInterrupt
    if app.failure:
        raise app.failure
    return app.return_code or 0


def _check(case: Case, progress: Progress) -> None:
    """Before the first decision, which would otherwise wait for it."""
    try:
        case.check_writable(progress)
    except Damaged as error:
        raise InputError(f"{error}, so it takes no decisions; --read-only shows what it holds") from None
