"""A case of several kinds of paper, and mending how its pieces were sorted or cut."""

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import engine
import samples
from engine.case import Case
from engine.evaluate import measure, read_truth
from engine.model import UNPLACED, Side, join_at
from engine.simulate import Shredding, shred_pages
from tests.laws import check_rules


@pytest.fixture(scope="module")
def bag(pile, tmp_path_factory):
    path = tmp_path_factory.mktemp("bag") / "bag.case"
    engine.solve([pile(kind) / "input" for kind in ("strips", "torn")], path).close()
    return path


def test_each_kind_in_a_bag_comes_out_as_it_does_alone(bag, pile):
    with Case.open(bag) as case:
        assert case.batches == [("strips", 12), ("torn", 8)]
        for kind in ("strips", "torn"):
            with Case.open(pile(kind) / "solved.case", read_only=True) as alone:
                truth = [pile(kind) / "truth.json"]
                assert measure(case.layout, read_truth(truth, case)) == measure(
                    alone.layout, read_truth(truth, alone)
                )


def test_a_piece_joins_another_batch_only_once_it_is_moved_there(bag, tmp_path):
    with Case.open(shutil.copy(bag, tmp_path)) as case:
        strip, scrap = (int(np.flatnonzero(case.batch_of == batch)[0]) for batch in (0, 1))
        with pytest.raises(engine.InputError, match="different batches"):
            case.ways(strip, scrap, Side.TEAR)
        case.move_to_batch(strip, 1)
        assert case.layout.pages[strip] == UNPLACED
        case.accept(case.ways(scrap, strip, Side.TEAR)[0].join)
        check_rules(case)
        case.undo(), case.undo()
        assert case.batches == [("strips", 12), ("torn", 8)]
        case.move_to_batch(scrap, 0)
        case.reassemble()
        check_rules(case)


def test_a_fragment_that_is_cut_again_is_replaced_and_can_come_back(tmp_path):
    shred_pages([samples.PAGES["text"]], tmp_path, Shredding(1, 8, backdrop="blue"), 1)
    with engine.solve(tmp_path / "input", tmp_path / "c", operator="desk") as case:
        before, (low, high) = case.layout, (f(case.fragment(0).outline, axis=0) for f in (np.min, np.max))
        middle = (low[1] + high[1]) / 2
        assert case.split_fragment(0, ((low[0], middle), (high[0], middle))).action == "recut"
    with Case.open(tmp_path / "c", operator="desk") as case:
        assert (len(case.names), case.retired) == (10, {0})
        assert {8, 9} <= set(case.fragments_on(case.fragment(0).sha256)) and case.layout.pages[0] == UNPLACED
        check_rules(case)
        case.undo()
        assert case.retired == {8, 9}
        assert np.array_equal(case.layout.poses[:8], before.poses)
    assert engine.verify(tmp_path / "c").altered is None


@pytest.mark.parametrize("cut", [{"rows": 1, "columns": 6}, {"tear": 4}], ids=["strips", "torn"])
def test_cutting_a_two_sided_piece_again_cuts_its_back_too(cut, tmp_path):
    """The back is the front's mirror image here, so each new face must show what the other does."""
    front = Image.open(samples.PAGES["text"]).crop((60, 60, 360, 460))
    for name, page in (("front", front), ("back", ImageOps.mirror(front))):
        page.save(tmp_path / f"{name}.png")
    shredding = Shredding(**cut, duplex=True, turn=True, backdrop="green")
    shred_pages([tmp_path / "front.png", tmp_path / "back.png"], tmp_path, shredding)
    method = "best" if "tear" in cut else "paper"  # whichever is quicker
    with engine.solve(tmp_path / "input", tmp_path / "a.case", duplex=True, method=method) as case:
        count, piece = len(case.names), int(np.flatnonzero(~case.pile.blank & (case.pile.backs >= 0))[0])
        old, back = case.fragment(piece), int(case.pile.backs[piece])
        across = np.array([[0, 0.4 * old.size[1], 1], [old.size[0], 0.4 * old.size[1], 1]])
        case.split_fragment(piece, tuple(map(tuple, across @ cv2.invertAffineTransform(old.to_picture).T)))
    for first, last in ((count, count + 4), (count + 4, count + 6)):
        with Case.open(case.path) as case:
            assert len(case.names) == last and {piece, back} <= case.retired
            for new in range(first, last):
                one, other = (case.fragment(face).grey for face in (new, case.pile.backs[new]))
                one, other = (
                    cv2.resize(grey, (8, 24), interpolation=cv2.INTER_AREA) for grey in (one, other)
                )
                assert (
                    case.pile.backs[new] >= first
                    and np.corrcoef(one.ravel(), other[:, ::-1].ravel())[0, 1] > 0.7
                )
            if first == count:
                case.merge_fragments(count, count + 1)


def test_scraps_count_as_errors_though_no_link_names_them(case, at):
    assert case.status().expected_errors < 3
    while len(case.layout.joins):
        case.split(join_at(case.layout.joins, 0))
    assert 38 / 2 < case.status().expected_errors < 38 * 2
    assert case.remaining.poor
