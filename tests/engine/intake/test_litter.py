import cv2
import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.intake import Held, read_scans
from engine.intake.litter import LABEL, RULER
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import form_page

CARD = (242, 157, 0)
CUTS = {
    "strips": {"rows": 1, "columns": 24},
    "staggered": {"rows": 4, "columns": 16, "stagger": 0.5},
    "torn": {"tear": 8},
}


def littered(folder):
    """The first sheet, widened to hold a ruler, a pink note and a white label."""
    sheet = np.asarray(Image.open(min(folder.iterdir())))
    margin = np.full((len(sheet), 480, 3), CARD, np.uint8)
    margin[30:1050, 20:140], margin[60:320, 180:440], margin[500:620, 170:460] = 235, (255, 150, 200), 245
    for tick, y in enumerate(range(40, 1040, 6)):
        margin[y : y + 2, 20 : 40 if tick % 10 else 55] = 20
    for y in 200, 570:
        cv2.putText(margin, "bag 3", (210, y), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (20, 20, 90), 3)
    return np.hstack([sheet, margin])


@pytest.mark.parametrize("kind", CUTS)
def test_a_ruler_a_note_and_a_label_are_set_aside_whole(kind, shredded, saved):
    folder = shredded(**CUTS[kind], backdrop="orange")
    clean = read_scans([min(folder.iterdir())])
    intake = read_scans([saved({"s.jpg": littered(folder)}, quality=92)])
    assert (intake.kinds, sorted(intake.aside.values())) == ([kind], [LABEL, LABEL, RULER])
    assert (len(intake.fragments), clean.aside) == (len(clean.fragments) + 3, {})


@pytest.mark.parametrize("colour", [CARD, (20, 20, 20), (250, 250, 250)])
def test_an_empty_sheet_is_counted_and_passed_over(colour, shredded, saved):
    empty = np.full((1100, 800, 3), colour, np.uint8)
    empty[:, 770:], empty[300:303, 400:403] = 240, 128
    folder = saved({"empty.jpg": empty})
    intake = read_scans([shredded(**CUTS["strips"], backdrop="orange"), folder])
    assert (len(intake.fragments), intake.notes) == (24, ["empty sheets, passed over: 1"])
    assert intake.skipped == [(str(folder / "empty.jpg"), "an empty sheet", "empty")]
    with pytest.raises(InputError, match="every sheet is empty"):
        read_scans([folder])


@pytest.mark.parametrize(("kind", "degrees"), [("strips", 178), ("staggered", 3), ("torn", 70)])
def test_pieces_scanned_twice_are_noticed(kind, degrees, shredded, saved):
    first = min(
        shredded(**CUTS[kind], **({} if kind == "torn" else {"damage": 1}), backdrop="orange").iterdir()
    )
    again = Image.open(first).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=CARD)
    folder = saved({"again.jpg": again.point(lambda level: 0.93 * level)}, quality=90)
    case = read_scans([first])
    inked = sum((fragment.grey < 128).sum() > 300 for fragment in case.fragments)
    for intake in (
        read_scans([first, folder]),
        read_scans([folder], held=Held.of(case.fragments, case.kinds, case.batches)),
    ):
        doubted = sum(int(note.split()[1]) for note in intake.notes if "same print" in note)
        assert inked <= len(intake.aside) + doubted <= len(case.fragments)
        assert not doubted or kind != "torn"  # among many, one that resampling blurs puts all in doubt
        assert all(intake.fragments[index].name.startswith("again") for index in intake.aside)
        assert len(set(intake.aside.values())) == len(intake.aside)


def test_neighbours_with_the_same_ruled_lines_are_not_second_scans(tmp_path):
    page = form_page(np.random.default_rng(0), size=(720, 1020), type_size=14)
    page[500:] = 255
    page[500::30] = 0
    assert read_scans(shred_pictures([page], tmp_path, Shredding(4, 16, stagger=0.5, damage=1))).aside == {}


def test_two_copies_of_one_page_are_not_second_scans(page, tmp_path):
    assert read_scans(shred_pictures([page, page], tmp_path, Shredding(1, 16, damage=1))).aside == {}


@pytest.mark.parametrize(
    "cut",
    [
        {"tear": 8},
        {"tear": 8, "backdrop": "orange"},
        {"rows": 3, "columns": 12, "stagger": 0.5, "damage": 1},
        {"rows": 1, "columns": 12, "damage": 1, "backdrop": "orange"},
        {"rows": 6, "columns": 6, "backdrop": "orange"},
    ],
)
def test_letters_that_differ_in_one_number_and_were_cut_alike_lose_no_piece(cut, page, tmp_path):
    files = []
    for amount, noise in ("1,250", 0.001), ("7,250", 0.002):
        letter = cv2.putText(page[:300].copy(), amount, (400, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0,), 1)
        files += shred_pictures([letter], tmp_path / amount, Shredding(**cut, noise=noise), 7)
    intake = read_scans(files)
    assert intake.aside == {} and "with the same print as another" in intake.notes[-1]


def test_a_blank_strip_on_the_lid_does_not_stop_the_run(shredded, saved):
    lid = np.full((1100, 800), 252, np.uint8)
    cv2.line(lid, (400, 40), (420, 1060), (240,), 20)
    cv2.line(lid, (411, 40), (431, 1060), (170,), 2)  # its shadow
    sheets = shredded(**CUTS["strips"], backdrop="orange")
    intake = read_scans([sheets, saved({"blank.png": lid})])
    assert (len(intake.fragments) + len(intake.skipped), intake.aside) == (25, {})
