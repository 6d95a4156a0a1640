from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import samples
from engine.case import Case
from engine.intake import read_scans
from engine.model import UNPLACED, Evidence, Join, Layout, Pose, Settings, Side, join_table
from tests.handmade import write_case


@pytest.fixture(scope="session")
def page():
    return np.asarray(Image.open(samples.PAGES["picture"]))


@pytest.fixture
def laid_out(tmp_path):
    """`laid_out(images, places)` is an open case whose layout no solver had a say in.

    `images` go by name. `places` gives a name's page and pose; each is joined to those that it touches.
    """
    cases = []

    def make(images, places, kind="auto", **saving):
        folder = tmp_path / f"scans-{len(cases)}"
        folder.mkdir()
        for name, image in images.items():
            Image.fromarray(image).save(folder / f"{name}.png", **saving)
        intake = read_scans([folder], kind=kind)
        index = {fragment.name: number for number, fragment in enumerate(intake.fragments)}
        pages, poses = np.full(len(index), UNPLACED), np.zeros((len(index), 3), np.float32)
        for name, (number, pose) in places.items():
            pages[index[name]], poses[index[name]] = number, pose
        rows = []
        for (a, (page_a, first)), (b, (page_b, second)) in combinations(places.items(), 2):
            pose, (width, height) = first.inverse() @ second, intake.fragments[index[a]].size
            across, down = abs(pose.x) / width, abs(pose.y) / height
            if page_a == page_b and (
                len(places) < 3 or (max(across, down) < 1.3 and min(across, down) < 0.1)
            ):
                side = Side.BELOW if down > across else Side.RIGHT if pose.x > 0 else Side.LEFT
                rows.append((Join(index[a], index[b], side, pose), 0.0, 0.96, 1.0))
        joins = join_table(rows)
        path = write_case(
            folder.with_suffix(".case"),
            intake.fragments,
            Evidence(joins[:0], {}),
            Settings(intake.kind),
            layout=Layout(pages, poses, joins, joins[:0]),
            sources=intake.sources,
        )
        cases.append(Case.open(path))
        return cases[-1]

    yield make
    for case in cases:
        case.close()


@pytest.fixture
def grid_case(page, laid_out):
    """`grid_case()` is the page, cut 6 x 10 and laid out truly, with fragments named `row-column`."""

    def make(picture=page, *, without=(), page_of=lambda row: 0):
        bands = np.split(picture, 6)
        images = {f"{r}-{c}": t for r, b in enumerate(bands) for c, t in enumerate(np.split(b, 10, axis=1))}
        places = {
            name: (page_of(int(name[0])), Pose(72 * int(name[2]) - 11.3, 170 * int(name[0]) + 0.5))
            for name in images
            if name not in without
        }
        return laid_out(images, places)

    return make
