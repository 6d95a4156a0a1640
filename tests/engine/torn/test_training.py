"""Each training script runs, and gives weights shaped like the shipped ones."""

import json

import numpy as np
import onnxruntime
import pytest

from engine.baselines.richter import weights
from engine.edges.code import REVERSED
from engine.nets.runtime import run
from training import piles
from training.richter import __main__ as paper
from training.richter import sequence


def small_page(rng):
    return piles.any_page(rng, (640, 800))


def assert_like_shipped(folder, name):
    trained = json.loads((folder / f"{name}.json").read_text())
    assert {key: np.shape(value) for key, value in trained.items()} == {
        key: value.shape for key, value in weights.shipped(name).items()
    }
    assert all(np.isfinite(value).all() for value in trained.values())
    return trained


@pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn finds two pages too few
def test_the_papers_models(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "any_page", small_page)
    monkeypatch.setattr(paper, "PAIRS_PER_PAGE", 30)
    monkeypatch.setattr(sequence, "STEPS", 100)
    paper.train(tmp_path, pages=[0, 1], seed=0)
    assert_like_shipped(tmp_path, "orientation")
    trained = assert_like_shipped(tmp_path, "sequence")
    assert min(trained["all"][:-1]) >= 0, "the structural SVM's weights are non-negative"
    assert trained["base"][5:8] == [0, 0, 0], "and the ablated features have none"


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="PyTorch is absent: it comes with the train extra")


@pytest.fixture
def small_piles(monkeypatch):
    monkeypatch.setattr("training.torn.piles.varied_page", small_page)


def test_tuning_the_encoder(torch, small_piles, tmp_path, monkeypatch):
    from training.torn import encoder

    monkeypatch.setattr(encoder, "LESSONS", 1)
    torch.save((0, None, [encoder.Encoder().state_dict()]), tmp_path / "shreds.pt")
    encoder.train(tmp_path / "shreds.pt", tmp_path / "torn.pt", tmp_path / "torn.onnx", steps=2)
    for lesson in encoder.lesson(0), encoder.lesson(0).mirrored():
        features = lesson.features[None].astype(np.float32)
        codes = run("encoder-torn", features)[0]
        products = np.einsum("iwc,jwc->ij", codes[lesson.left], codes[lesson.right] * REVERSED)
        assert np.median(products.diagonal()) > 0 > np.median(products), "the stretches do face each other"
    assert output_of(tmp_path / "torn.onnx", features).shape == (1, *codes.shape)


def test_the_contact_network(torch, small_piles, tmp_path):
    from training.torn import contacts

    examples = contacts.examples(0)
    assert {contacts.FALSE, contacts.TRUE} <= {*examples.verdicts}
    contacts.train([examples], tmp_path / "contacts.onnx", steps=60)
    log_odds, true = (
        output_of(tmp_path / "contacts.onnx", examples.features).sum(1),
        examples.verdicts[examples.merges] == contacts.TRUE,
    )
    assert np.median(log_odds[true]) > 0 > np.median(log_odds[~true])


def output_of(path, features):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {session.get_inputs()[0].name: features})[0]
