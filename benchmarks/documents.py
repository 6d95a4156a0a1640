"""Proposing documents, on PDFs' text with simulated misreadings: `python -m benchmarks.documents PDF...`.

Each bag holds four to eight consecutive pages of three of the PDFs, and one page of each of five others.
Nothing is shredded. It needs eight PDFs or more, and `pdftotext`.
"""

import html
import re
import subprocess
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from random import Random
from string import ascii_lowercase, digits

from benchmarks.tables import heading, row
from engine.compose.size import WORKING_DPI
from engine.reading import Word
from engine.reading.cues import cues_of
from engine.reading.ordering import grouped

Page = list[Word]

BOXED = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')
FEWEST_WORDS = 50  # a barer page would not be put together
# The shares of words, and of bare numbers, that are misread or lost. A seam often runs through a page number.
DAMAGE = (0.0, 0.0), (0.2, 0.15), (0.2, 0.35)
LOST_WORDS, LOST_NUMBERS = 0.2, 0.4  # of those; the rest are misread
JITTER = 1.0  # working pixels, by which each side of a word's box strays
SPECKS = 5  # marks that are taken for words, for each unit of damage


def pages_of(pdf: Path) -> list[Page]:
    """With boxes round the ink, as Tesseract gives them, and not round the font's whole height."""
    text = subprocess.run(["pdftotext", "-bbox", pdf, "-"], capture_output=True, text=True, check=True).stdout

    def word(*fields: str) -> Word:
        left, top, right, bottom = (float(field) * WORKING_DPI / 72 for field in fields[:4])
        letters, height = html.unescape(fields[4]), bottom - top
        top += 0.25 * height * (not re.search(r"[^acegmnopqrsuvwxyz.,]", letters))
        bottom -= 0.23 * height * (not re.search(r"[gjpqy()\[\]]", letters))
        return Word(letters, 0.9, 0, 0, (left, top, right, bottom), (0,))

    return [[word(*found) for found in BOXED.findall(page)] for page in text.split("<page ")[1:]]


def damaged(page: Page, rng: Random, of_words: float, of_numbers: float) -> Page:
    read = []
    for word in page:
        text, number = word.text, word.text.isdigit()
        if rng.random() < (of_numbers if number else of_words):
            if rng.random() < (LOST_NUMBERS if number else LOST_WORDS):
                continue
            at = rng.randrange(len(text))
            others = (digits * 2 if text[at].isdigit() else ascii_lowercase).replace(text[at], "") + "S.:'~"
            text = text[:at] + rng.choice(others) * (rng.random() < 0.75) + text[at + 1 :]
        left, top, right, bottom = (side + rng.gauss(0, JITTER) for side in word.box)
        if text:
            read.append(word._replace(text=text, box=(left, top, max(right, left + 1), max(bottom, top + 1))))
    for _ in range(round(SPECKS * of_words)):
        x, y = rng.uniform(0, 8 * WORKING_DPI), rng.uniform(0, 11 * WORKING_DPI)
        read.append(Word(rng.choice("1aie47|~."), rng.uniform(0, 0.9), 0, 0, (x, y, x + 6, y + 10), (0,)))
    return read


def bag(manuals: Sequence[list[Page]], rng: Random) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """Each page's manual and place in it, in no order; and the documents that they make."""
    runs = []
    for count, manual in enumerate(rng.sample(range(len(manuals)), 8)):
        length, pages = rng.randint(4, 8) if count < 3 else 1, manuals[manual]
        spans = (range(start, start + length) for start in range(len(pages) - length + 1))
        full = [span for span in spans if all(len(pages[place]) >= FEWEST_WORDS for place in span)]
        runs.append([(manual, place) for place in rng.choice(full)])
    mixed = [page for run in runs for page in run]
    rng.shuffle(mixed)
    return mixed, [[mixed.index(page) for page in run] for run in runs[:3]]


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.documents", description=__doc__)
    parser.add_argument("pdfs", nargs="+", type=Path)
    parser.add_argument("--bags", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    manuals = [pages_of(pdf) for pdf in options.pdfs]
    heading(
        "Words misread",
        "Numbers misread",
        "Bags right",
        "Documents whole and in order",
        "Whole, in any order",
    )
    for shares in DAMAGE:
        rng, bags, right, whole = Random(options.seed), 0, 0, 0
        for mixed, documents in [bag(manuals, rng) for _ in range(options.bags)]:
            cues = [cues_of(damaged(manuals[manual][place], rng, *shares)) for manual, place in mixed]
            read = [page for page, own in enumerate(cues) if own]
            found = [[read[member] for member in group] for group in grouped([own for own in cues if own])]
            bags += all(document in found for document in documents)
            right += sum(document in found for document in documents)
            whole += sum(sorted(document) in map(sorted, found) for document in documents)
        row(*shares, bags / options.bags, right / options.bags / 3, whole / options.bags / 3)


if __name__ == "__main__":
    main()
