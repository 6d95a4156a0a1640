import hashlib
import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import samples
from engine.errors import InputError
from engine.simulate import Shredding, shred_pages, shred_pictures

TEXT, FORM = samples.PAGES["text"], samples.PAGES["form"]
ROWS, COLUMNS = np.mgrid[:240, :200].astype(np.uint8)
MAP = np.dstack([COLUMNS, ROWS, 0 * ROWS])
"""A page on which each pixel says where it is."""


def read(out):
    truth = json.loads((out / "truth.json").read_text())
    return truth, {path.name: np.asarray(Image.open(path)) for path in (out / "input").iterdir()}


@pytest.mark.parametrize(
    ("options", "pieces", "pairs"),
    [
        (Shredding(3, 4), 12, {"right": 9, "below": 8}),
        (Shredding(1, 5), 5, {"right": 4}),
        (Shredding(3, 4, stagger=0.5), 14, {"right": 18, "below": 10}),
    ],
)
def test_the_truth_lists_the_pieces_that_touch(options, pieces, pairs, tmp_path):
    shred_pictures([MAP], tmp_path, options)
    truth, images = read(tmp_path)
    assert (truth["kind"], len(images)) == (options.kind, pieces)
    assert Counter(pair["side"] for pair in truth["pairs"]) == pairs
    for pair in truth["pairs"]:
        axis = 0 if pair["side"] == "right" else 1
        assert images[pair["a"]][-1, -1, axis] + 1 == images[pair["b"]][0, 0, axis]
    for name, piece in truth["pieces"].items():
        assert piece["sha256"] == hashlib.sha256((tmp_path / "input" / name).read_bytes()).hexdigest()


def test_the_two_faces_of_a_piece_are_mirror_places(tmp_path):
    shred_pictures([MAP, MAP + np.uint8([0, 0, 1])], tmp_path, Shredding(3, 4, duplex=True))
    truth, images = read(tmp_path)
    assert len(truth["pairs"]) == 34
    for number in range(12):
        a, b = (images[f"{number:03}{face}.png"].astype(int) for face in "ab")
        assert (a[0, 0, 0] + b[0, -1, 0], a[0, 0, 1], a[0, 0, 2] + b[0, 0, 2]) == (199, b[0, 0, 1], 1)
    assert {image[0, 0, 2] for name, image in images.items() if "a" in name} == {0, 1}


def test_noise_has_the_variance_asked_for(tmp_path):
    shred_pictures([np.full((300, 300), 128, np.uint8)], tmp_path, Shredding(2, 2, noise=0.01))
    assert np.var(np.array(list(read(tmp_path)[1].values())) / 255) == pytest.approx(0.01, rel=0.03)


def test_missing_and_blank_pieces_have_no_pairs(tmp_path):
    page = np.array(Image.open(TEXT))
    page[:170] = 255
    shred_pictures([page], tmp_path, Shredding(6, 10, missing=0.1))
    truth, images = read(tmp_path)
    assert len(images) == len({piece["sha256"] for piece in truth["pieces"].values()}) == 54
    inked = {name for name, piece in truth["pieces"].items() if not piece["blank"]}
    assert inked == {name for name, image in images.items() if image.min() < 255}
    assert {pair[end] for pair in truth["pairs"] for end in "ab"} <= inked
    assert {pair["inked"] for pair in truth["pairs"]} == {True, False}


def test_strips_are_chewed_bent_and_turned(tmp_path):
    shred_pictures([MAP], tmp_path, Shredding(1, 8, damage=2, bend=20, turn=True))
    images = list(read(tmp_path)[1].values())
    assert {int(image[0, :, 1].max()) for image in images} == {0, 239}
    assert np.mean([(image[..., 3] > 0).sum(1).mean() for image in images]) == pytest.approx(21, abs=1)
    assert max(np.ptp(image[..., 3].argmax(1)) for image in images) > 8


@pytest.mark.parametrize("backdrop", [None, "blue"])
def test_a_tears_shared_point_is_one_point_of_the_page(backdrop, tmp_path):
    shred_pictures([MAP], tmp_path, Shredding(tear=5, backdrop=backdrop))
    truth, _ = read(tmp_path)
    assert len(truth["pairs"]) >= 4
    for pair in truth["pairs"]:
        a, b = (np.array(truth["pieces"][pair[end]]["matrix"]) for end in "ab")
        assert a @ [*pair["point_a"], 1] == pytest.approx(b @ [*pair["point_b"], 1], abs=0.2)
        turn = np.degrees(np.arctan2(b[1, 0], b[0, 0]) - np.arctan2(a[1, 0], a[0, 0]))
        assert (turn - pair["turn"] + 180) % 360 == pytest.approx(180, abs=0.1)


def test_the_seed_decides_everything_and_a_second_run_replaces_the_first(tmp_path):
    def run(seed, rows=3):
        shred_pages([TEXT], tmp_path, Shredding(rows, 4), seed)
        return [path.read_bytes() for path in sorted(tmp_path.rglob("*.*"))]

    first = run(1)
    assert run(2, rows=5) != first != run(2)
    assert run(1) == first


def test_other_peoples_files_are_left_alone(tmp_path):
    (tmp_path / "input").mkdir()
    (tmp_path / "input/000.png").write_bytes(b"evidence")
    with pytest.raises(InputError, match=r"000\.png: is in the way"):
        shred_pages([TEXT], tmp_path, Shredding())
    assert (tmp_path / "input/000.png").read_bytes() == b"evidence"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": 0}, "at least one row"),
        ({"noise": float("nan")}, "--noise"),
        ({"missing": 1}, "--missing"),
        ({"tear": 4, "bend": 1}, "--tear cannot"),
        ({"turn": True}, "--turn needs"),
        ({"backdrop": "plaid"}, "not a colour"),
        ({"columns": 500}, "too small"),
        ({"duplex": True}, "in pairs"),
    ],
)
def test_impossible_options_are_refused(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        shred_pages([FORM], tmp_path / "out", Shredding(**options))
    assert not (tmp_path / "out").exists()
