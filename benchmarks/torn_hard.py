"""Photographs, worn tears, look-alike forms and a sack. `python -m benchmarks.torn_hard [SECTION]`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import engine
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import find
from benchmarks.stopwatch import cost_of
from benchmarks.tables import heading, row
from benchmarks.torn_piles import SEED
from engine.evaluate import measure, read_truth
from engine.simulate.heap import Heap, write_heap
from engine.simulate.pages import form_page
from engine.simulate.pages.varied import A4, varied_page
from engine.simulate.shred import add_torn
from engine.simulate.tear import WORN, Tearing, TornPage, tear_page, tear_stack

SURE = 0.99
WEARS = {
    "16 pieces, 1 mm lost from each seam": (16, WORN),
    "32 pieces, 1 mm lost from each seam": (32, WORN),
    "16 pieces, 1 mm lost from each edge": (16, replace(WORN, loss=2 * WORN.loss)),
}
STACKS = 3, 2, *[1] * 15  # sheets torn together, in every twenty of a sack
AT_75_DPI = Tearing(wander=1.8, fray=0.4, bevel=1.5)  # office paper
RETAKES = (0.75, 90, 80), (1.2, 184, 88)  # scale, degrees and JPEG quality
SOLVE = "import sys, engine; engine.solve(sys.argv[2:], sys.argv[1], force=True).close()"


def photographs(bench: Bench) -> None:
    """Each real one as it is, and then retaken. Their truth has no pairs, so look at the pages as well."""
    heading("Photograph", "Pieces", "On the largest page", "Pages", "Sure joins")
    for name in "cards", "cut-on-wood":
        (path,), found = find(f"wild/{name}/input/*"), []
        retaken = [_retaken(path, bench.folder / f"{name}-{k}.jpg", *how) for k, how in enumerate(RETAKES)]
        for each in path, *retaken:
            with engine.solve(each, bench.folder / f"{each.stem}.case", force=True) as case:
                pages, sure = case.layout.pages, case.layout.joins["confidence"] >= SURE
                found.append((len(pages), np.sum(pages == 0), case.layout.page_count, sure.sum()))
        row(name, *(", ".join(map(str, column)) for column in zip(*found, strict=True)))


def _retaken(path: Path, out: Path, scale: float, degrees: int, quality: int) -> Path:
    picture = cv2.resize(np.asarray(cv2.imread(str(path))), None, None, scale, scale, cv2.INTER_AREA)
    quarters, rest = divmod(degrees + 45, 90)
    picture = np.rot90(picture, quarters).copy()
    middle = np.array(picture.shape[1::-1]) / 2
    turn, room = cv2.getRotationMatrix2D(middle.tolist(), rest - 45, 1), 0.06 * middle  # for the corners
    turn[:, 2] += room
    size = (2 * (middle + room)).astype(int).tolist()
    picture = cv2.warpAffine(picture, turn, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    cv2.imwrite(str(out), picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return out


def worn(bench: Bench) -> None:
    heading("Bevels, and scales off by up to 3%", "`tear`", "On the worst page")
    for number, (name, (pieces, tearing)) in enumerate(WEARS.items()):
        shares = []
        for page in range(bench.sizes["pages"]):
            rng = np.random.default_rng([SEED, number, page])
            sheet = tear_page(varied_page(rng), pieces, rng, tearing=tearing)
            shares.append(_solved([sheet], bench.folder / f"worn-{number}-{page}")["tear"])
        row(name, np.mean(shares), min(shares))


def alike(bench: Bench) -> None:
    heading("Two sheets torn as a stack", "Joins", "Sure", "Between the sheets", "Sure, between the sheets")
    kinds = {"One form, filled in twice": (True, 0), "The same, less three pieces": (True, 3)}
    for name, (same, lost) in (kinds | {"Unrelated pages": (False, 0)}).items():
        totals = np.zeros(4, int)
        for pair in range(bench.sizes["pages"]):
            rng = np.random.default_rng([SEED, lost, pair])
            pages = _forms(rng) if same else [varied_page(rng), varied_page(rng)]
            found = _solved(tear_stack(pages, 8, rng), bench.folder / f"alike-{same}-{lost}-{pair}", lost)
            totals += [int(found[key]) for key in ("joins", "sure", "crossed", "sure_crossed")]
        row(name, *totals)


def sack(bench: Bench) -> None:
    heading("Pages in eight pieces", "`tear`", "`apart`", "Sure, between pages", "CPU seconds", "MB")
    for count in 20, bench.sizes["sack"]:
        folder = bench.folder / f"sack-{count}"
        sheets = _written(_sack(count), folder)
        cost = cost_of(sys.executable, "-c", SOLVE, folder / "case", *(sheet / "input" for sheet in sheets))
        found = _measured(folder / "case", sheets)
        row(
            count,
            found["tear"],
            found["apart"],
            found["sure_crossed"],
            round(cost.cpu_seconds),
            round(cost.megabytes),
        )


def _sack(count: int) -> Iterator[TornPage]:
    """A quarter of its sheets were torn in stacks. It is made at 75 dpi, to which intake would reduce it."""
    for number, sheets in enumerate(np.tile(STACKS, count // sum(STACKS))):
        rng = np.random.default_rng([SEED, number])
        pages = [cv2.resize(varied_page(rng), None, None, 0.5, 0.5, cv2.INTER_AREA) for _ in range(sheets)]
        yield from tear_stack(pages, 8, rng, tearing=AT_75_DPI)


def _forms(rng: np.random.Generator) -> list[np.ndarray]:
    """They differ in three short fields."""
    form, writing = form_page(rng, size=A4), form_page(rng, size=A4)
    other = form.copy()
    for left, top in rng.integers(np.subtract(A4, (300, 40)), size=(3, 2)):
        other[top : top + 40, left : left + 300] = writing[top : top + 40, left : left + 300]
    return [form, other]


def _written(sheets: Iterable[TornPage], folder: Path, lost: int = 0) -> list[Path]:
    """A folder of pieces for each sheet, with its truth. The sheets take turns to lose a piece."""
    folders, rng = [], np.random.default_rng(SEED)
    for number, sheet in enumerate(sheets):
        heap = Heap("torn", A4)
        add_torn(heap, sheet)
        heap.pieces = [heap.pieces[k] for k in rng.permutation(len(heap.pieces))[(lost + number % 2) // 2 :]]
        folders.append(folder / str(number))
        write_heap(heap, folders[-1], None, rng)
    return folders


def _solved(sheets: Iterable[TornPage], folder: Path, lost: int = 0) -> dict[str, float]:
    folders = _written(sheets, folder, lost)
    engine.solve([each / "input" for each in folders], folder / "case", force=True).close()
    return _measured(folder / "case", folders)


def _measured(path: Path, folders: list[Path]) -> dict[str, float]:
    with engine.Case.open(path) as case:
        layout, truth = case.layout, read_truth([folder / "truth.json" for folder in folders], case)
    sheets, joins = np.zeros(len(layout.pages), int), layout.joins
    for number, document in enumerate(truth.documents):
        sheets[list(document)] = number
    sure, crossed = joins["confidence"] >= SURE, sheets[joins["a"]] != sheets[joins["b"]]
    counts = {"sure": sure.sum(), "crossed": crossed.sum(), "sure_crossed": (sure & crossed).sum()}
    return measure(layout, truth) | counts | {"joins": len(joins)}


if __name__ == "__main__":
    run("torn_hard", __doc__, [photographs, worn, alike, sack], pages=2, sack=200)
