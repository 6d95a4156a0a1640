"""The one setting that is remembered between sittings: which glyphs this operator's font draws well."""

import os
from contextlib import suppress
from pathlib import Path

from shredtui.terminal.capabilities import GLYPHS, GRAPHICS


def _file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "shredtui" / "glyphs"


def recall_glyphs() -> str:
    with suppress(OSError, RuntimeError, ValueError):
        if (glyphs := _file().read_text().strip()) in (*GLYPHS, *GRAPHICS):
            return glyphs
    return GLYPHS[0]


def remember_glyphs(glyphs: str) -> None:
    """A missing or read-only home costs only a key press next time."""
    with suppress(OSError, RuntimeError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(glyphs + "\n")
