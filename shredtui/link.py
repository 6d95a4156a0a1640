"""Both ends of the line to the terminal: keys that are not UTF-8, output that may not be, and hanging up."""

import codecs
import os
import select
import signal

from rich.cells import cell_len
from rich.segment import Segment
from textual._xterm_parser import XTermParser
from textual.color import Color
from textual.drivers.linux_driver import LinuxDriver
from textual.filter import LineFilter

POLL_SECONDS = 0.05  # how soon a lone Escape, or the app's exit, is noticed
ASCII_BORDERS = str.maketrans("─│┌┐└┘…", "-|++++~")


class SturdyDriver(LinuxDriver):
    """Textual's own input loop ends the app on a byte that is not UTF-8, and spins once the line is dead."""

    def run_input_thread(self) -> None:
        parser = XTermParser()
        decode = codecs.getincrementaldecoder(self._encoding)(errors="ignore").decode
        while not self.exit_event.is_set():
            text = decode(self._read()) if select.select([self.fileno], [], [], POLL_SECONDS)[0] else ""
            for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                self.process_message(message)

    @property
    def _encoding(self) -> str:
        return self._file.encoding if self._file else "utf-8"

    def _read(self) -> bytes:
        """Every decision is already committed, so a dead line needs no clean-up."""
        try:
            if data := os.read(self.fileno, 4096):
                return data
        except OSError:
            pass
        os._exit(128 + signal.SIGHUP)


class AsciiOnly(LineFilter):
    """Keeps the columns in line on a terminal that does not speak UTF-8."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isascii() else s._replace(text=_as_ascii(s.text)) for s in segments]


def _as_ascii(text: str) -> str:
    return "".join(c if c.isascii() else "?" * cell_len(c) for c in text.translate(ASCII_BORDERS))
