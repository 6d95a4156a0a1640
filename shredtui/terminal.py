"""What the operator's terminal can show. The command line imports this, so it stays light."""

import codecs
import os
import sys
from dataclasses import dataclass
from typing import Literal, get_args

Glyphs = Literal["half", "quadrant", "braille", "ascii"]
Colours = Literal["true", "256", "16", "none"]
GLYPHS = get_args(Glyphs)


@dataclass(frozen=True)
class Terminal:
    colours: str = "256"
    """One of `Colours`."""
    unicode: bool = True

    @classmethod
    def detect(cls, *, colours: str | None = None, glyphs: str | None = None) -> "Terminal":
        """Read the environment. Asking for block or braille `glyphs` vouches that UTF-8 gets through."""
        return cls(colours or _colours(), _speaks_utf8() or glyphs not in (None, "ascii"))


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
