import json
from functools import cache

import numpy as np
import pytest
from PIL import Image

import samples
from engine.simulate import Shredding, shred_pictures


@pytest.fixture(scope="session")
def page():
    return np.asarray(Image.open(samples.PAGES["text"]))


@pytest.fixture(scope="session")
def shredded(page, tmp_path_factory):
    """`shredded(**options)` is the input folder of the text sample, shredded so. Do not write to it."""

    @cache
    def make(**options):
        folder = tmp_path_factory.mktemp("pile")
        shred_pictures([page], folder, Shredding(**options))
        return folder / "input"

    return make


@pytest.fixture
def saved(tmp_path):
    """`saved({name: array or image}, **settings)` is a new folder of those files."""

    def save(images, **settings):
        folder = tmp_path / f"scans-{len(list(tmp_path.iterdir()))}"
        for name, image in images.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
                folder / name, **settings
            )
        return folder

    return save


@pytest.fixture(scope="session")
def tiles(page):
    """Six inked rectangles, by file name."""
    return {f"{index}.png": page[200:370, 72 * index :][:, :72] for index in range(6)}


@pytest.fixture(scope="session")
def truth():
    """`truth(input_folder)` is its list of true pieces."""
    return lambda folder: list(json.loads((folder.parent / "truth.json").read_text())["pieces"].values())
