"""A program in a pseudo-terminal, with the screen that an operator would see. The tests use it too."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import pyte

from shredtui.sight import ASK_FOR_RECEIPT, GLANCE

SHREDTUI = str(Path(sys.executable).with_name("shredtui"))
PATIENCE = 120  # seconds


class PseudoTerminal:
    def __init__(
        self, command: Iterable[object], size: tuple[int, int] = (80, 24), **environment: str
    ) -> None:
        self._master, slave = pty.openpty()
        self._connected = True
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        usual = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=slave, stdout=slave, stderr=slave, env=usual | environment
        )
        os.close(slave)
        self._screen = pyte.Screen(*size)
        self._stream, self._shown = pyte.ByteStream(self._screen), 0
        self.received = bytearray()
        self._answered = 0
        self.receipts = 0
        """How many times the app has painted something new to decide on."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._connected:
            os.close(self._master)
            self._connected = False

    @property
    def screen(self) -> pyte.Screen:
        """Brought up to date only when looked at, so that emulating it is never timed."""
        self._stream.feed(bytes(self.received[self._shown :]))
        self._shown = len(self.received)
        return self._screen

    @property
    def lines(self) -> list[str]:
        return self.screen.display

    def send(self, keys: str | bytes) -> None:
        os.write(self._master, keys if isinstance(keys, bytes) else keys.encode())

    def listen(self, seconds: float) -> bool:
        """Take in output, answering as a terminal does. False if there was none for that long."""
        if not select.select([self._master], [], [], seconds)[0]:
            return False
        try:
            self.received += os.read(self._master, 1 << 16)
        except OSError:
            return False
        while (found := self.received.find(ASK_FOR_RECEIPT.encode(), self._answered)) >= 0:
            self.receipts, self._answered = self.receipts + 1, found + 1
            self.send("\x1b[1;1R")
        return True

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            gone = not self.listen(0.05) and self.process.poll() is not None
            if (gone or time.monotonic() > deadline) and not condition():
                raise TimeoutError("\n".join(self.lines))

    def sees(self, text: str) -> None:
        self.until(lambda: any(text in line for line in self.lines))

    def pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.listen(left)

    def look(self) -> None:
        """Wait until the screen is at rest, and for as long as the app expects a person to need."""
        self.until(lambda: not self.listen(2 * GLANCE) and "reassembling" not in self.lines[0])

    def ask(self, key: str) -> float:
        """Press a key that brings a new question, and return the seconds until that is painted."""
        before, start = self.receipts, time.perf_counter()
        self.send(key)
        self.until(lambda: self.receipts > before)
        return time.perf_counter() - start
