"""Strips on the common engine: real pages with strips lost, and monospace text cut between its letters."""

import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import find
from benchmarks.piles import Trial, given, shredded, thinned
from benchmarks.tables import heading, row
from engine.model import Side
from engine.simulate import Shredding

PROSE = Path("/usr/share/common-licenses/GPL-3")
TYPEFACE = "DejaVuSansMono.ttf"
COLUMNS, LINES, PITCH = 100, 60, 16  # letters to a line, lines to the page, and pixels to a letter


def with_losses(bench: Bench) -> list[Trial]:
    """Each real page less one, two or three strips, by turns."""
    pages = [given(f"strips/{folder.name}") for folder in find("strips/*")]
    return [thinned(bench.folder, page, 1 + n % 3, n) for n, page in enumerate(pages)]


def losses(bench: Bench) -> None:
    trials, lost, gaps, whole = with_losses(bench), 0, 0, 0
    for number, trial in enumerate(trials):
        with bench.open(trial) as case:
            lost += 1 + number % 3
            gaps += int(np.sum(case.layout.joins["side"] == Side.GAP))
            whole += case.layout.page_count == 1
    pairs, sure, false = (
        sum(bench.judged(t)[key] for t in trials) for key in ("pairs", "sure", "sure_false")
    )
    heading("Pages", "Strips lost", "Gaps left", "Pages in one piece", "True joins", "Sure", "Sure and false")
    row(len(trials), lost, gaps, whole, pairs, sure, false)


def monospace(bench: Bench) -> None:
    heading("Strips", "Letters to a strip", "Pages laid out", "`right`", "`sure_false`")
    for count in 40, 200:
        trial = shredded(bench.folder, "monospace", lambda: [_typed()], Shredding(1, count), 1)
        with bench.open(trial) as case:
            pages, judged = case.layout.page_count, bench.judged(trial)
        row(count, f"{COLUMNS / count:g}", pages, judged["right"], judged["sure_false"])


def _typed() -> np.ndarray:
    font = ImageFont.truetype(TYPEFACE, PITCH / ImageFont.truetype(TYPEFACE, 100).getlength("n") * 100)
    page = Image.new("L", (COLUMNS * PITCH, 2 * PITCH * (LINES + 3)), 255)
    lines = textwrap.wrap(" ".join(PROSE.read_text(encoding="utf-8").split()), COLUMNS - 2)
    for number, line in enumerate(lines[:LINES], 1):
        for column, letter in enumerate(line, 1):
            ImageDraw.Draw(page).text((column * PITCH, 2 * PITCH * number), letter, 0, font)
    return np.asarray(page)


if __name__ == "__main__":
    run("strips", __doc__, [losses, monospace])
