"""The extreme learning machine (Huang, Zhu and Siew, 2006): a random hidden layer, and a fitted output.

Here its output corrects log odds that another model gave, so with no lessons it changes nothing. Like the
online ELM (Liang and others, 2006) it keeps the curvature of its fit, and so can take further lessons at
once, without the earlier ones.
"""

from typing import NamedTuple

import numpy as np

HIDDEN = 40
CONSTANT = 4  # it is large, so that the ridge hardly holds back a shift of all the log odds
NEWTON_STEPS = 6
LONGEST_STEP = 2.0  # nats by which one Newton step may move a typical lesson; longer ones overshoot


class Lessons(NamedTuple):
    features: np.ndarray
    """(k, f), each of about unit size."""
    log_odds: np.ndarray
    """(k,): before the correction."""
    true: np.ndarray
    weights: np.ndarray


class Elm(NamedTuple):
    hidden: np.ndarray
    """(f + 1, HIDDEN): random weights, and a last row of biases."""
    output: np.ndarray
    """(f + HIDDEN + 1,): of the features themselves, the hidden units and a constant."""
    curvature: np.ndarray
    """How firmly the lessons so far hold the output weights."""

    @classmethod
    def untaught(cls, features: int, ridge: float, rng: np.random.Generator) -> "Elm":
        hidden = rng.normal(0, 1.5 / np.sqrt(features), (features + 1, HIDDEN))
        hidden[-1] = rng.normal(0, 0.7, HIDDEN)
        count = features + HIDDEN + 1
        return cls(hidden.astype(np.float32), np.zeros(count, np.float32), ridge * np.eye(count))

    def correction(self, features: np.ndarray) -> np.ndarray:
        return self.units(features) @ self.output

    def taught(self, lessons: Lessons) -> "Elm":
        """Fitted to these lessons too, by logistic regression."""
        units, output = self.units(lessons.features).astype(float), self.output.astype(float)
        curvature = self.curvature
        for _ in range(NEWTON_STEPS if len(units) else 0):
            chances = (1 + np.tanh((lessons.log_odds + units @ output) / 2)) / 2
            slope = units.T @ (lessons.weights * (chances - lessons.true))
            curvature = self.curvature + (units.T * (lessons.weights * chances * (1 - chances))) @ units
            step = np.linalg.solve(curvature, slope + self.curvature @ (output - self.output))
            output -= step / max(
                1, np.std(units @ step) / LONGEST_STEP, np.abs(units @ step).mean() / LONGEST_STEP
            )
        return Elm(self.hidden, output.astype(np.float32), curvature)

    def units(self, features: np.ndarray) -> np.ndarray:
        hidden = np.tanh(features @ self.hidden[:-1] + self.hidden[-1])
        return np.concatenate([features, hidden, np.full((len(features), 1), CONSTANT, np.float32)], axis=1)
