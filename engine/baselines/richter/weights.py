"""The two trained SVMs, as plain JSON. `python -m training.richter` makes them."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

Weights = dict[str, np.ndarray]


@cache
def shipped(name: str) -> Weights:
    document = json.loads(files("engine.baselines.richter").joinpath(f"{name}.json").read_bytes())
    return {key: np.array(values) for key, values in document.items()}
