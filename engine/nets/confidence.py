"""The chance that a join is true: one model, for every kind of paper. `training.confidence` fits it.

A join can be false in two ways. Its true neighbour may be lost, or the page may end there; then it is the
best of a bad lot, and its evidence is weak for its pile. Or a look-alike may fit as well; then its evidence
is strong, but has no lead. The model gives a chance to each, and a join must escape both.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.model.join import SUREST

LINEAR = 4.0  # nats: sums beyond this count for ever less, since the errors of seams are not independent
UNRIVALLED = 60.0  # nats: a greater lead says no more
NO_RIVAL = 1e4  # stands for an infinite lead


def squashed(nats: np.ndarray | float) -> np.ndarray:
    """Brought to about unit size, as a model's input."""
    return np.arcsinh(np.divide(nats, LINEAR))


class Grounds(NamedTuple):
    """For some joins of one pile, (k,) each. A join stands or falls with a *cut*: the weakest through it, or
    the merge that would make it.
    """

    evidence: np.ndarray
    """The cut's log-likelihood ratio, joined against unrelated."""
    prior: np.ndarray | float
    """The log odds of such a merge before any evidence."""
    lead: np.ndarray
    """Nats by which the layout beats the best that puts other paper there, as an exchange of parts would.
    It is infinite where there is none.
    """
    contacts: np.ndarray
    """How many joins the cut crosses."""
    own: np.ndarray
    """The join's own log odds, less what any piece from the same lines of its page would earn."""
    blank: np.ndarray
    """Whether either piece is blank."""
    usual: float
    """The median strength of the pile's joins. It is low on paper that is like nothing the scorer knows."""
    particular: tuple[np.ndarray, ...] = ()
    """Further signs that only one solver has, each of about unit size."""

    def features(self) -> np.ndarray:
        """(k, f). The first `RIVALRY` of them bear on look-alikes, and the rest on the evidence itself."""
        ones, lead = (
            np.ones(len(self.own)),
            np.where(np.isposinf(self.lead), NO_RIVAL, np.minimum(self.lead, UNRIVALLED)),
        )
        sums = self.evidence + self.prior, 2 * self.evidence / self.contacts, self.own, self.usual * ones
        rivalry = squashed(lead), np.tanh(lead / (LINEAR + np.abs(self.evidence) / 4)), ones
        standing = *squashed(np.array(sums)), np.log(self.contacts), self.blank, ones
        return np.column_stack([*rivalry, *standing, *self.particular])

    def chances(self, solver: str) -> np.ndarray:
        """By the weights that were fitted to that solver's scores."""
        return np.minimum(chances_of(self.features(), weights_of(solver)), SUREST)


RIVALRY = 3


def chances_of(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    parts = slice(RIVALRY), slice(RIVALRY, None)
    return np.exp(-sum(np.logaddexp(0, -features[:, part] @ weights[part]) for part in parts))


@cache
def weights_of(solver: str) -> np.ndarray:
    return np.array(json.loads(files("engine.nets").joinpath(f"confidence-{solver}.json").read_bytes()))
