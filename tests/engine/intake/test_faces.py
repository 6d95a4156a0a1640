import json

import cv2
import numpy as np
import pytest
from PIL import Image

from engine.intake import read_scans
from engine.intake.faces import NO_OTHER_FACE, UNSURE_FACES
from engine.simulate import Shredding, shred_pictures

CUTS = {
    "torn": {"tear": 9},
    "staggered": {"crosscut": (10, 60), "stagger": 0.4, "damage": 1, "turn": True},
    "strips": {"rows": 1, "columns": 14, "damage": 1, "bend": 3, "turn": True},
    "grid": {"rows": 5, "columns": 7},
}


def two_sided(page, folder, kind, seed=0):
    """The back is the front's mirror image, so that two faces in mirrored frames look like mirror images."""
    options = Shredding(**CUTS[kind], duplex=True, backdrop="orange")
    return shred_pictures([page, np.ascontiguousarray(page[:, ::-1])], folder, options, seed)


def likeness(front, back):
    mirrored = cv2.resize(back.grey[:, ::-1], front.size)
    pictures = [cv2.GaussianBlur(grey, (0, 0), 2).ravel() for grey in (front.grey, mirrored)]
    return np.corrcoef(*pictures)[0, 1]


@pytest.mark.parametrize("kind", CUTS)
def test_faces_are_paired_and_mirror_each_other(kind, page, tmp_path):
    intake = read_scans(two_sided(page, tmp_path, kind), duplex=True)
    found = {
        name: index
        for name, piece in json.loads((tmp_path / "truth.json").read_text())["pieces"].items()
        for index, fragment in enumerate(intake.fragments)
        if fragment.sha256 == piece["sha256"]
        and cv2.pointPolygonTest(fragment.outline, piece["at"], False) > 0
    }
    pairs = [(index, found[f"{name[:-1]}b"]) for name, index in found.items() if name.endswith("a")]
    assert (intake.kinds, intake.aside) == ([kind], {})
    assert [(a, intake.backs[a]) for a, _ in pairs] == pairs
    inked = [(intake.fragments[a], intake.fragments[b]) for a, b in pairs if not intake.fragments[a].blank]
    assert np.quantile([likeness(*faces) for faces in inked], 0.05) > 0.8


def test_torn_pieces_are_paired_wherever_they_went_and_a_lost_one_is_flagged(page, tmp_path):
    front, back = two_sided(page, tmp_path, "torn")[:2]
    lost = read_scans([back]).fragments[0]
    sheet = cv2.fillPoly(np.array(Image.open(back)), [lost.outline.astype(np.int32)], (242, 157, 0))
    cv2.polylines(sheet, [lost.outline.astype(np.int32)], True, (242, 157, 0), 9)
    Image.fromarray(sheet).rotate(90, expand=True).save(back, quality=92)
    intake = read_scans([front, back], duplex=True)
    assert [f.warning for f, other in zip(intake.fragments, intake.backs, strict=True) if other < 0] == [
        NO_OTHER_FACE
    ]
    for fragment, other in zip(intake.fragments, intake.backs, strict=True):
        assert other < 0 or likeness(fragment, intake.fragments[other]) > 0.9


def test_plain_strips_that_may_have_been_turned_either_way_are_flagged(saved):
    sheet = np.full((1100, 800, 3), (242, 157, 0), np.uint8)
    for index in range(8):
        sheet[50:1050, 65 + 90 * index :][:, :40] = 240
    intake = read_scans([saved({"1a.png": sheet, "1b.png": np.roll(sheet, 3, axis=0)})], duplex=True)
    assert intake.notes == [f"check 8 marked on the contact sheet: {UNSURE_FACES}"]
    for fragment, other in zip(intake.fragments, intake.backs, strict=True):
        assert fragment.name[-2:] == intake.fragments[other].name[-2:]
