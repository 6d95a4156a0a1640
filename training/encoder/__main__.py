"""Train the edge encoder, and write its weights.

    python -m training.encoder CHECKPOINT [--steps N] [--out FILE]

It needs the `train` extra and `training.office.FONT_PACKAGES`. A run that is stopped goes on from CHECKPOINT.
"""

import argparse
import math
import time
from bisect import bisect
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, softplus

from engine.edges.code import LAYOUT, SATURATION
from engine.edges.unroll import FEATURES
from training.encoder.cuts import END_SLIDE, SIDE_SLIDE, Lesson, lessons
from training.encoder.muon import Muon
from training.encoder.network import Encoder

SEED = 18
STEPS = 11_000
WEIGHTS = Path(__file__).parents[2] / "engine/nets/encoder.onnx"
REPEATS = 0, 37, 101  # each square of paper is taught three times, so many squares apart
LEVELS = 500, 800, 1267  # squares from which lessons are harder. The first are quick to learn from
PLAIN_STEPS = 3800  # until then a score is the plain sum over all the code's dimensions
END_WEIGHT = 0.5
STRANGER_WEIGHT = 0.2  # of a rival from another lesson: most of a bag is in one style
SAVE_EVERY = 200
PARTS = slice(LAYOUT), slice(LAYOUT, None)


def loss_of(
    left: Tensor, right: Tensor, slide: Tensor, reach: int, strangers: Tensor | None, *, plain: bool
) -> Tensor:
    """Contrastive over every rival at every slide, plus a logistic term that makes the scores log odds."""
    cuts, steps = len(left), reach // 2
    rivals = right
    if strangers is not None:
        rivals = torch.cat([right, strangers[:, torch.arange(right.shape[1]) % strangers.shape[1]]])
    layout, detail = (_products(left[..., part], rivals[..., part], steps) for part in PARTS)
    if not plain:
        layout = torch.minimum(layout, SATURATION * (layout.clip(0) / SATURATION).asinh())
    scores = layout + detail
    scores = torch.cat([scores[:, :cuts], scores[:, cuts:] + math.log(STRANGER_WEIGHT)], 1)
    is_true = torch.zeros_like(scores, dtype=torch.bool)
    own = torch.arange(cuts)
    is_true[own, own] = (torch.arange(-steps, steps + 1) + slide[:, None] / 2).abs() < 1
    true = scores[own, own].masked_fill(~is_true[own, own], -1e4).logsumexp(1)
    contrast = (scores.logsumexp((1, 2)) + scores[:, :cuts].logsumexp((0, 2))) / 2 - true
    prior = math.log(cuts * (2 * steps + 1))
    logistic = softplus(prior - true) + softplus(scores - prior).masked_fill(is_true, 0).sum((1, 2))
    return (0.7 * contrast + 0.3 * logistic).mean()


def _products(left: Tensor, right: Tensor, steps: int) -> Tensor:
    """(left, right, slides): of every two edges, slid by up to so many steps each way."""
    slid = pad(left, (0, 0, steps, steps)).unfold(1, left.shape[1], 1).transpose(2, 3).flatten(2)
    return (slid @ right.flatten(1).T).transpose(1, 2)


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
    encoder = Encoder()
    matrices = [w for name, w in encoder.named_parameters() if w.ndim > 1 and not name.startswith("code")]
    others = [w for w in encoder.parameters() if all(w is not matrix for matrix in matrices)]
    rates = {Muon(matrices, 0): 0.012, torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0): 0.0015}
    parts = [encoder, *rates]
    start, strangers = 0, None
    if checkpoint.exists():
        start, strangers, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses, began = [], time.monotonic()
    for step in range(start, steps):
        sides, ends = (_encoded(encoder, lesson) for lesson in _lessons_at(step))
        side_loss = loss_of(*sides, SIDE_SLIDE, strangers, plain=step < PLAIN_STEPS)
        end_loss = loss_of(*ends, END_SLIDE, None, plain=step < PLAIN_STEPS)
        strangers = sides[1].detach()
        encoder.zero_grad()
        (side_loss + END_WEIGHT * end_loss).backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 3)
        for optimiser, rate in rates.items():
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 60, 1 - step / steps)
            optimiser.step()
        losses.append((side_loss.item(), end_loss.item()))
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            states = [part.state_dict() for part in parts]
            torch.save((step + 1, strangers, states), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            _export(encoder, out)
            side_mean, end_mean = np.mean(losses[-SAVE_EVERY:], axis=0)
            print(f"{step + 1}: sides {side_mean:.3f}, ends {end_mean:.3f}, {time.monotonic() - began:.0f} s")


def _export(encoder: Encoder, out: Path) -> None:
    axes = {"features": {0: "edges", 1: "rows"}, "codes": {0: "edges", 1: "steps"}}
    example = (torch.zeros(2, 64, FEATURES),)
    torch.onnx.export(
        encoder,
        example,
        out,
        input_names=["features"],
        output_names=["codes"],
        dynamic_axes=axes,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    train(options.checkpoint, options.steps, options.out)


if __name__ == "__main__":
    main()
