"""Train the edge encoder, and write its weights.

    python -m training.encoder CHECKPOINT [--steps N] [--out FILE]

It needs the `train` extra and `training.office.FONT_PACKAGES`. A run that is stopped goes on from CHECKPOINT.
"""

import argparse
from bisect import bisect
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.encoder.cuts import END_SLIDE, SIDE_SLIDE, Lesson, lessons
from training.encoder.network import Encoder
from training.encoder.teaching import Pupil, loss_of
from training.shipping import NETS

SEED = 18
STEPS = 11_000
REPEATS = 0, 37, 101  # each square of paper is taught three times, so many squares apart
LEVELS = 500, 800, 1267  # squares from which lessons are harder. The first are quick to learn from
PLAIN_STEPS = 3800  # until then a score is the plain sum over all the code's dimensions
END_WEIGHT = 0.5
RATES = 0.012, 0.0015


@lru_cache(maxsize=2 * max(REPEATS))
def _lessons(number: int) -> tuple[Lesson, Lesson]:
    return lessons(np.random.default_rng([SEED, number]), bisect(LEVELS, number))


def _lessons_at(step: int) -> list[Lesson]:
    number, repeat = divmod(step, len(REPEATS))
    earlier = number - REPEATS[repeat]
    return [each.turned() if repeat == 1 else each for each in _lessons(earlier if earlier >= 0 else number)]


def _encoded(encoder: Encoder, lesson: Lesson) -> tuple[Tensor, Tensor, Tensor]:
    features = torch.from_numpy(np.concatenate([lesson.left, lesson.right])).float()
    left, right = encoder(features).chunk(2)
    return left, right, torch.from_numpy(lesson.slide)


def train(checkpoint: Path, steps: int, out: Path) -> None:
    torch.manual_seed(SEED)
    pupil = Pupil(checkpoint, RATES)
    for step in range(pupil.step, steps):
        sides, ends = (_encoded(pupil.encoder, lesson) for lesson in _lessons_at(step))
        loss = loss_of(*sides, SIDE_SLIDE, pupil.carried, plain=step < PLAIN_STEPS)
        loss += END_WEIGHT * loss_of(*ends, END_SLIDE, None, plain=step < PLAIN_STEPS)
        pupil.carried = sides[1].detach()  # the next lesson's strangers
        pupil.learn(loss, min((step + 1) / 60, 1 - step / steps))
        pupil.advance()
    pupil.ship(out)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=NETS / "encoder.onnx")
    options = parser.parse_args()
    train(options.checkpoint, options.steps, options.out)


if __name__ == "__main__":
    main()
