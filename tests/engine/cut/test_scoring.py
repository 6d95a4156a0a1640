import numpy as np
import pytest

from engine.cut.ranking import SCORED, best_of_tiles, leads
from engine.cut.scoring import seam_elm
from engine.cut.scoring.contours import Contours, forgiving
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.matching import by_slide, over_slides
from engine.cut.scoring.scorer import Facing
from engine.model import Fragment, Side
from engine.simulate.wear import blade_path

ROWS, WIDTH, STRIPS = 600, 40, 12


def blank_strips(rng, *, shared):
    cuts = [blade_path(rng, ROWS) for _ in range(STRIPS + 1)]
    lefts = cuts[:-1] if shared else [blade_path(rng, ROWS) for _ in range(STRIPS)]
    paper = np.full((ROWS, WIDTH), 255, np.uint8)
    return [
        Fragment(
            "", "", "", 0, np.zeros((0, 2)), paper, paper > 0, np.eye(2, 3), rim=np.c_[left, WIDTH + right]
        )
        for left, right in zip(lefts, cuts[1:], strict=True)
    ]


def fitted(fragments):
    starts = np.zeros(2 * STRIPS, int)
    facing = Facing(Edges.of(fragments, 1), Side.RIGHT, [], ROWS, (starts, starts), np.zeros(1, int))
    known = np.array([(a, a + 1, 0, 0) for a in range(4)], SCORED)
    return facing, Contours.of(fragments).fitted(facing, known)


def test_contours_find_the_neighbours_of_blank_strips_either_way_up():
    facing, contours = fitted(blank_strips(np.random.default_rng(0), shared=True))
    nodes = np.arange(2 * STRIPS)
    scores = by_slide(contours.first_codes(facing, nodes), contours.second_codes(facing, nodes))[:, 0].T
    assert scores[: STRIPS - 1].argmax(1).tolist() == list(range(1, STRIPS))
    assert scores[STRIPS + 1 :].argmax(1).tolist() == list(range(STRIPS, 2 * STRIPS - 1))
    assert scores[STRIPS - 1].max() < 0 < scores[0, 1]


def test_contours_that_do_not_fit_are_not_trusted():
    assert fitted(blank_strips(np.random.default_rng(0), shared=False))[1].likeness.mean() < 0.1


def test_a_fold_cannot_outweigh_the_ink():
    assert forgiving(np.array([-300.0, 0, 300])) == pytest.approx([-11.4, 0, 300], abs=0.1)


def test_a_slide_is_found_between_those_tried():
    slides = np.arange(-12, 13, 2)
    _, slide = over_slides(-50.0 * (slides[None, :, None] - 4.7) ** 2, slides)
    assert slide.item() == pytest.approx(4.7, abs=0.05)


def test_the_seam_elm_picks_true_partners_that_it_has_not_seen():
    rng = np.random.default_rng(0)
    before = rng.random((6100, 8, 1, 1), np.float32)
    after = before + rng.normal(0, 0.05, before.shape).astype(np.float32)
    first, second = seam_elm.fit(before[100:], after[100:], rng, hidden=384, code=16, steps=300)
    scores = first(before[:100]) @ second(after[:100]).T
    assert (scores.argmax(1) == np.arange(100)).mean() > 0.95
    assert np.median(scores) < 0 < np.median(scores.diagonal())


def test_tiles_keep_the_same_candidates_as_the_whole_matrix():
    scores, nodes = np.random.default_rng(0).random((30, 30), np.float32), np.arange(30)
    tiles = ((tile, scores[:, tile], scores[:, tile]) for tile in np.array_split(nodes, 4))
    best = best_of_tiles(nodes, tiles, 3)
    wanted = (scores >= np.sort(scores, 0)[-3]) | (scores >= np.sort(scores, 1)[:, -3, None])
    assert best[["a", "b"]].tolist() == list(map(tuple, np.argwhere(wanted).tolist()))
    buddies = (scores == scores.max(0)) & (scores == scores.max(1, keepdims=True))
    assert ((leads(best, best["score"], 0) > 0) == buddies[best["a"], best["b"]]).all()
