from collections import Counter

import cv2
import numpy as np
import pytest
from PIL import Image

from engine.intake import Held, read_scans
from engine.intake.batches import Specimen, sort_into_batches
from engine.intake.piece import Shape

PILES = {
    "grid": {"rows": 6, "columns": 10},
    "staggered": {"rows": 4, "columns": 16, "stagger": 0.3, "damage": 1},
    "strips": {"rows": 1, "columns": 16, "damage": 1, "bend": 5},
    "torn": {"tear": 8},
}


def pieces(count, width, length, fill=0.9, exposure=0, bed=None, spread=0.02):
    sizes = np.array([width, length]) * np.random.default_rng(count).normal(1, spread, (count, 2))
    return [Specimen(Shape(*sorted(size), fill), None, exposure, bed) for size in sizes]


def stubs(count, width, length):
    lengths = np.linspace(0.6 * width, 0.9 * length, count)
    return [Specimen(Shape(*sorted((width, each)), 0.85), None, 0, None) for each in lengths]


def sorted_into(*groups):
    kinds, batches = sort_into_batches([piece for group in groups for piece in group])
    return list(zip(kinds, np.bincount(batches).tolist(), strict=True))


def held(intake):
    return Held.of(intake.fragments, intake.kinds, intake.batches, {s.sha256: s for s in intake.sources}.get)


def test_a_mixed_bag_gives_each_page_the_pictures_that_it_has_alone(shredded):
    mixed = read_scans([shredded(**options) for options in PILES.values()])
    assert (mixed.kinds, mixed.kind, mixed.aside) == (
        ["staggered", "grid", "strips", "torn"],
        "staggered",
        {},
    )
    for batch, kind in enumerate(mixed.kinds):
        own = [mixed.fragments[index] for index in np.flatnonzero(mixed.batches == batch)]
        alone = read_scans([shredded(**PILES[kind])]).fragments
        assert [f.picture.tobytes() for f in own] == [f.picture.tobytes() for f in alone]


def test_an_explicit_kind_makes_one_batch(shredded):
    intake = read_scans([shredded(**PILES["strips"]), shredded(**PILES["torn"])], kind="torn")
    assert (intake.kinds, intake.batches.any()) == (["torn"], False)


def test_stubs_edge_strips_and_clumps_stay_with_their_machine():
    odd = stubs(50, 46, 440), pieces(30, 46, 220), pieces(14, 25, 440), pieces(2, 90, 450), pieces(3, 9, 20)
    assert sorted_into(pieces(300, 46, 440), *odd) == [("staggered", 399)]
    odd = pieces(8, 40, 3400), pieces(6, 84, 1700), pieces(1, 84, 400), pieces(2, 170, 3400)
    assert sorted_into(pieces(100, 84, 3400), *odd) == [("strips", 117)]


def test_the_slivers_of_a_large_pile_are_not_strips():
    unmasked = [Specimen(Shape(14, 242, 1), (14, 242), 1, None)] * 4
    slivers = pieces(64, 8, 234, 0.76), pieces(9, 12, 190), pieces(8, 11, 262)
    assert sorted_into(pieces(3000, 22, 236), unmasked, *slivers) == [("staggered", 3085)]


def test_stubs_stay_with_their_shreds_beside_strips_from_the_same_blades():
    shreds = pieces(170, 80, 464), pieces(14, 80, 270), pieces(13, 80, 160, 0.96), stubs(20, 80, 464)
    assert sorted_into(*shreds, pieces(26, 84, 3470)) == [("staggered", 217), ("strips", 26)]
    strips = pieces(20, 84, 3470, exposure=1)
    assert sorted_into(*shreds, strips) == [("staggered", 217), ("strips", 20)]


def test_small_torn_pieces_are_not_the_stubs_of_wide_strips():
    torn = pieces(16, 150, 330, 0.7, exposure=1, spread=0.2)
    assert sorted_into(pieces(8, 242, 790, 0.96), torn) == [("torn", 16), ("strips", 8)]


def test_curled_and_ragged_shreds_are_not_torn():
    assert sorted_into(pieces(200, 66, 420, 0.68, spread=0.05)) == [("staggered", 200)]


def test_hand_cut_widths_are_one_batch():
    widths = [pieces(1 + index % 3, 60 + 23 * index, 1700, 0.97) for index in range(9)]
    assert sorted_into(*widths) == [("strips", 18)]


def test_two_machines_are_two_batches():
    assert sorted_into(pieces(50, 47, 3400), pieces(30, 84, 3400)) == [("strips", 50), ("strips", 30)]
    assert sorted_into(pieces(400, 46, 440), pieces(200, 70, 300)) == [("staggered", 400), ("staggered", 200)]


def test_one_machine_at_two_resolutions_is_one_batch_unless_the_beds_are_alike():
    fine = pieces(90, 46, 440, exposure=1, bed=(2480, 3508))
    assert len(sorted_into(fine, pieces(80, 23, 220, exposure=2, bed=(1240, 1754)))) == 1
    assert len(sorted_into(fine, pieces(80, 23, 220, exposure=2, bed=(2480, 3508)))) == 2


def test_the_finest_shreds_are_not_strips():
    assert sorted_into(pieces(500, 24, 480), stubs(120, 24, 480)) == [("staggered", 620)]


def test_many_torn_pieces_hold_no_machine():
    assert sorted_into(pieces(2000, 200, 420, 0.78, spread=0.25)) == [("torn", 2000)]


def test_a_torn_piece_on_a_sheet_of_strips_goes_with_the_torn(shredded, saved):
    sheet = np.full((1100, 900, 3), (240, 190, 60), np.uint8)
    for index in range(8):
        sheet[40:1060, 40 + 60 * index :][:, :44] = 240
    cv2.fillPoly(sheet, [np.array([[560, 100], [850, 160], [800, 420], [700, 330], [580, 400]])], (240,) * 3)
    intake = read_scans([saved({"s.png": sheet}), shredded(tear=8)])
    assert Counter(intake.kinds[batch] for batch in intake.batches) == {"torn": 9, "strips": 8}


@pytest.mark.parametrize("kind", PILES)
def test_added_files_join_their_batch_as_if_they_had_come_with_it(kind, shredded):
    paths = sorted(shredded(**PILES[kind]).iterdir())
    other = shredded(**PILES["torn" if kind != "torn" else "grid"])
    case = read_scans([*paths[2:], other])
    added = read_scans(paths[:3], held=held(case))
    whole = {fragment.name: fragment for fragment in read_scans(paths).fragments}
    assert (added.kinds, [added.kinds[batch] for batch in added.batches]) == (case.kinds, [kind] * 2)
    assert [skipped.reason for skipped in added.skipped] == [f"already in the case as {paths[2]}"]
    assert {f.name for f in added.fragments}.isdisjoint(f.name for f in case.fragments)
    for fragment in added.fragments:
        assert np.array_equal(fragment.mask, whole[fragment.name.split("~")[0]].mask)


def test_a_finer_sheet_is_added_at_the_scale_of_a_case_that_knows_no_batches(shredded, saved):
    first, second = sorted(shredded(rows=1, columns=24, backdrop="orange").iterdir())
    case = read_scans([first]).fragments
    fine = Image.open(second)
    folder = saved({"fine.png": fine.resize((2 * fine.width, 2 * fine.height))}, compress_level=1)
    added = read_scans([folder, shredded(tear=8)], held=Held.of(case, ["strips"], np.zeros(len(case), int)))
    assert (added.kinds, np.bincount(added.batches).tolist()) == (["strips", "torn"], [24 - len(case), 8])
    strips = [f for f, batch in zip(added.fragments, added.batches, strict=True) if batch == 0]
    assert all(abs(fragment.size[1] - 1020) <= 4 for fragment in strips)


def test_real_piles_in_one_bag(shared):
    piles = "crosscut-real/darpa-1", "grid/scan-memo", "crosscut-real/handwritten", "torn/figures-32"
    intake = read_scans([shared / "data" / pile / "input" for pile in piles])
    assert intake.kinds == ["staggered", "grid", "staggered", "torn"]
    assert (np.bincount(intake.batches).tolist(), intake.aside) == (
        [222, 209, pytest.approx(193, abs=2), 32],
        {},
    )
