"""Reading and search on the outside cases: `python -m benchmarks.reading [words] [search] [--keep DIR]`."""

import re
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import engine
from benchmarks.bench import Bench
from benchmarks.outside import find
from benchmarks.piles import given
from benchmarks.stopwatch import cost_of
from benchmarks.tables import heading, row
from engine import reading

WITH_INTACT_PAGES = (
    "sheets/shuffled-memo",
    "torn/letter-16",
    "torn/resume-32",
    "torn/news-16",
    "wild/german-strips",
)
SAMPLE, RUNS = 50, 5


def words_in(*command: object) -> Counter[str]:
    """The words of four letters or more in a program's output."""
    text = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    return Counter(re.findall(r"[^\W\d_]{4,}", text.lower()))


def words(bench: Bench) -> None:
    """Of the words that Tesseract reads on the intact page, the share that survive."""
    heading("Case", "Words", "Tesseract on the exported PNG", "`pdftotext` on pages.pdf", "`search`, of 50")
    for name in WITH_INTACT_PAGES:
        intact = words_in("tesseract", *find(f"{name}/page.png"), "-")
        with engine.Case.open(bench.solved(given(name))) as case, TemporaryDirectory() as out:
            engine.export_case(case, out)
            sample = np.random.default_rng(0).choice(sorted(intact), SAMPLE, replace=False)
            found = sum(bool(reading.search(case, word)) for word in sample.tolist())
            plain = sum(
                (words_in("tesseract", page, "-") for page in Path(out).glob("page-*.png")), Counter[str]()
            )
            layer = words_in("pdftotext", Path(out, "pages.pdf"), "-")
        row(name, intact.total(), *((intact & got).total() / intact.total() for got in (plain, layer)), found)


def search(bench: Bench) -> None:
    """The time of the whole command, on ten pages that have been read."""
    path, program = bench.solved(given("bag/*")), Path(sys.executable).with_name("shredtui")
    with engine.Case.open(path) as case:
        reading.read_pages(case)
    commands = [
        ("status", path),
        *(("search", path, text) for text in ("that", "tobacco", "progress report")),
    ]
    seconds = [[cost_of(program, *command).seconds for command in commands] for _ in range(RUNS)]
    status, *searches = map(median, zip(*seconds, strict=True))
    heading("Search for", "Time, as a multiple of `status`")
    for command, time in zip(commands[1:], searches, strict=True):
        row(command[-1], f"{time / status:.2f}")


def main() -> None:
    sections = {"words": words, "search": search}
    parser = ArgumentParser("python -m benchmarks.reading", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", default=list(sections), help="words, search, or by default both"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the solved cases, and use those there")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(options.keep or Path(scratch), {})
        bench.folder.mkdir(exist_ok=True)
        for name in options.sections:
            sections[name](bench)


if __name__ == "__main__":
    main()
