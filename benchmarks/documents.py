"""Proposing documents in bags that were shredded, scanned, solved and read: `python -m benchmarks.documents`.

Each bag holds runs of pages from three of Debian's manuals, and one page from each of five others. It takes
about ten minutes of one core, so the rebuilt pages are also dealt into further bags. The manuals come with
the packages debian-policy, libtasn1-doc, valgrind, bzip2-doc, shared-mime-info, debian-faq, sdcc-doc,
cvs, developers-reference, r-doc-pdf, maint-guide, bash-doc, gnuplot-doc and nettle-dev.
"""

import gzip
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import engine
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import TOOLS, Absent
from benchmarks.piles import Trial
from benchmarks.tables import heading, row
from engine import reading
from engine.evaluate import read_truth
from engine.model import UNPLACED
from engine.reading.cues import Cues
from engine.reading.ordering import grouped
from engine.reading.pages import page_cues

SHARE = Path("/usr/share")


class Excerpt(NamedTuple):
    pdf: str
    first: int
    last: int

    @property
    def sheets(self) -> list["Sheet"]:
        return [(self.pdf, page) for page in range(self.first, self.last + 1)]


Sheet = tuple[str, int]
"""A manual, and a page of it."""


class Bag(NamedTuple):
    name: str
    seed: int
    excerpts: list[Excerpt]
    """The three documents, and then the strangers."""


BAGS = [
    Bag(
        "first",
        65,
        [
            Excerpt("developers-reference/developers-reference.pdf", 42, 46),
            Excerpt("R/doc/manual/R-intro.pdf", 26, 32),
            Excerpt("doc/maint-guide/maint-guide.en.pdf", 56, 62),
            Excerpt("doc/bash/bash.pdf", 32, 32),
            Excerpt("doc/debian-policy/fhs/fhs-3.0.pdf.gz", 9, 9),
            Excerpt("doc/gnuplot/gnuplot.pdf", 62, 62),
            Excerpt("doc/valgrind/valgrind_manual.pdf.gz", 28, 28),
            Excerpt("doc/nettle-dev/nettle.pdf.gz", 16, 16),
        ],
    ),
    Bag(
        "second",
        66,
        [
            Excerpt("doc/debian-policy/policy.pdf.gz", 30, 33),
            Excerpt("doc/libtasn1-doc/libtasn1.pdf", 26, 29),
            Excerpt("doc/valgrind/valgrind_manual.pdf.gz", 62, 66),
            Excerpt("doc/bzip2/manual.pdf.gz", 17, 17),
            Excerpt("doc/shared-mime-info/shared-mime-info-spec.pdf", 17, 17),
            Excerpt("doc/debian/FAQ/debian-faq.en.pdf.gz", 56, 56),
            Excerpt("doc/sdcc-doc/sdccman.pdf.gz", 12, 12),
            Excerpt("doc/cvs/cvs.pdf", 38, 38),
        ],
    ),
]


def shredded(home: Path, bag: Bag) -> Trial:
    """The bag's pages through office.py, unless `home` has that pile already."""
    folder = home / f"manuals-{bag.name}"
    if not folder.exists():
        if lacking := [path for path in (TOOLS, *(SHARE / e.pdf for e in bag.excerpts)) if not path.exists()]:
            raise Absent(f"{lacking[0]} is absent")
        with TemporaryDirectory(dir=home) as scratch:  # an interrupted run must leave no half pile

            def call(*command: object) -> None:
                subprocess.run(list(map(str, command)), cwd=scratch, check=True, capture_output=True)

            for number, (pdf, first, last) in enumerate(bag.excerpts):
                data = (SHARE / pdf).read_bytes()
                Path(scratch, "whole.pdf").write_bytes(gzip.decompress(data) if pdf.endswith(".gz") else data)
                call("pdftocairo", "-pdf", "-f", first, "-l", last, "whole.pdf", f"{number}.pdf")
            call("pdfunite", *(f"{number}.pdf" for number in range(len(bag.excerpts))), "bag.pdf")
            pages = sum(len(excerpt.sheets) for excerpt in bag.excerpts)
            call(sys.executable, TOOLS / "office.py", "bag.pdf", 1, pages, "pile", "--seed", bag.seed)
            Path(scratch, "pile").rename(folder)
    return Trial(folder.name, [folder])


def rebuilt(bench: Bench, bag: Bag) -> tuple[dict[Sheet, list[Cues | None]], list[list[Sheet]]]:
    """The cues of the parts that each sheet came out in, the largest first; and the documents proposed."""
    trial, sheets = shredded(bench.folder, bag), [sheet for e in bag.excerpts for sheet in e.sheets]
    with engine.Case.open(bench.solved(trial)) as case:
        reading.read_pages(case, range(case.layout.page_count))
        cues, parts, sheet_of = page_cues(case, range(case.layout.page_count)), {}, {}
        for sheet, pieces in zip(sheets, read_truth(trial.truths, case).documents, strict=True):
            pages = case.layout.pages[list(pieces)]
            pages, counts = np.unique(pages[pages != UNPLACED], return_counts=True)
            pages = pages[np.argsort(-counts)].tolist()
            parts[sheet], sheet_of[pages[0]] = [cues[page] for page in pages], sheet
        proposed = [document.pages for document in reading.proposed_documents(case)]
    return parts, [[sheet_of[page] for page in pages if page in sheet_of] for pages in proposed]


def dealt(
    parts: dict[Sheet, list[Cues | None]], excerpts: Sequence[Excerpt], rng: Random
) -> tuple[list[list[Sheet]], list[list[Sheet]]]:
    """A further bag of the rebuilt pages: its documents, and those proposed."""
    documents = []
    for excerpt in rng.sample(excerpts, 3):
        length = rng.randint(4, len(excerpt.sheets))
        documents.append(excerpt.sheets[rng.randint(0, len(excerpt.sheets) - length) :][:length])
    others = defaultdict(list)
    for pdf, page in parts:
        if pdf not in {document[0][0] for document in documents}:
            others[pdf].append((pdf, page))
    strangers = [rng.choice(sheets) for sheets in rng.sample(list(others.values()), 5)]
    held = [
        (sheet, at) for own in (*documents, strangers) for sheet in own for at in range(len(parts[sheet]))
    ]
    rng.shuffle(held)
    read = [(None if at else sheet, cues) for sheet, at in held if (cues := parts[sheet][at])]
    found = grouped([cues for _, cues in read])
    return documents, [[sheet for member in group if (sheet := read[member][0])] for group in found]


def _row(name: str, results: Iterable[tuple[list[list[Sheet]], list[list[Sheet]]]]) -> None:
    right, whole = np.array(
        [[(own in found, sorted(own) in map(sorted, found)) for own in true] for true, found in results]
    ).transpose(2, 0, 1)
    row(
        name,
        len(right),
        int(right.all(1).sum()),
        *(f"{each.sum()} of {each.size}" for each in (right, whole)),
    )


def bags(bench: Bench) -> None:
    """A sheet that came out in parts counts by its largest."""
    heading("Cross-cut pages", "Bags", "Wholly right", "Documents whole and in order", "Whole, in any order")
    parts: dict[Sheet, list[Cues | None]] = {}
    for bag in BAGS:
        own, proposed = rebuilt(bench, bag)
        parts |= own
        _row(
            f"{len(own)} in the {bag.name} bag",
            [([excerpt.sheets for excerpt in bag.excerpts[:3]], proposed)],
        )
    excerpts, rng = [excerpt for bag in BAGS for excerpt in bag.excerpts[:3]], Random(0)
    _row(
        f"The same {len(parts)}, dealt anew",
        [dealt(parts, excerpts, rng) for _ in range(bench.sizes["deals"])],
    )


if __name__ == "__main__":
    run("documents", __doc__, [bags], deals=100)
