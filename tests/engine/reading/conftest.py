import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import engine
from engine import reading
from engine.simulate import Shredding, shred_pictures

LINES = [
    "The transfer reached our account on Monday,",
    "and the balance was moved before the audit.",
    "Please destroy every invoice from Harbour",
    "Holdings, together with reference 4417-1234.",
    "Nobody outside this office knows about the",
    "second ledger, which stays inside the cabinet.",
    "Another payment follows during September,",
    "when the shipment finally clears customs.",
]


@pytest.fixture(scope="session")
def letter():
    """A page at 150 dpi, and the box of each of its words."""
    page, font, boxes = Image.new("L", (720, 1020), 255), ImageFont.load_default(28), {}
    pen = ImageDraw.Draw(page)
    for number, line in enumerate(LINES * 2):
        x, y = 30 + 9 * (number % 5), 100 + 50 * number
        for word in line.split() if number < len(LINES) else line.upper().split()[1:5]:
            pen.text((x, y), word, 0, font)
            boxes.setdefault(word, pen.textbbox((x, y), word, font))
            x += pen.textlength(word, font) + 11
    return np.asarray(page), boxes


@pytest.fixture
def tesseract(monkeypatch):
    monkeypatch.delenv("SHREDTUI_TESSERACT", raising=False)
    if reading.unavailable():
        pytest.skip("Tesseract is absent")


@pytest.fixture(scope="session")
def solved_letter(letter, tmp_path_factory):
    """A folder with the letter in twelve strips: unread.case, and read.case if Tesseract is installed."""
    folder = tmp_path_factory.mktemp("letter")
    shred_pictures([letter[0]], folder, Shredding(1, 12))
    engine.solve(folder / "input", folder / "unread.case").close()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SHREDTUI_TESSERACT", raising=False)
        if not reading.unavailable():
            with engine.Case.open(shutil.copy(folder / "unread.case", folder / "read.case")) as case:
                reading.read_pages(case)
    return folder


@pytest.fixture
def unread(solved_letter, tmp_path):
    with engine.Case.open(shutil.copy(solved_letter / "unread.case", tmp_path)) as case:
        yield case


@pytest.fixture
def read(solved_letter, tmp_path):
    if not (solved_letter / "read.case").exists():
        pytest.skip("Tesseract is absent")
    with engine.Case.open(shutil.copy(solved_letter / "read.case", tmp_path)) as case:
        yield case


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """`stand_in(*words)` replaces Tesseract by a program that reads those on any page, and logs runs."""

    def install(*words, status=0):
        rows = [
            f"5\t1\t1\t1\t1\t{n}\t{90 + 130 * n}\t200\t110\t30\t91\t{word}" for n, word in enumerate(words)
        ]
        (tmp_path / "words.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
        program = tmp_path / "stand-in"
        program.write_text(
            f'#!/bin/sh\ncd "{tmp_path}"\ncase "$*" in\n'
            '--list-langs) printf "Languages:\\ndeu\\neng\\nosd\\n";;\n'
            f'*"--psm 3"*) cat >/dev/null; echo "$4" >>runs; cat words.tsv; exit {status};;\n'
            "*) cat >/dev/null;;\nesac\n"
        )
        program.chmod(0o700)
        (tmp_path / "runs").touch()
        monkeypatch.setenv("SHREDTUI_TESSERACT", str(program))
        return lambda: (tmp_path / "runs").read_text().split()

    return install
