import cv2
import numpy as np
import pytest
from PIL import Image

from engine.intake import read_scans
from engine.kinds import KINDS
from engine.simulate.pages import picture_page


def cut(page, rows, columns):
    bands = np.array_split(page, rows)
    return {
        f"{r}-{c}.png": t for r, b in enumerate(bands) for c, t in enumerate(np.array_split(b, columns, 1))
    }


def shrinks(intake):
    return {round(1 / np.linalg.norm(f.to_picture[0, :2]), 1) for f in intake.fragments}


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"rows": 6, "columns": 10}, "grid"),
        ({"rows": 6, "columns": 10, "noise": 0.1}, "grid"),
        ({"rows": 6, "columns": 10, "backdrop": "blue"}, "grid"),
        ({"rows": 1, "columns": 6}, "strips"),
        ({"rows": 1, "columns": 16, "damage": 1, "bend": 5}, "strips"),
        ({"rows": 4, "columns": 16, "stagger": 0.5}, "staggered"),
        ({"rows": 4, "columns": 16, "stagger": 0.3, "damage": 1}, "staggered"),
        ({"tear": 8}, "torn"),
    ],
)
def test_the_kind_is_told_from_the_pieces(options, kind, shredded, truth):
    intake = read_scans([shredded(**options)])
    assert (intake.kind, len(intake.fragments)) == (kind, len(truth(shredded(**options))))
    assert intake.rival_kinds == (("staggered", "torn") if options.get("backdrop") else ())


def test_a_few_wide_strips_on_card_could_as_well_be_torn(shredded):
    folder = shredded(rows=1, columns=4, backdrop="orange")
    assert (read_scans([folder]).rival_kinds, read_scans([folder], kind="strips").rival_kinds) == (
        ("torn",),
        (),
    )


def test_a_new_kind_is_cut_as_its_geometry_says(shredded, monkeypatch):
    monkeypatch.setitem(KINDS, "ribbons", KINDS["strips"])
    folder = shredded(rows=1, columns=24, backdrop="orange")
    new, known = (read_scans([folder], kind=kind) for kind in ("ribbons", "strips"))
    assert (new.kinds, [f.data for f in new.packed]) == (["ribbons"], [f.data for f in known.packed])


def test_strays_of_another_size_do_not_change_the_kind(page, saved):
    strays = {"strip.png": page[:, :40], "scrap.png": page[:60, 100:400], "whole.png": page}
    intake = read_scans([saved(cut(page, 6, 10) | strays)])
    assert (intake.kind, len(intake.fragments), shrinks(intake)) == ("grid", 63, {1})


@pytest.mark.parametrize("look", ["white on black", "coloured paper", "picture"])
def test_no_grid_piece_is_taken_for_a_backdrop(look, page, saved):
    page = {
        "white on black": 255 - page,
        "coloured paper": (page[..., None] * [1, 0.8, 0.3]).astype(np.uint8),
        "picture": picture_page(np.random.default_rng(0), size=(720, 1020), colour=True),
    }[look].copy()
    page[170:340, 72:144] = 0
    cv2.circle(page, (108, 255), 20, (255, 255, 255), cv2.FILLED)  # a piece that looks just like one
    intake = read_scans([saved(cut(page, 6, 10))])
    assert (intake.kind, len(intake.fragments)) == ("grid", 60)
    assert all(f.size == (72, 170) and f.mask.all() and not f.blank for f in intake.fragments)


def test_a_fine_scan_is_reduced_to_the_working_size(shredded, saved):
    paths = sorted(shredded(rows=4, columns=16, stagger=0.3, damage=1).iterdir())[:20]
    images = {path.name: Image.open(path) for path in paths}
    intake = read_scans([saved({n: i.resize((i.width * 4, i.height * 4)) for n, i in images.items()})])
    assert (intake.kind, shrinks(intake)) == ("staggered", {4})


@pytest.mark.parametrize("tags", [(None, None), (150, 300), (600, 150)], ids=["untagged", "right", "wrong"])
def test_sheets_at_two_resolutions_come_to_one_scale(tags, shredded, saved):
    coarse, fine = map(Image.open, sorted(shredded(rows=1, columns=24, backdrop="orange").iterdir()))
    folders = [
        saved({f"{index}.jpg": sheet}, quality=92, **({"dpi": (dpi, dpi)} if dpi else {}))
        for index, (sheet, dpi) in enumerate(
            zip([coarse, fine.resize((fine.width * 2, fine.height * 2))], tags, strict=True)
        )
    ]
    intake = read_scans(folders)
    assert shrinks(intake) == {1, 2}
    assert all(abs(fragment.size[1] - 1020) <= 4 for fragment in intake.fragments)
