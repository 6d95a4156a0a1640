"""Each training script runs, and gives weights shaped like the shipped ones."""

import json

import numpy as np
import pytest

from engine.baselines.richter import weights
from engine.torn.weights import shipped
from training import piles
from training.richter import __main__ as paper
from training.richter import sequence
from training.torn import __main__ as command


def small_page(rng):
    return piles.any_page(rng, (640, 800))


def assert_like_shipped(folder, name, shipped=shipped):
    trained = json.loads((folder / f"{name}.json").read_text())
    assert {key: np.shape(value) for key, value in trained.items()} == {
        key: value.shape for key, value in shipped(name).items()
    }
    assert all(np.isfinite(value).all() for value in trained.values())
    return trained


@pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn finds two pages too few
def test_the_papers_models(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "any_page", small_page)
    monkeypatch.setattr(paper, "PAIRS_PER_PAGE", 30)
    monkeypatch.setattr(sequence, "STEPS", 100)
    paper.train(tmp_path, pages=[0, 1], seed=0)
    assert_like_shipped(tmp_path, "orientation", weights.shipped)
    trained = assert_like_shipped(tmp_path, "sequence", weights.shipped)
    assert min(trained["all"][:-1]) >= 0, "the structural SVM's weights are non-negative"
    assert trained["base"][5:8] == [0, 0, 0], "and the ablated features have none"


@pytest.mark.parametrize("model", ["ink", "contacts"])
def test_the_networks(tmp_path, monkeypatch, model):
    pytest.importorskip("torch", reason="PyTorch is absent: it comes with the train extra")
    monkeypatch.setattr(f"training.torn.{model}.varied_page", small_page)
    monkeypatch.setattr("training.torn.ink.OFFSET_BATCHES", 1)
    for name, value in {"INK_PAGES": 2, "INK_STEPS": 3, "CONTACT_PILES": 1, "CONTACT_STEPS": 3}.items():
        monkeypatch.setattr(command, name, value)
    command.train(model, tmp_path, seed=0)
    assert_like_shipped(tmp_path, model)
