"""Writing to the terminal: results, messages and progress. Users' text is never sent as control codes."""

import json
import select
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Self, TextIO

from engine.case import Case, Entry
from engine.case.case import operator_name
from engine.text import clock, printable
from engine.work import Progress
from shredtui.longwork import Kind, noted

FIRST_SHOWN = {True: 0.3, False: 2.0}  # seconds before progress appears, on a terminal and in a log
REPEATED = {True: 0.2, False: 5.0}  # seconds between updates; faster ones flood a slow link


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "ascii"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def result(line: str) -> None:
    _write(line, sys.stdout)


def result_json(value: object) -> None:
    result(json.dumps(value))


def logged(entry: Entry) -> None:
    result(f"{entry.number}: {entry.summary}")


def say(message: str) -> None:
    with suppress(OSError):  # long work outlasts its terminal
        _write(message, sys.stderr)


def ask(question: str) -> str:
    """A line from the operator at the terminal. Empty at the end of input."""
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def open_case(path: Path, operator: str | None = None) -> Case:
    """Open a case, and say what opening it did."""
    case = Case.open(path, operator=operator)
    for notice in case.notices if case.was_format_1 else ():
        say(f"{path}: {notice}")
    return case


class Meter:
    """A `Progress` callback for stderr: one line that is redrawn on a terminal, and a few lines in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = monotonic() + FIRST_SHOWN[self._terminal]
        self._step, self._since, self._from, self._drawn = "", 0.0, 0, 0

    def __call__(self, step: str, done: int, total: int) -> None:
        now = monotonic()
        if step != self._step or done < self._from:
            self._step, self._since, self._from = step, now, done
        if now < self._due or not step or (done == self._from and not self._terminal):
            return
        self._due = now + REPEATED[self._terminal]
        line = f"{step}: {100 * done // max(total, 1)}%"
        if self._from < done < total:
            line += f", {clock((now - self._since) * (total - done) / (done - self._from))} remaining"
        if self._terminal:
            self._redraw(line[: shutil.get_terminal_size().columns - 1])
        else:
            say(line)

    def _redraw(self, line: str) -> None:
        with suppress(OSError):
            print(line.ljust(self._drawn), file=sys.stderr, end="\r", flush=True)
        self._drawn = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._redraw("")


@contextmanager
def long_work(case: Path, kind: Kind, operator: str | None) -> Iterator[Progress]:
    """Progress for this terminal, and for `status` on any other."""
    with Meter() as meter, noted(case, kind, operator_name(operator), meter, unseen=_hung_up) as progress:
        yield progress


def _hung_up() -> bool:
    watch = select.poll()
    watch.register(2, select.POLLHUP)
    return bool(watch.poll(0))
