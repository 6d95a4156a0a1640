"""Reading the terminal: keys that are split or not UTF-8, replies to our requests, and hanging up."""

import codecs
import os
import re
import select
import signal
import sys
from collections.abc import Iterator
from time import monotonic

from textual import events
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from shredtui.terminal.private import XTermParser
from shredtui.terminal.sequences import ESCAPE, SequenceJoiner

POLL_SECONDS = 0.05  # how soon a lone Escape, or the app's exit, is noticed
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"

_RECEIPT = re.compile(r"\x1b\[(\d+;\d+R|0n)")
_CELL_SIZE = re.compile(r"\x1b\[6;([1-9]\d{0,2});([1-9]\d{0,2})t")
_ATTRIBUTES = re.compile(r"\x1b\[\?([\d;]*)c")
_SIXEL_ATTRIBUTE = "4"


class Receipt(Message):
    """The terminal has shown all that was sent before the matching request."""


class CellMeasured(Message):
    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.pixels = width, height


class GraphicsOffered(Message):
    def __init__(self, protocol: str) -> None:
        super().__init__()
        self.protocol = protocol


class InputReader:
    """Turns the terminal's text into messages. A sequence that means nothing here is dropped whole."""

    def __init__(self) -> None:
        self._joiner = SequenceJoiner()
        self._pasted: list[str] | None = None

    def feed(self, text: str, now: float) -> Iterator[Message]:
        for token in self._joiner.feed(text, now):
            if _RECEIPT.fullmatch(token):
                yield Receipt()
            elif token == PASTE_START:
                self._pasted = []
            elif self._pasted is None:
                yield from _messages(token)
            elif token == PASTE_END:
                yield events.Paste("".join(self._pasted).replace("\0", ""))
                self._pasted = None
            else:
                self._pasted.append(token)


def _messages(token: str) -> Iterator[Message]:
    if token.startswith(ESCAPE) and len(token) <= 2:  # Alt+x arrives as Escape and x, and must not reject
        yield events.Key("escape", ESCAPE)
    elif cell := _CELL_SIZE.fullmatch(token):
        yield CellMeasured(int(cell[2]), int(cell[1]))
    elif attributes := _ATTRIBUTES.fullmatch(token):
        if _SIXEL_ATTRIBUTE in attributes[1].split(";")[1:]:
            yield GraphicsOffered("sixel")
    elif token.startswith("\x1b_G"):
        if ";OK" in token:
            yield GraphicsOffered("kitty")
    else:
        messages = list(XTermParser().feed(token))
        if not token.startswith(ESCAPE) or len(messages) == 1:  # an unknown sequence comes back spelled out
            yield from messages


class SturdyDriver(LinuxDriver):
    """Textual's own input loop ends the app on a byte that is not UTF-8, and spins once the line is dead."""

    def run_input_thread(self) -> None:
        reader = InputReader()
        decode = codecs.getincrementaldecoder(getattr(sys.__stderr__, "encoding", "utf-8"))("ignore").decode
        while not self.exit_event.is_set():
            text = decode(self._read()) if select.select([self.fileno], [], [], POLL_SECONDS)[0] else ""
            for message in reader.feed(text, monotonic()):
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            if data := os.read(self.fileno, 4096):
                return data
        except OSError:
            pass
        os.kill(os.getpid(), signal.SIGHUP)  # only a controlling terminal sends it by itself
        self.exit_event.wait()
        return b""
