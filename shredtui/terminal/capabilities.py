"""What the operator's terminal can show. The command line imports this, so it stays light."""

import codecs
import fcntl
import os
import struct
import sys
import termios
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, get_args

Glyphs = Literal["half", "quadrant", "braille", "ascii", "sixel", "kitty"]
Colours = Literal["true", "256", "16", "none"]
GRAPHICS = ("sixel", "kitty")
"""The protocols that draw true pixels."""
GLYPHS = tuple(name for name in get_args(Glyphs) if name not in GRAPHICS)
USUAL_CELL = (8, 16)  # pixels, until the terminal says otherwise


@dataclass(frozen=True)
class Terminal:
    colours: str = "256"
    """One of `Colours`."""
    unicode: bool = True
    may_speak_kitty: bool = False

    @classmethod
    def detect(cls, *, colours: str | None = None, glyphs: str | None = None) -> "Terminal":
        """Read the environment. Asking for block or braille `glyphs` vouches that UTF-8 gets through."""
        kitty = any(name in os.environ.get("TERM", "") for name in ("kitty", "ghostty", "wezterm"))
        return cls(colours or _colours(), _speaks_utf8() or glyphs not in (None, "ascii", *GRAPHICS), kitty)


def _colours() -> str:
    name = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or name == "dumb" or name.startswith("vt"):
        return "none"
    if os.environ.get("COLORTERM") in ("truecolor", "24bit") or name.endswith("-direct"):
        return "true"
    return "256" if name.endswith(("256color", "kitty", "alacritty", "ghostty", "foot")) else "16"


def _speaks_utf8() -> bool:
    if codecs.lookup(sys.stderr.encoding).name != "utf-8":
        return False
    # Python swaps the C locale, or one that is not installed, for UTF-8. The terminal did no such thing.
    asked = os.environ.get("LC_ALL") or os.environ.get("LANG")
    return not (sys.flags.utf8_mode and asked and "utf" not in asked.lower())


def cell_size() -> tuple[int, int] | None:
    """Width and height in pixels, if the terminal has told the system. SSH passes them on."""
    with suppress(OSError):
        rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))
        if 0 < columns <= width and 0 < rows <= height:
            return width // columns, height // rows
    return None
