"""Fit engine/nets/finder.onnx on simulated scenes: `python -m training.finder [FILE [CHECKPOINT]]`.

It takes about 20 minutes of one core. With a CHECKPOINT of the first stage, only the second is run.
"""

import sys
import time
from collections import defaultdict, deque
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from engine.intake.finder import CHANNELS, features
from training.finder.network import Finder, Muon
from training.finder.scenes import lone_strip, scene

STEADY, COOLING = 2000, 5000  # steps of the first stage, at full rates, and of the second, in which they fall
# The size of a step's scenes, their number, and how many looks are taken. The last is at that size.
LESSONS = [
    ((128, 128), 12, 1),
    ((256, 192), 4, 2),
    ((192, 160), 7, 1),
    ((512, 384), 2, 3),
    ((128, 160), 10, 1),
    ((256, 320), 3, 1),
    ((192, 256), 4, 2),
    ((512, 512), 1, 2),
]
STRIPS = (64, 256), 2, 2  # of `lone_strip`, with every third step
CROP = 256  # pixels along the part of a larger picture that a closer look learns from
FRESH, KEPT = 0.3, 300  # drawing a scene costs half as much as learning from it, so each is used thrice
KERNEL_RATE, OTHER_RATE = 0.008, 0.002
WARMING = 160  # steps over which the rates rise, as each stage begins
EDGE_WEIGHT, GAP_WEIGHT = 1.5, 4  # what counts is that neighbouring pieces stay apart, and each stays whole

Example = tuple[np.ndarray, np.ndarray]
"""A scene's pixels, and how much of each is paper."""


def varied(rng: np.random.Generator, example: Example, sideways: bool) -> Example:
    flip = int(rng.integers(-1, 3))
    pixels, paper = (cv2.flip(layer, flip) if flip < 2 else layer for layer in example)
    if sideways:
        pixels, paper = cv2.transpose(pixels), cv2.transpose(paper)
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.2 else [0, 1, 2]] * rng.uniform(0.88, 1.08)
    return cv2.transform(pixels, mixing), paper


def weights_of(paper: np.ndarray) -> np.ndarray:
    edges = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((5, 5)))
    gaps = cv2.morphologyEx(paper, cv2.MORPH_BLACKHAT, np.ones((4, 4)))
    return 1 + edges * np.float32(EDGE_WEIGHT / 255) + gaps * np.float32(GAP_WEIGHT / 255)


def losses_of(model: Finder, rng: np.random.Generator, examples: list[Example], looks: int) -> list[Tensor]:
    """Of each look in turn. As in the product, each is given the answer of the one before."""
    odds, losses = [None] * len(examples), []
    for look in range(looks):
        shrink, rows = 0.5 ** (looks - 1 - look), []
        for example, before in zip(examples, odds, strict=True):
            pixels, paper = (
                cv2.resize(layer, None, None, shrink, shrink, cv2.INTER_AREA) for layer in example
            )
            layers = [features(pixels, before), paper / np.float32(255), weights_of(paper)]
            if look and look == looks - 1:
                y, x = (rng.integers(max(side - CROP, 0) + 1) for side in paper.shape)
                layers = [layer[y : y + CROP, x : x + CROP] for layer in layers]
            rows.append(layers)
        inputs, targets, weights = (torch.from_numpy(np.stack(part)) for part in zip(*rows, strict=True))
        answers = model(inputs)
        losses.append(functional.binary_cross_entropy_with_logits(answers, targets, weights))
        odds = list(answers.detach().numpy())
    return losses


def export(model: Finder, path: Path) -> None:
    axes = {0: "pictures", 1: "rows", 2: "columns"}
    torch.onnx.export(
        model,
        (torch.zeros(1, 64, 64, CHANNELS, dtype=torch.uint8),),
        path,
        input_names=["features"],
        output_names=["odds"],
        dynamic_axes={"features": axes, "odds": axes},
        dynamo=False,
    )


def restore(model: Finder, path: Path) -> None:
    stored = onnx.load(path).graph.initializer
    model.load_state_dict({each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in stored})


def fit(model: Finder, rng: np.random.Generator, steps: int, fall: float, path: Path) -> None:
    """The rates lose the share `fall` of themselves over the steps."""
    kernels = [each for each in model.parameters() if each.ndim > 1 and each is not model.out.weight]
    others = [each for each in model.parameters() if each.ndim == 1 or each is model.out.weight]
    optimisers = Muon(kernels, KERNEL_RATE), torch.optim.Adam(others, OTHER_RATE)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda n: min((n + 1) / WARMING, 1 - fall * n / steps))
        for each in optimisers
    ]
    stocks: dict[tuple[int, int], deque[Example]] = defaultdict(lambda: deque(maxlen=KEPT))
    history = defaultdict(list)
    for step in range(steps):
        model.zero_grad()
        lessons = [(scene, LESSONS[step % len(LESSONS)], 1.0), (lone_strip, STRIPS, 0.2)]
        for draw, (size, count, looks), weight in lessons[: 1 + (step % 3 == 0)]:
            stock = stocks[size]
            stock.extend(
                draw(rng, size)[:2] for _ in range(rng.binomial(count, FRESH if len(stock) > 40 else 1))
            )
            sideways = rng.random() < 0.5
            examples = [varied(rng, stock[n], sideways) for n in rng.choice(len(stock), count, replace=False)]
            losses = losses_of(model, rng, examples, looks)
            (weight * torch.stack(losses).mean()).backward()
            history[size].append(losses[-1].item())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if (step + 1) % 400 == 0 or step + 1 == steps:
            means = " ".join(f"{np.mean(own):.3f}" for own in history.values())
            print(f"step {step + 1}: losses {means}, {time.process_time():.0f} s", flush=True)
            history = defaultdict(list, {size: [] for size in history})
            export(model, path)


def main() -> None:
    path = Path(sys.argv[1] if sys.argv[1:] else str(files("engine.nets") / "finder.onnx"))
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    model = Finder().to(memory_format=torch.channels_last)
    if sys.argv[2:]:
        restore(model, Path(sys.argv[2]))
    else:
        fit(model, np.random.default_rng(0), STEADY, 0, path)
    fit(model, np.random.default_rng(1), COOLING, 1, path)


if __name__ == "__main__":
    main()
