"""One run of the app on a real terminal, from the command line's arguments to an exit status."""

import asyncio
import gc
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from engine.case import Case
from engine.case.store import Damaged
from engine.errors import InputError
from engine.work import Progress
from shredtui.app import ReviewApp
from shredtui.cli.console import say
from shredtui.longwork import Stopped
from shredtui.preferences import recall_glyphs
from shredtui.terminal.capabilities import Terminal
from shredtui.terminal.tmux import passthrough_allowed
from shredtui.workspace import Lesson


def review(
    case: Path,
    *,
    solve: Callable[[Progress], object] | None = None,
    operator: str,
    read_only: bool = False,
    glyphs: str | None = None,
    colours: str | None = None,
    out: Path | None = None,
    lesson: Lesson | None = None,
    blind: bool = False,
    on_hang_up: Callable[[], object] = lambda: None,
) -> int:
    """Run the app on a case, which `solve` writes first if given. Returns the exit status."""

    def end() -> None:
        """Every decision is already committed, and there is no terminal left to put in order."""
        app.background.wait()
        on_hang_up()
        os._exit(128 + signal.SIGHUP)

    def hang_up(*_: object) -> None:
        """Long work carries on. The app is asked to leave meanwhile, but nothing depends on it."""
        if not app.background.running:
            end()
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        for descriptor in 1, 2:
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        Thread(target=end).start()
        with suppress(RuntimeError):  # it has left already
            asyncio.get_running_loop().call_soon_threadsafe(app.exit)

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
            opened.desk.prepare(progress)
            return opened

        app = ReviewApp(
            opening,
            title=f"{'Solving' if solve else 'Opening'} {case.name}",
            out=out or case.with_name(f"{case.stem}-export"),
            terminal=Terminal.detect(colours=colours, glyphs=glyphs),
            glyphs=glyphs or recall_glyphs(),
            insist=bool(glyphs),
            lesson=lesson,
            blind=blind,
        )
        signal.signal(signal.SIGHUP, hang_up)
        gc.freeze()  # or every full collection walks all the imported modules, in the middle of a repaint
        app.run(mouse=False)
    if app.return_code != 128 + signal.SIGTERM and (running := app.background.running):
        say(f"waiting for the {' and the '.join(running)}, which a hang-up does not stop; Ctrl+C does")
        app.background.wait()
    for text, _ in app.background.news:
        say(text)
    if isinstance(app.failure, Stopped):
        raise KeyboardInterrupt
    if app.failure:
        raise app.failure
    return app.return_code or 0


def _check(case: Case, progress: Progress) -> None:
    """Before the first decision, which would otherwise wait for it."""
    try:
        case.recorder.check_writable(progress)
    except Damaged as error:
        raise InputError(f"{error}, so it takes no decisions; --read-only shows what it holds") from None
