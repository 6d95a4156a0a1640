import numpy as np
import pytest
from scipy.special import softmax

from engine.cut.ranking import SCORED, best_of_tiles, leads, log_sum_of_others
from engine.cut.scoring import seam_elm
from engine.cut.scoring.coder import Span
from engine.cut.scoring.contours import ContourCoder, allowing_folds
from engine.cut.scoring.elastic import forward
from engine.cut.scoring.matching import by_slide, over_slides
from engine.cut.scoring.seam_network import DEPTH, edge_codes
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
    span = Span(Side.RIGHT, ROWS, np.zeros(2 * STRIPS, int), np.zeros(1, int))
    known = np.array([(a, a + 1, 0, 0) for a in range(4)], SCORED)
    return span, ContourCoder.of(fragments).fitted(span, known)


def test_contours_find_the_neighbours_of_blank_strips_either_way_up():
    span, contours = fitted(blank_strips(np.random.default_rng(0), shared=True))
    nodes = np.arange(2 * STRIPS)
    scores = by_slide(contours.first_codes(span, nodes), contours.second_codes(span, nodes))[:, 0].T
    assert scores[: STRIPS - 1].argmax(1).tolist() == list(range(1, STRIPS))
    assert scores[STRIPS + 1 :].argmax(1).tolist() == list(range(STRIPS, 2 * STRIPS - 1))
    assert scores[STRIPS - 1].max() < 0 < scores[0, 1]


def test_contours_that_do_not_fit_are_not_trusted():
    assert fitted(blank_strips(np.random.default_rng(0), shared=False))[1].correlation.mean() < 0.1


def test_a_fold_cannot_outweigh_the_ink():
    assert allowing_folds(np.array([-300.0, 0, 300])) == pytest.approx([-11.4, 0, 300], abs=0.1)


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


def test_straight_edges_do_not_match_each_other():
    fragments = blank_strips(np.random.default_rng(0), shared=True)
    for fragment in fragments[-2:]:
        fragment.rim[:] = np.array([0, WIDTH]) + np.random.default_rng(0).normal(0, 0.02, (ROWS, 2))
    span, contours = fitted(fragments)
    nodes = np.arange(STRIPS)
    scores = by_slide(contours.first_codes(span, nodes), contours.second_codes(span, nodes))[:, 0].T
    assert scores[-2, -1] < 3 < 20 < scores[0, 1]


def test_a_slide_that_drifts_along_the_seam_is_followed():
    slides = np.arange(-40, 41, 2)
    drifting = 10 + 2 * (np.arange(16) // 2)
    scores = np.stack(
        [np.where(slides == path[:, None], 5.0, -5.0) for path in (drifting, 20 * (np.arange(16) % 2))], 1
    )
    total, slide = forward(scores, np.full((2, len(slides)), 1 / len(slides)), slides)
    assert total[0] > 50 > 0 > total[1]
    assert slide[0] == pytest.approx(17, abs=1.1)


def test_the_network_tells_rules_apart_by_a_fraction_of_a_pixel():
    rules = np.zeros((4, 80, DEPTH), np.uint8)
    rules[:, 40:43] = 255
    rules[:, 39], rules[:, 43] = (
        np.array(fringe)[:, None] for fringe in ([0, 64, 128, 192], [255, 192, 128, 64])
    )
    scores = edge_codes(rules, Side.RIGHT) @ edge_codes(rules, Side.LEFT).T
    assert scores.argmax(1).tolist() == [0, 1, 2, 3]
    assert scores[0, 0] > scores[0, 2] + 2 > 0


def test_a_leader_far_ahead_does_not_hide_its_rivals():
    others = log_sum_of_others(np.array([0, 0, 0, 1]), np.array([100.0, 1, 1, 5]))
    assert others[:3] == pytest.approx([1 + np.log(2), 100, 100])
    assert others[3] < -100


def test_the_elms_follow_the_gradient_of_both_softmaxes():
    first, second = np.random.default_rng(0).normal(size=(2, 20, 4)).astype(np.float32)
    scores = first @ second.T
    pull = softmax(scores, axis=0) + softmax(scores, axis=1) - 2 * np.eye(20)
    found = seam_elm._contrast_gradients(first, second)
    assert np.allclose(found, [pull @ second, pull.T @ first], atol=1e-3)
