"""The stages of the published method."""

from itertools import combinations

import cv2
import numpy as np
import pytest

from engine.baselines.richter.features import GAP, LONGEST_GAP, MATCH, Operations
from engine.baselines.richter.msac import Prior
from engine.baselines.richter.orientation import orientation_of
from engine.baselines.richter.sequence import compatibility, joint_features
from engine.baselines.richter.solver import DescribedPile
from engine.baselines.richter.trust import describe, trusted
from engine.baselines.richter.weights import shipped
from engine.evaluate.ranking import connected_pairs, min_overlaps


@pytest.fixture(scope="module")
def pieces(heap):
    return DescribedPile(heap.fragments)


def test_support_points_are_few_and_follow_the_outline(pieces):
    points = pieces.outlines.points[pieces.outlines.span(0)]
    corners = pieces.outlines.points[pieces.polygons[0].supports]
    polygon = np.c_[corners.real, corners.imag]
    assert len(corners) < len(points) / 4
    assert max(abs(cv2.pointPolygonTest(polygon, (float(z.real), float(z.imag)), True)) for z in points) < 2.5


@pytest.mark.parametrize("degrees", [0, 17, 62.5])
def test_text_gives_a_trusted_orientation(page, degrees):
    turned = cv2.warpAffine(page, cv2.getRotationMatrix2D((400, 500), -degrees, 1), (800, 1000))[
        350:650, 250:550
    ]
    found = orientation_of(turned, np.ones_like(turned, bool))
    assert abs((np.degrees(found.angle) - degrees + 45) % 90 - 45) < 2
    assert len(describe(found)) == 181 + 26 + 4
    assert trusted(found, shipped("orientation"))


@pytest.mark.parametrize("noise", [0, 20])
def test_blank_paper_is_not_trusted(noise):
    grey = (255 - noise * np.random.default_rng(0).random((300, 300))).astype(np.uint8)
    assert not trusted(orientation_of(grey, np.ones_like(grey, bool)), shipped("orientation"))


def test_msac_finds_true_seams_unless_the_prior_is_wrong(heap, pieces):
    connected = connected_pairs(pieces.outlines, heap.truth)[["a", "b"]].tolist()
    turns = heap.truth.poses[:, 2]

    def recall(error):
        seams = pieces.aligned(connected, lambda a, b: Prior(turns[b] - turns[a] + error))
        return (min_overlaps(pieces.outlines, seams, heap.truth) > 0.5).sum() / len(connected)

    assert recall(0) > 0.6
    assert recall(np.pi / 4) == 0


@pytest.mark.parametrize("seed", range(5))
def test_the_dynamic_program_agrees_with_trying_every_sequence(seed):
    rng, span = np.random.default_rng(seed), LONGEST_GAP + 1
    operations = Operations(
        rng.normal(size=(5, 6, len(MATCH))), -rng.random((5, 6, span, span, len(GAP))), None
    )
    weights = rng.random(len(MATCH) + len(GAP) + 1)
    scores = [
        joint_features(operations, np.array([(0, 0), *zip(rows, columns, strict=True), (4, 5)])) @ weights
        for count in range(4)
        for rows in combinations(range(1, 4), count)
        for columns in combinations(range(1, 5), count)
    ]
    assert compatibility(operations, weights) == pytest.approx(max(scores))


def test_the_tree_makes_a_page(solved):
    case = solved("paper")
    assert case.layout.pages.tolist() == [0] * 10
    assert case.right(case.layout.joins).mean() > 0.9
