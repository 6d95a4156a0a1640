import json

import numpy as np
import pytest

from engine.torn.weights import shipped
from training import __main__ as command
from training import belief, piles, sequence


@pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn finds two pages too few
def test_training_writes_models_shaped_like_the_shipped_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "any_page", lambda rng: piles.any_page(rng, (640, 800)))
    monkeypatch.setattr(command, "PIECES", (16,))
    monkeypatch.setattr(command, "PAIRS_PER_PAGE", 30)
    monkeypatch.setattr(belief, "STAGES", (0.0, 0.7))
    monkeypatch.setattr(sequence, "STEPS", 100)
    command.train(tmp_path, pages=2, seed=0)
    for name in ("belief", "orientation", "sequence"):
        trained = json.loads((tmp_path / f"{name}.json").read_text())
        assert {key: np.shape(value) for key, value in trained.items()} == {
            key: value.shape for key, value in shipped(name).items()
        }
    assert min(trained["all"][:-1]) >= 0, "the structural SVM's weights are non-negative"
    assert trained["base"][5:8] == [0, 0, 0], "and the ablated features have none"
