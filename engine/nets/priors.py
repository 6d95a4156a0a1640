"""What is believed of shreds before a case is seen. `python -m training.shred_priors` fits it."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np


class Priors(NamedTuple):
    elms: np.ndarray
    """(4, units): the output weights that each of `engine.matching.score.Elms` starts from."""
    confidence: np.ndarray
    """The weights of `engine.pipeline.confidence.Grounds`."""


@cache
def priors() -> Priors:
    with files("engine.nets").joinpath("priors.npz").open("rb") as file:
        return Priors(**np.load(file))
