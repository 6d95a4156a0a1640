"""The outside test data and its judge, which lie beside the repository and are no part of it."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
TOOLS = SHARED / "tools"
JUDGE, WORDS = TOOLS / "judge.py", TOOLS / "words.py"
CONTEST = "contest-zh", "contest-en", "contest-side-1", "contest-side-2"


class Absent(Exception):
    """A table needs outside data that is not there."""


def find(pattern: str) -> list[Path]:
    """The outside files or folders that match: at least one."""
    if not (found := sorted(DATA.glob(pattern))):
        raise Absent(f"{DATA / pattern} is absent")
    return found


def judge(layout: Path, truths: Sequence[Path]) -> dict[str, float]:
    """The outside judge's figures for a layout.json."""
    if not JUDGE.is_file():
        raise Absent(f"{JUDGE} is absent")
    return json.loads(subprocess.check_output([sys.executable, JUDGE, "--sure", layout, *truths]))


def words_recovered(intact: Path, pages: Sequence[Path]) -> float:
    """The share of the intact page's words that Tesseract also reads on the reconstructed pages."""
    if not (WORDS.is_file() and shutil.which("tesseract")):
        raise Absent(f"{WORDS} or Tesseract is absent")
    return float(subprocess.check_output([sys.executable, WORDS, intact, *pages]))
