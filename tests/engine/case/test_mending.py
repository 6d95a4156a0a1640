"""An operator mends the finder's mistakes on a sheet."""

import cv2
import numpy as np
import pytest
from PIL import Image

import engine
import samples
from engine import Case
from engine.errors import InputError
from engine.intake.outlines import NOTHING_FOUND

CARD, WIDTH, LENGTH = (240, 170, 40), 60, 600


def strips():
    page, sheet = np.asarray(Image.open(samples.PAGES["text"])), np.full((760, 700, 3), CARD, np.uint8)
    for index in range(5):
        sheet[50:650, 50 + 100 * index :][:, :WIDTH] = page[100:700, 80 + WIDTH * index :][:, :WIDTH, None]
    return sheet


def solved(sheet, tmp_path, **options):
    Image.fromarray(sheet).save(tmp_path / "sheet.png", dpi=(150, 150))
    return engine.solve(tmp_path / "sheet.png", tmp_path / "a.case", method="paper", **options)


def sizes_in_play(case):
    return sorted(case.fragment(f).size for f in case.fragments_on(case.fragment(0).sha256))


def test_marks_replace_only_the_pieces_that_they_change_and_can_be_undone(tmp_path):
    sheet = strips()
    sheet[680:740, 200:400] = 250  # a label
    sheet[650:700, 50:110] = 170  # tape at the end of a strip
    sheet[50:650, 580:640] = (240, 185, 50)  # a strip of nearly the card's colour
    with solved(sheet, tmp_path, kind="strips") as case:
        before = sizes_in_play(case)
        with pytest.raises(InputError, match="change nothing"):
            case.mend_sheet(0, ignore=[((5, 5), (30, 30))])
        entry = case.mend_sheet(
            0, ignore=[((190, 670), (410, 750))], paper=[(600, 300)], backdrop=[(80, 680)]
        )
    assert entry.summary.endswith("again, as 2 pieces in place of 2")
    assert entry.detail["marks"]["paper"] == [[600, 300]]
    with Case.open(case.path) as case:
        assert sizes_in_play(case) == [pytest.approx((WIDTH, LENGTH), abs=4)] * 6
        case.undo()
        assert sizes_in_play(case) == before
    assert engine.verify(case.path).altered is None


def test_a_sheet_in_which_nothing_is_found_is_kept_until_its_backdrop_is_marked(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.intake.split.on_sheet", lambda _: None)
    monkeypatch.setattr("engine.intake.split.round_one_piece", lambda _: None)
    with solved(strips(), tmp_path) as case:
        assert case.record.aside == {0: NOTHING_FOUND} and "sheets screen" in case.record.intake_notes[0]
        case.mend_sheet(0, backdrop=[(20, 20)])
    with Case.open(case.path) as case:
        assert (case.retired, case.record.kinds[case.batch_of[1]]) == ({0}, "strips")
        assert sizes_in_play(case) == [pytest.approx((WIDTH, LENGTH), abs=4)] * 5
        assert len(case.layout.joins) == 4
        case.mend_sheet(1, ignore=[((30, 30), (130, 700))])
    cv2.imwrite(str(tmp_path / "more.png"), strips()[::-1, :, ::-1])
    monkeypatch.undo()
    assert engine.add(case.path, tmp_path / "more.png").fragments == 5
