"""The piles of cut paper that are measured. Each is named, so that it is made and solved only once."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.outside import find
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page

CONTEST_CUT = Shredding(11, 19)
A4 = 2480, 3508  # pixels at 300 dpi, as the real strips were scanned
WORN_STRIPS = Shredding(1, 25, damage=2, bend=10)


class Trial(NamedTuple):
    """One pile, from folders that each hold input/, and a truth file for each document."""

    name: str
    folders: Sequence[Path]
    duplex: bool = False

    @property
    def inputs(self) -> list[Path]:
        return [folder / "input" for folder in self.folders]

    @property
    def truths(self) -> list[Path]:
        return [path for folder in self.folders for path in sorted(folder.glob("truth*.json"))]


def given(*patterns: str) -> Trial:
    """Outside cases as they are, in one pile."""
    folders = [folder for pattern in patterns for folder in find(pattern)]
    name = "+".join([folders[0].parent.name, *(folder.name for folder in folders)])
    return Trial(name, folders, folders[0].name.endswith("duplex"))


def shredded(
    home: Path, name: str, pages: Callable[[], Sequence[np.ndarray]], cut: Shredding, seed: int = 0
) -> Trial:
    """The pages through the simulator, unless `home` has that pile already."""
    settings = [f"{key}={value}" for key, value in asdict(cut).items() if value]
    folder = home / ",".join([name, *settings, f"seed={seed}"])
    if not folder.exists():
        with TemporaryDirectory(dir=home) as scratch:  # an interrupted run must leave no half pile
            shred_pictures(pages(), Path(scratch, "pile"), cut, seed)
            Path(scratch, "pile").rename(folder)
    return Trial(folder.name, [folder], cut.duplex)


def contest(home: Path, name: str, cut: Shredding = CONTEST_CUT, *, trim: int = 0, seed: int = 0) -> Trial:
    """A contest page: its own files, or for another cut the page less `trim` pixels each side, cut again."""
    duplex = name == "contest-duplex"
    if cut == CONTEST_CUT and not trim:
        return given(f"grid/{name}")
    files = find("grid/contest-side-?/page.png" if duplex else f"grid/{name}/page.png")

    def pages() -> list[np.ndarray]:
        return [np.asarray(Image.open(file))[:, trim : -trim or None] for file in files]

    return shredded(home, f"{name},trim={trim}", pages, replace(cut, duplex=duplex), seed)


def scan(home: Path, page: Path) -> Trial:
    """An intact scanned page, cut as the contest's are."""
    return shredded(
        home, page.parent.name, lambda: [np.asarray(Image.open(page).convert("L"))], CONTEST_CUT, 1
    )


def bag(home: Path, pages: int, *, noise: float = 0.0) -> Trial:
    """Simulated office pages, each cut as the contest's are."""
    return shredded(
        home, f"office-{pages}", lambda: [mixed_page(n) for n in range(pages)], Shredding(noise=noise)
    )


def bag_of_strips(home: Path, strips: int) -> Trial:
    """Simulated office pages in chewed and bent strips: as many pages as make so many strips."""
    pages = max(1, round(strips / WORN_STRIPS.columns))
    return shredded(home, f"a4-{pages}", lambda: [mixed_page(n, size=A4) for n in range(pages)], WORN_STRIPS)


def thinned(home: Path, whole: Trial, lost: int, seed: int = 0) -> Trial:
    """An outside case of one piece to a file, less so many of its inked pieces."""
    (source,), folder = whole.folders, home / f"{whole.name},lost={lost},seed={seed}"
    if not folder.exists():
        truth = json.loads((source / "truth.json").read_bytes())
        inked = sorted(name for name, piece in truth["pieces"].items() if not piece.get("blank"))
        gone = set(np.random.default_rng(seed).choice(inked, lost, replace=False).tolist())
        hashes = {truth["pieces"].pop(name)["sha256"] for name in gone}
        truth["pairs"] = [pair for pair in truth["pairs"] if gone.isdisjoint((pair["a"], pair["b"]))]
        truth["corners"] = [pair for pair in truth.get("corners", ()) if gone.isdisjoint(pair)]
        (folder / "input").mkdir(parents=True)
        for path in (source / "input").iterdir():
            if hashlib.sha256(path.read_bytes()).hexdigest() not in hashes:
                shutil.copy(path, folder / "input")
        (folder / "truth.json").write_text(json.dumps(truth), encoding="utf-8")
    return Trial(folder.name, [folder])
