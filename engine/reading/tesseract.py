"""Running the Tesseract program. Pictures and words go through pipes, and never touch the disk."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from engine.errors import NotInstalled
from engine.text import DIRECTION_MARKS, printable
from engine.work import is_remote

PATIENCE = 600  # seconds for one page; noise can keep it busy for hours
COLUMNS, ONE_BLOCK = 3, 6  # its page segmentation modes
NOT_LANGUAGES = {"osd", "equ"}
LANGUAGES = {
    **{"ara": "Arabic", "ces": "Czech", "chi_sim": "simplified Chinese", "chi_tra": "traditional Chinese"},
    **{"deu": "German", "ell": "Greek", "eng": "English", "fas": "Persian", "fra": "French", "heb": "Hebrew"},
    **{"hin": "Hindi", "ita": "Italian", "jpn": "Japanese", "kor": "Korean", "nld": "Dutch", "pol": "Polish"},
    **{"por": "Portuguese", "rus": "Russian", "spa": "Spanish", "swe": "Swedish", "tha": "Thai"},
    **{"tur": "Turkish", "ukr": "Ukrainian", "vie": "Vietnamese"},
}
WORD_LEVEL = "5"  # in its table of results


class ReadingFailed(OSError):
    """Tesseract is installed, but did not finish."""


class Recognised(NamedTuple):
    """A word on the picture that was read."""

    text: str
    confidence: float
    """Tesseract's own, from 0 to 1."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom. Words on one line share their top and bottom."""
    paragraph: int
    line: int
    other: str = ""
    """What another pass made of the same place, if that differs."""


def _program() -> str:
    return os.environ.get("SHREDTUI_TESSERACT") or "tesseract"


def unavailable() -> str | None:
    """None if pages can be read, or else a line that says what to install. Workers check for themselves."""
    if is_remote() or shutil.which(_program()):
        return None
    return "Tesseract is not installed, so pages cannot be read; install it with: apt install tesseract-ocr"


def chosen_language(wanted: str | None) -> str:
    """`wanted`, such as `eng+deu`, once it is known to be installed. By default English, or else any."""
    installed = installed_languages()
    if wanted is None:
        wanted = "eng" if "eng" in installed or not installed else installed[0]
    for name in wanted.split("+"):
        if name not in installed:
            package = name.replace("_", "-") if re.fullmatch(r"[a-z]{3}(_[a-z]+)?", name) else "LANGUAGE"
            raise NotInstalled(
                f"Tesseract has no language '{printable(name)}'; it has {', '.join(installed) or 'none'}"
                f" (more come with: apt install tesseract-ocr-{package})"
            )
    return wanted


def language_name(language: str) -> str:
    """Tesseract's name for one or more languages, in words where we have them: `English (eng)`."""
    return " and ".join(
        f"{LANGUAGES[code]} ({code})" if code in LANGUAGES else code for code in language.split("+")
    )


def installed_languages() -> list[str]:
    return [name for name in _run(["--list-langs"], b"").splitlines()[1:] if name not in NOT_LANGUAGES]


def recognise(grey: np.ndarray, language: str, dpi: int, mode: int = COLUMNS) -> list[Recognised]:
    """The words on a picture, in reading order."""
    picture = b"P5 %d %d 255\n" % grey.shape[::-1] + grey.tobytes()
    options = ["-l", language, "--dpi", str(dpi), "--psm", str(mode), "-c", "tessedit_create_tsv=1"]
    lines: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for record in _run(["stdin", "stdout", *options], picture).split("\n"):
        cells = DIRECTION_MARKS.sub("", record).split("\t", 11)
        if cells[0] == WORD_LEVEL and len(cells) == 12 and cells[11].strip():
            lines[tuple(cells[2:5])].append(cells[6:])
    paragraphs: dict[tuple[str, ...], int] = {}
    words = []
    for line, (place, rows) in enumerate(lines.items()):
        paragraph = paragraphs.setdefault(place[:2], len(paragraphs))
        boxes = np.array([row[:4] for row in rows], float)
        boxes[:, 2:] += boxes[:, :2]
        if np.ptp(boxes[:, ::2]) > np.ptp(boxes[:, 1::2]):  # and not a line that runs up the page
            boxes[:, 1], boxes[:, 3] = np.quantile(boxes[:, 1], 0.25), np.quantile(boxes[:, 3], 0.75)
        for row, box in zip(rows, boxes.tolist(), strict=True):
            words.append(Recognised(row[5].strip(), max(0, float(row[4])) / 100, tuple(box), paragraph, line))
    return words


def _run(arguments: list[str], given: bytes) -> str:
    if advice := unavailable():
        raise NotInstalled(advice)
    try:
        done = subprocess.run(
            [_program(), *arguments],
            input=given,
            capture_output=True,
            timeout=PATIENCE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # a page to each core is faster than its own threads
        )
    except subprocess.TimeoutExpired:
        raise ReadingFailed(f"Tesseract was stopped after {PATIENCE} seconds on one page") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ReadingFailed(f"Tesseract failed with status {done.returncode}: {printable(complaint)}")
    return done.stdout.decode(errors="replace")
