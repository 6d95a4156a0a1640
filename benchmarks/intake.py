"""What intake costs beside merely decoding the same files: `python -m benchmarks.intake [--large]`."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from PIL import Image

from benchmarks.outside import DATA
from benchmarks.piles import bag, bag_of_strips
from benchmarks.tables import heading, row
from engine.intake import read_scans
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page

REAL = {
    "contest page": "grid/contest-en/input",
    "ten pages of strips": "strips/*/input",
    "two sheets, 300 dpi": "sheets/page-05/input",
    "twenty sheets, 300 dpi": "bag/*/input",
}


def measure(folders: list[Path]) -> tuple[object, ...]:
    """The rest of a row of the table. Run it in a process of its own, since peak memory never falls."""
    start = time.process_time()
    fragments = len(read_scans(folders).fragments)
    intake = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    start = time.process_time()
    for path in (path for folder in folders for path in folder.iterdir()):
        Image.open(path).load()
    floor = time.process_time() - start
    return fragments, f"{floor:.2f}", f"{intake:.2f}", f"{intake / floor:.1f}", f"{peak:.0f}"


def make_large(folder: Path) -> dict[str, list[Path]]:
    card = Shredding(1, 12, damage=1, bend=4, backdrop="orange")
    (sheet,) = shred_pictures([mixed_page(0, size=(1184, 1698))[:, :600]], folder / "sheet", card)[:1]
    (folder / "fine").mkdir()
    fine = Image.new("RGB", (9920, 14032), "orange")
    with Image.open(sheet) as coarse:
        fine.paste(coarse.resize((coarse.width * 8, coarse.height * 8)))
    fine.save(folder / "fine/sheet.jpg", quality=90)
    return {
        "50 grid pages, simulated": bag(folder, 50).inputs,
        "1,000 strips at 300 dpi, simulated": bag_of_strips(folder, 1000).inputs,
        "A4 sheet at 1200 dpi, simulated": [folder / "fine"],
    }


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        piles = {name: sorted(DATA.glob(pattern)) for name, pattern in REAL.items()}
        if "--large" in sys.argv:
            piles |= pool.submit(make_large, Path(scratch)).result()
        heading("Input", "Fragments", "Decoding, CPU s", "Intake, CPU s", "Ratio", "Peak MB")
        for name, folders in piles.items():
            if folders:
                row(name, *pool.submit(measure, folders).result())


if __name__ == "__main__":
    main()
