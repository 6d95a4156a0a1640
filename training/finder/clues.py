"""Fit `survey.CLUE_WEIGHTS` as a conditional logit on simulated scenes: `python -m training.finder.clues`."""

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from engine.intake.finder import first_looks
from engine.intake.survey import Clues, backdrops_tried
from training.finder.scenes import scene

SCENES, SIZE, SEED = 300, (576, 768), 1
RIGHT = 0.6  # the intersection over union with the true paper that makes a colour the right choice
RIDGE = 0.2


def choices() -> list[tuple[np.ndarray, int]]:
    """For each scene that offers a choice: the (colours, clues) table, and the right row."""
    rng, found = np.random.default_rng(SEED), []
    for _ in range(SCENES):
        made = scene(rng, SIZE)
        odds, _, trials = backdrops_tried(made.pixels, first_looks(made.pixels))
        truth = cv2.resize(made.paper, odds.shape[::-1]) > 127
        overlaps = [(trial.paper & truth).sum() / (trial.paper | truth).sum() for trial in trials]
        if len(trials) > 1 and max(overlaps) >= RIGHT:
            found.append((np.array([trial.clues for trial in trials], float), int(np.argmax(overlaps))))
    return found


def fitted(cases: list[tuple[np.ndarray, int]]) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        misses = sum(logsumexp(clues @ weights) - clues[right] @ weights for clues, right in cases)
        return float(misses + RIDGE * weights @ weights)

    return minimize(loss, np.zeros(len(Clues._fields)), tol=0.05).x


def main() -> None:
    cv2.setNumThreads(1)
    cases = choices()
    half = fitted(cases[::2])
    right = np.mean([np.argmax(clues @ half) == right for clues, right in cases[1::2]])
    print(f"fitted on half of {len(cases)} choices, it makes {right:.3f} of the others rightly")
    print(Clues(*fitted(cases).round(2).tolist()))


if __name__ == "__main__":
    main()
