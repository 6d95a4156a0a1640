"""Whole piles of rectangles, by our method and by the published one."""

import numpy as np
import pytest
from PIL import Image

import engine
from engine.evaluate import measure, read_truth
from engine.model import Side
from engine.simulate import Shredding
from engine.simulate.pages import picture_page, text_page


def text(seed=0, size=(864, 1080)):
    return text_page(np.random.default_rng(seed), size=size, type_size=30)


def test_the_published_method_puts_clean_strips_in_order(solved):
    layout, measures, settings = solved([text()], Shredding(1, 12), method="paper")
    assert (settings.kind, layout.page_count, measures["errors"]) == ("strips", 1, 0)


def test_the_published_method_finds_the_rows_of_a_grid(solved):
    assert solved([text()], Shredding(6, 12), method="paper")[1]["right"] >= 0.85


def test_the_published_method_does_not_chain_rows_through_their_margins(shared, tmp_path):
    folder = shared / "data/grid/contest-en"
    with engine.solve(folder / "input", tmp_path / "case", method="paper") as case:
        assert measure(case.layout, read_truth([folder / "truth.json"], case))["right"] >= 0.93
        assert np.ptp(case.layout.poses[:, 0]) < 2 * 19 * 72
        assert case.questions()[0].join.side is Side.RIGHT


def test_a_noisy_grid_comes_out_whole_and_no_join_is_called_certain(solved):
    layout, measures, _ = solved([text()], Shredding(6, 12, noise=0.01))
    assert measures["errors"] == 0
    assert 0.99 < np.median(layout.joins["confidence"]) <= layout.joins["confidence"].max() < 1


def test_pages_in_one_pile_are_kept_apart(solved):
    picture = picture_page(np.random.default_rng(0), size=(864, 1080), colour=True)
    layout, measures, _ = solved([np.dstack([text()] * 3), picture], Shredding(5, 8))
    assert (layout.page_count, measures["errors"]) == (2, 0)


def test_a_pale_sky_is_not_taken_for_a_margin(solved):
    assert solved([picture_page(np.random.default_rng(1))], Shredding())[1]["errors"] == 0


def test_two_sided_paper_gives_both_pages(solved):
    layout, measures, _ = solved([text(0), text(1)], Shredding(6, 12, duplex=True), duplex=True)
    assert (layout.page_count, measures["errors"]) == (2, 0)


def test_lost_pieces_leave_holes_and_not_false_joins(solved):
    layout, measures, _ = solved([text()], Shredding(6, 12, missing=0.15))
    assert measures["precision"] >= 0.98
    assert measures["right"] >= 0.9
    assert layout.joins["confidence"].min() > 0.3


def test_no_sure_join_crosses_between_two_copies_of_a_form(solved):
    form = text()
    copy = form.copy()
    copy[200:340, 300:420], copy[740:880, 440:560] = text(1)[200:340, 300:420], text(2)[740:880, 440:560]
    layout, measures, _ = solved([form, copy], Shredding(6, 6, noise=0.002))
    assert layout.page_count == 2
    assert measures["precision"] < 0.9  # nothing at the seams tells the copies apart
    assert layout.joins["confidence"].max() < 0.9
    assert (layout.links["confidence"] > 0.1).sum() > len(layout.joins) / 2


@pytest.mark.parametrize(("kind", "method"), [("grid", "best"), ("grid", "paper"), ("strips", "paper")])
@pytest.mark.parametrize(("count", "shape"), [(1, (60, 20)), (5, (1, 1)), (2, (40, 3)), (3, (2, 50))])
@pytest.mark.parametrize("masked", [False, True])
def test_a_tiny_pile_is_solved_or_refused_in_words(tmp_path, kind, method, count, shape, masked):
    rng = np.random.default_rng(0)
    for number in range(count):
        pixels = rng.integers(0, 200, shape, np.uint8)
        if masked:
            pixels = np.pad(np.dstack([pixels, np.full(shape, 255, np.uint8)]), ((2, 2), (2, 2), (0, 0)))
            pixels[2, 2, 1] = 255 * (pixels[..., 1].sum() == 255)
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    try:
        with engine.solve(tmp_path, tmp_path / "case", kind=kind, method=method) as case:
            assert len(case.layout.pages) == count
            assert np.isfinite(case.layout.poses).all()
            assert np.isfinite(case.layout.joins["confidence"]).all()
    except engine.InputError as error:
        assert "\n" not in str(error)
        assert not (tmp_path / "case").exists()


def test_a_real_page_comes_out_whole(shared, tmp_path):
    folder = shared / "data/grid/contest-en"
    with engine.solve(folder / "input", tmp_path / "case") as case:
        assert measure(case.layout, read_truth([folder / "truth.json"], case))["errors"] == 0
        assert case.status().expected_errors < 3


def test_the_halves_of_a_page_among_others_are_stacked_the_right_way(shared, tmp_path):
    folders = [shared / f"data/grid/contest-{name}" for name in ("zh", "en", "side-1", "side-2")]
    with engine.solve([folder / "input" for folder in folders], tmp_path / "case") as case:
        truth = read_truth([folder / "truth.json" for folder in folders], case)
        assert measure(case.layout, truth)["all"] >= 0.995


@pytest.mark.parametrize("cut", [Shredding(4, 6, backdrop="orange"), Shredding(6, 12, damage=1)])
def test_rectangles_that_were_straightened_or_chewed_are_not_taken_for_exact_cuts(solved, cut):
    assert solved([text()], cut, kind="grid")[1]["right"] >= 0.9
