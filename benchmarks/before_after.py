"""Shred a page of our own onto card, solve it, and set one sheet beside the exported page, for the README.

python -m benchmarks.before_after
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

import engine
from benchmarks.piles import A4
from benchmarks.tables import DOCS
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import illustrated_page

CUT = Shredding(crosscut=(6, 45), stagger=0.5, pattern="alternating", damage=0.5, turn=True, backdrop="teal")
TYPE_SIZE = 64  # pixels: 15 points at 300 dpi
HEIGHT, GAP = 900, 24  # pixels


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        page = illustrated_page(np.random.default_rng(0), size=A4, type_size=TYPE_SIZE, colour=True)
        sheets = shred_pictures([page], folder, CUT)
        with engine.solve(folder / "input", folder / "case") as case:
            engine.export_case(case, folder / "out")
            print(f"{len(case.pile)} shreds on {len(sheets)} sheets")
        shown = sheets[0], min((folder / "out").rglob("page-*.png"))
        before, after = (ImageOps.contain(Image.open(path), (2 * HEIGHT, HEIGHT)) for path in shown)
    both = Image.new("RGB", (before.width + GAP + after.width, HEIGHT), "white")
    both.paste(before)
    both.paste(after, (before.width + GAP, 0))
    both.save(DOCS / "before-after.jpg", quality=85)


if __name__ == "__main__":
    main()
