"""The screens that need real scans: sheets, batches, search and text."""

import numpy as np
import pytest
from PIL import Image

import engine
import samples
from engine import reading
from engine.simulate import Shredding, shred_pages
from tests.reports import Report


async def test_a_piece_is_split_on_its_sheet_merged_again_and_discarded(sitting, tmp_path):
    Image.open(samples.PAGES["text"]).crop((0, 0, 500, 500)).save(tmp_path / "top.png")
    shred_pages([tmp_path / "top.png"], tmp_path, Shredding(tear=3, backdrop="orange"), 1)
    engine.solve(tmp_path / "input", tmp_path / "torn.case", kind="torn").close()
    async with sitting(tmp_path / "torn.case") as operator:
        await operator.press("S")
        view = operator.app.screen.view
        found = len(view.sheet.outlines)
        assert f"{found} found" in operator.screen
        middle = view.cursor
        await operator.press("X", "enter", "enter", "right", "enter")
        await operator.sees(f"{found + 1} found")
        await operator.rest()
        view = operator.app.screen.view
        for along in (-30, 30):
            view.point_at(middle + np.array([0, along]))
            await operator.press("z", "V")
        await operator.sees(f"{found} found")
        await operator.rest()
        await operator.press("d")
        assert [entry.action for entry in operator.case.log] == ["recut", "recut", "aside"]
        assert "set aside" in operator.heading
        view = operator.app.screen.view
        outline = view.sheet.outlines[view.fragment]
        await operator.press("P", "B", "escape", "escape")
        for corner in outline.min(0) - 5, outline.max(0) + 5:
            view.point_at(corner)
            await operator.press("x")
        assert "1 mark: Enter cuts the sheet again" in operator.heading
        await operator.press("enter")
        await operator.sees("Saved as 4: cut the sheet of")
        assert len(operator.case.log[-1].detail["marks"]["ignore"]) == 1


async def test_a_piece_is_moved_to_another_batch(sitting, tmp_path):
    page = Image.open(samples.PAGES["text"])
    page.crop((0, 0, 720, 400)).save(tmp_path / "top.png")
    shred_pages([tmp_path / "top.png"], tmp_path / "torn", Shredding(tear=4), 1)
    shred_pages([samples.PAGES["form"]], tmp_path / "strips", Shredding(1, 12), 1)
    engine.solve([tmp_path / "torn" / "input", tmp_path / "strips" / "input"], tmp_path / "bag.case").close()
    async with sitting(tmp_path / "bag.case") as operator:
        await operator.press("p")
        fragment = operator.app.screen.fragments_in_view[0]
        batch = operator.case.batch_of[fragment]
        await operator.press("M", "enter")
        assert operator.case.batch_of[fragment] != batch and "Saved as 1: move" in operator.screen


async def test_a_page_is_shown_as_text_and_a_word_of_it_is_found(sitting, fresh_case, monkeypatch):
    monkeypatch.delenv("SHREDTUI_TESSERACT", raising=False)
    if reading.unavailable():
        pytest.skip("Tesseract is absent")
    async with sitting(fresh_case()) as operator:
        await operator.press("Y")
        assert "As the machine read it, in English" in operator.screen
        word = max(reading.page_words(operator.case, 0)[:12], key=lambda word: len(word.text))
        assert word.text in operator.screen
        await operator.press("/")
        await operator.type(word.text)
        if "type to narrow" in operator.screen:
            await operator.press("enter")
        view = operator.app.screen.view
        assert view.reading and view.cursor == pytest.approx(np.reshape(word.box, (2, 2)).mean(0), abs=1)


async def test_without_tesseract_the_text_view_says_what_to_install(sitting, lay, monkeypatch):
    monkeypatch.setenv("SHREDTUI_TESSERACT", "absent")
    async with sitting(lay()) as operator:
        await operator.press("Y")
        assert "Not read" in operator.screen and "Does 09 go right of 02?" in operator.heading


async def test_one_piece_is_not_passed_off_as_a_page_without_errors(sitting, run, tmp_path):
    Image.open(samples.PAGES["text"]).crop((60, 60, 200, 200)).save(tmp_path / "all.png")
    _, out, err = run("solve", tmp_path / "all.png", "--case", tmp_path / "c", "--out", tmp_path / "out")
    assert "nothing could be joined" in out and "check that the pieces lie apart" in err
    assert "error" not in Report(tmp_path / "out/report.html").sections["summary"]
    async with sitting(tmp_path / "c") as operator:
        assert "nothing is joined" in operator.lines[0] and "Nothing could be joined" in operator.screen
        assert "no wrong joins" not in operator.screen
