"""What is believed of shreds before a case is seen. `python -m training.shred_priors` fits it."""

from functools import cache
from importlib.resources import files

import numpy as np


@cache
def priors() -> np.ndarray:
    """(4, units): the output weights that each of `engine.matching.score.Elms` starts from."""
    with files("engine.nets").joinpath("priors.npy").open("rb") as file:
        return np.load(file)
