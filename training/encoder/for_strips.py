"""Adapt the edge encoder to strips, and write its weights.

    python -m training.encoder.for_strips TRAINED CHECKPOINT

TRAINED is the checkpoint that `python -m training.encoder` leaves. A stopped run goes on from CHECKPOINT.
"""

import argparse
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from engine.edges.code import REVERSED
from engine.edges.unroll import upside_down
from training.encoder.__main__ import REPEATS, SAVE_EVERY, WEIGHTS, _export, loss_of
from training.encoder.cuts import SIDE_SLIDE, Lesson
from training.encoder.muon import Muon
from training.encoder.network import Encoder
from training.encoder.strips import strip_lesson

SEED, STEPS = 19, 3200
HARD_FROM = 900  # lessons
RATES = 0.007, 0.0009  # for the matrices, and for the other weights


@lru_cache(maxsize=2 * max(REPEATS))
def _lesson(number: int) -> Lesson:
    return strip_lesson(np.random.default_rng([SEED, number]), hard=number >= HARD_FROM)


def _lesson_at(step: int) -> Lesson:
    number, repeat = divmod(step, 2)
    return _lesson(number - REPEATS[1] if repeat and number >= REPEATS[1] else number)


def train(trained: Path, checkpoint: Path) -> None:
    encoder = Encoder()
    encoder.load_state_dict(torch.load(trained)[2][0])
    matrices = [w for name, w in encoder.named_parameters() if w.ndim > 1 and not name.startswith("code")]
    others = [w for w in encoder.parameters() if all(w is not matrix for matrix in matrices)]
    optimisers = Muon(matrices, 0), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0)
    parts: list[Any] = [encoder, *optimisers]
    start, strangers, losses = 0, None, []
    if checkpoint.exists():
        start, strangers, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(start, STEPS):
        lesson = _lesson_at(step)
        features = torch.from_numpy(np.concatenate([lesson.left, upside_down(lesson.right)])).float()
        left, right = encoder(features).chunk(2)
        right = right.flip(1) * torch.from_numpy(REVERSED)
        loss = loss_of(left, right, torch.from_numpy(lesson.slide), SIDE_SLIDE, strangers, plain=False)
        strangers = right[::3].detach()
        encoder.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 3)
        for optimiser, rate in zip(optimisers, RATES, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 40, 1 - step / STEPS)
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % SAVE_EVERY == 0:
            torch.save((step + 1, strangers, [part.state_dict() for part in parts]), checkpoint)
            _export(encoder, WEIGHTS.with_name("strips.onnx"))
            print(f"{step + 1}: {np.mean(losses[-SAVE_EVERY:]):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("trained", type=Path)
    parser.add_argument("checkpoint", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    train(options.trained, options.checkpoint)
