"""Batches that are divided into parts. The largest part is made small, so that a few pages are many."""

import shutil

import numpy as np
import pytest

import engine
from engine.case import Case
from engine.case.working import BatchShelf
from engine.evaluate import measure, read_truth
from engine.model import Side, join_at
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import text_page
from tests.laws import check_rules

PAGES, PIECES = 3, 30


@pytest.fixture(scope="module", autouse=True)
def _small_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.grid.sketches.PART", PIECES + 10)
        yield


def page(number):
    return text_page(np.random.default_rng(number), size=(600, 800), type_size=20 + 6 * number)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    """A folder for each page, and the case of them all."""
    home = tmp_path_factory.mktemp("bag")
    for number in range(PAGES):
        shred_pictures([page(number)], home / str(number), Shredding(5, 6), number)
    engine.solve([home / f"{number}/input" for number in range(PAGES)], home / "case").close()
    return home


def measured(case, home):
    return measure(case.layout, read_truth(sorted(home.glob("*/truth.json")), case))


def division_of(case):
    return BatchShelf(case.recorder.store, 0, case.settings).division()


def test_the_pages_are_rebuilt_from_parts_of_bounded_size(bag):
    with Case.open(bag / "case", read_only=True) as case:
        sizes, figures = [len(part.members) for part in division_of(case).parts], measured(case, bag)
        check_rules(case)
    assert len(sizes) >= PAGES
    assert max(sizes) <= PIECES + 10
    assert figures["inked"] > 0.95
    assert figures["precision"] > 0.9


def test_pieces_of_two_parts_can_be_joined_and_stay_joined_through_a_reassembly(bag, tmp_path):
    with Case.open(shutil.copy(bag / "case", tmp_path)) as case:
        one, other = (case.layout.members(page) for page in (0, 1))
        a, b = one[case.layout.poses[one, 0].argmax()], other[case.layout.poses[other, 0].argmin()]
        rejected = case.words(join_at(case.layout.joins, 0))
        case.decide("reject", *rejected)
        case.decide("accept", case.names[a], case.names[b], Side.RIGHT.name.lower())
        check_rules(case)
        case.reassemble()
        check_rules(case)
        assert case.layout.pages[a] == case.layout.pages[b]


def test_a_page_that_is_added_leaves_the_other_parts_alone(bag, tmp_path):
    path = shutil.copy(bag / "case", tmp_path)
    with Case.open(path) as case:
        before, keys = case.layout, {part.key for part in division_of(case).parts}
    shred_pictures([page(PAGES)], tmp_path / "new", Shredding(5, 6))
    engine.add(path, tmp_path / "new/input")
    with Case.open(path) as case:
        assert keys < {part.key for part in division_of(case).parts}
        assert np.array_equal(case.layout.poses[: len(before.poses)], before.poses)
        assert measured(case, tmp_path)["inked"] > 0.95
        check_rules(case)


def test_stray_pieces_that_are_added_fill_their_holes(bag, tmp_path):
    files = sorted(bag.glob("*/input/*"))
    late = files[7::PIECES]
    engine.solve([file for file in files if file not in late], tmp_path / "case").close()
    engine.add(tmp_path / "case", late)
    with Case.open(tmp_path / "case") as case:
        assert (case.layout.pages[-len(late) :] >= 0).all()
        assert measured(case, bag)["inked"] > 0.95
        check_rules(case)


def test_a_large_batch_of_blank_paper_is_refused_as_a_small_one_is(tmp_path):
    paper = np.random.default_rng(0).integers(252, 256, (800, 600), np.uint8)
    shred_pictures([paper], tmp_path, Shredding(8, 8))
    with pytest.raises(engine.InputError, match="blank"):
        engine.solve(tmp_path / "input", tmp_path / "case")


def test_both_faces_of_a_piece_are_in_one_part(tmp_path):
    shred_pictures([page(number) for number in range(4)], tmp_path, Shredding(3, 5, duplex=True))
    with engine.solve(tmp_path / "input", tmp_path / "case", duplex=True) as case:
        parts = division_of(case).parts
        assert len(parts) > 1
        assert all(np.isin(case.pile.backs[part.members], part.members).all() for part in parts)
        check_rules(case)
