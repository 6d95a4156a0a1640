"""Piles of shreds on card, which the outside tools make from real print."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.outside import TOOLS, Absent, find
from benchmarks.piles import Trial

MANUALS = {  # from Debian's developers-reference, maint-guide-ru and debian-reference-zh-cn
    "en": Path("/usr/share/developers-reference/developers-reference.pdf"),
    "ru": Path("/usr/share/doc/maint-guide-ru/maint-guide.ru.pdf"),
    "zh": Path("/usr/share/debian-reference/debian-reference.zh-cn.pdf"),
}


def report(home: Path, language: str, first: int, last: int, *flags: str) -> Trial:
    """These pages of a manual, through office.py."""
    name = ",".join([language, str(first), str(last), *flags])
    folder = _made(home / name, "office.py", [MANUALS[language], first, last], flags)
    return Trial(name, [folder], "--duplex" in flags)


def chopped(home: Path) -> Trial:
    """All the real pages in strips, through chop.py."""
    return Trial("chopped", [_made(home / "chopped", "chop.py", [], tuple(find("bag/*")))])


def _made(folder: Path, tool: str, before: list[object], after: tuple[object, ...]) -> Path:
    if not folder.exists():
        for needed in TOOLS / tool, *before:
            if isinstance(needed, Path) and not needed.exists():
                raise Absent(f"{needed} is absent")
        with TemporaryDirectory(dir=folder.parent) as scratch:  # an interrupted run must leave no half pile
            command = sys.executable, TOOLS / tool, *before, Path(scratch, "pile"), *after
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            Path(scratch, "pile").rename(folder)
    return folder
