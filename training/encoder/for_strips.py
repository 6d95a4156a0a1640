"""Adapt the edge encoder to strips, and write its weights.

    python -m training.encoder.for_strips TRAINED CHECKPOINT

TRAINED is the checkpoint that `python -m training.encoder` leaves. A stopped run goes on from CHECKPOINT.
"""

import argparse
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from engine.edges.code import REVERSED
from engine.edges.unroll import upside_down
from training.encoder.cuts import SIDE_SLIDE, Lesson
from training.encoder.strips import strip_lesson
from training.encoder.teaching import Pupil, loss_of
from training.shipping import NETS

SEED, STEPS = 19, 3200
REPEAT = 37  # each lesson is taught twice, so many lessons apart
HARD_FROM = 900  # lessons
RATES = 0.007, 0.0009


@lru_cache(maxsize=2 * REPEAT)
def _lesson(number: int) -> Lesson:
    return strip_lesson(np.random.default_rng([SEED, number]), hard=number >= HARD_FROM)


def _lesson_at(step: int) -> Lesson:
    number, repeat = divmod(step, 2)
    return _lesson(number - REPEAT if repeat and number >= REPEAT else number)


def train(trained: Path, checkpoint: Path) -> None:
    pupil = Pupil(checkpoint, RATES, trained)
    for step in range(pupil.step, STEPS):
        lesson = _lesson_at(step)
        # Every edge is read clockwise round its strip, so that one reading serves either way up.
        features = torch.from_numpy(np.concatenate([lesson.left, upside_down(lesson.right)])).float()
        left, right = pupil.encoder(features).chunk(2)
        right = right.flip(1) * torch.from_numpy(REVERSED)
        loss = loss_of(left, right, torch.from_numpy(lesson.slide), SIDE_SLIDE, pupil.carried, plain=False)
        pupil.carried = right[::3].detach()  # the next lesson's strangers
        pupil.learn(loss, min((step + 1) / 40, 1 - step / STEPS))
        pupil.advance()
    pupil.ship(NETS / "encoder-strips.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("trained", type=Path)
    parser.add_argument("checkpoint", type=Path)
    options = parser.parse_args()
    train(options.trained, options.checkpoint)
