import json

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.simulate import Shredding, shred_pictures

Y, X = np.indices((500, 380))
MAP = np.dstack([X // 2, Y // 2, np.zeros_like(X)]).astype(np.uint8)  # each pixel says where it was


def shredded(tmp_path, pages=(MAP,), **options):
    shred_pictures(pages, tmp_path, Shredding(crosscut=(14, 70), **options))
    truth = json.loads((tmp_path / "truth.json").read_text())
    return truth, {name: np.asarray(Image.open(tmp_path / "input" / name)) for name in truth["pieces"]}


def centre(image):
    return 2 * image[image[..., 3] > 0][:, :2].mean(0)


@pytest.mark.parametrize("skew", [0, 3, 90, -90])
def test_the_truth_is_told_on_the_upright_page_however_it_was_fed(tmp_path, skew):
    truth, images = shredded(tmp_path, pattern="free", skew=skew, turn=True)
    assert sum((image[..., 3] > 0).sum() for image in images.values()) > 0.97 * X.size
    assert len(truth["pairs"]) > 1.2 * len(images)
    for pair in truth["pairs"]:
        step = centre(images[pair["b"]]) - centre(images[pair["a"]])
        assert 0 < step[int(pair["side"] == "below")] < 135


def test_a_shred_has_a_notch_above_and_a_point_below(tmp_path):
    _, images = shredded(tmp_path, stagger=0.4)
    whole = [image[..., 3] > 0 for image in images.values() if 60 < centre(image)[1] - 60 < 320]
    whole = [mask for mask in whole if mask.sum(1).max() > 22]
    tops = [mask[mask.any(1)][1:3] for mask in whole]
    assert np.mean([(np.diff(top.astype(int), prepend=0) == 1).sum(1).max() > 1 for top in tops]) > 0.4
    assert np.median([mask[mask.any(1)][-2].sum() for mask in whole]) < 10


def test_a_back_has_the_outline_of_its_front_in_a_mirror(tmp_path):
    _, images = shredded(tmp_path, (MAP, MAP), duplex=True, damage=1, bend=2, turn=True)
    for name in (name for name in images if name.endswith("a.png")):
        assert np.array_equal(images[name][..., 3], images[name.replace("a.", "b.")][:, ::-1, 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crosscut": (0.2, 38)}, "1 to 20 mm"),
        ({"crosscut": (4, 38), "pattern": "plaid"}, "--pattern is one of"),
        ({"crosscut": (4, 38), "skew": float("nan")}, "--skew is from"),
        ({"skew": 3}, "need --crosscut"),
    ],
)
def test_an_impossible_machine_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Shredding(**options)
