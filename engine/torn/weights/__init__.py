"""The trained models, as plain JSON. `python -m training.torn` makes them."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

Weights = dict[str, np.ndarray]


@cache
def shipped(name: str) -> Weights:
    document = json.loads((files(__name__) / f"{name}.json").read_text(encoding="utf-8"))
    return {key: np.array(values) for key, values in document.items()}
