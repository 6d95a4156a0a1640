"""A program in a pseudo-terminal, with the screen that an operator would see. The tests use it too."""

import fcntl
import os
import pty
import re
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

from shredtui.terminal.guard import GLANCE

SHREDTUI = str(Path(sys.executable).with_name("shredtui"))
PATIENCE = 60  # seconds
REPLIES = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[5n": b"\x1b[0n"}  # the cursor's position, and the status
REQUEST = re.compile(b"|".join(map(re.escape, REPLIES)))


class PseudoTerminal:
    def __init__(
        self, command: Iterable[object], size: tuple[int, int] = (80, 24), **environment: str
    ) -> None:
        self._master, slave = pty.openpty()
        self._connected = True
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        usual = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        usual["PYTHONPATH"] = str(Path(__file__).parents[1])  # this checkout, whichever is installed
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=slave, stdout=slave, stderr=slave, env=usual | environment
        )
        os.close(slave)
        self._screen = pyte.Screen(*size)
        self._stream, self._shown = pyte.ByteStream(self._screen), 0
        self.received = bytearray()
        self._answered = 0
        self.answering: Callable[[], bool] = lambda: True
        """Whether requests reach the terminal. While they do not, the link is as good as stalled."""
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
    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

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
        while self.answering() and (request := REQUEST.search(self.received, self._answered)):
            self.receipts, self._answered = self.receipts + 1, request.end()
            self.send(REPLIES[bytes(request[0])])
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
        self.until(lambda: not self.listen(2 * GLANCE))

    def ask(self, key: str) -> float:
        """Press a key that brings a new question, and return the seconds until that is painted."""
        before, start = self.receipts, time.perf_counter()
        self.send(key)
        self.until(lambda: self.receipts > before)
        return time.perf_counter() - start
