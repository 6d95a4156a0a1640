"""Fit engine/nets/finder.onnx on simulated scenes: `python -m training.finder [FILE]`.

It takes about 35 minutes of processor time, given bfloat16, and saves the network as it goes.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.intake.finder import CHANNELS, features
from training.encoder.muon import Muon
from training.finder.examples import Example, Stock, any_scene, shown
from training.finder.network import Finder
from training.finder.scenes import lone_strip
from training.finder.surfaces import Size

FIRST_STEPS, SECOND_STEPS = 1250, 2750  # of the two stages
WARMING = 150  # steps over which the rates rise, as each stage begins
COOLING = (
    (750, 2000, SECOND_STEPS),
    (1, 6 / 11, 0),
)  # steps of the second stage, and the rates' shares
KERNEL_RATE, OTHER_RATE = 0.008, 0.002
WINDOWS = 512, 160, 128, 128  # pixels along the part of the picture that each look learns from
EDGE_WEIGHT, GAP_WEIGHT = 1, 3  # what counts is that neighbouring pieces stay apart, and each stays whole
ANYWHERE = 0.001  # added to the squared error of each pixel, when a window is placed
LEARNERS = 2  # threads, each with its own scenes and random numbers, whose gradients are added
SAVED_EVERY = 250  # steps


class Lesson(NamedTuple):
    stock: Stock
    size: Size
    """Of the picture at the last look. Each look before is at half the size of the next."""
    looks: int
    scenes: int
    weight: float = 1


def weights_of(paper: np.ndarray) -> np.ndarray:
    edges = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((5, 5)))
    gaps = cv2.morphologyEx(paper, cv2.MORPH_BLACKHAT, np.ones((5, 5)))
    return 1 + edges * np.float32(EDGE_WEIGHT / 255) + gaps * np.float32(GAP_WEIGHT / 255)


def closer(
    rng: np.random.Generator, example: Example, odds: np.ndarray, window: int, peek: bool
) -> tuple[Example, np.ndarray]:
    """The part of a scene, and of the last look's odds, that the next look learns from.

    It is likeliest where that look expects to err, or with a `peek` at the truth, where it did. Peeking
    finds the hard places from the first step, but teaches too much distrust, so the second stage does not.
    """
    truth = cv2.resize(example[1], odds.shape[::-1], interpolation=cv2.INTER_AREA) / 255
    chance = (1 + np.tanh(odds / 2)) / 2
    errors = ((chance - truth) ** 2 if peek else np.float64(chance * (1 - chance))).ravel() + ANYWHERE
    middle = np.unravel_index(rng.choice(errors.size, p=errors / errors.sum()), odds.shape)
    sides = np.minimum(window // 2, odds.shape)
    start = np.clip(middle - rng.integers(sides // 4, 3 * sides // 4), 0, odds.shape - sides)

    def part(layer: np.ndarray) -> np.ndarray:
        (top, left), (bottom, right) = np.array([start, start + sides]) * (len(layer) // len(odds))
        return layer[top:bottom, left:right]

    return (part(example[0]), part(example[1])), part(odds)


def losses_of(model: Finder, rng: np.random.Generator, lesson: Lesson, peek: bool) -> Tensor:
    """Of each look in turn. As in the product, each is given the answer of the one before."""
    sideways, losses = rng.random() < 0.5, []
    examples = [shown(rng, example, lesson.size) for example in lesson.stock.take(rng, lesson.scenes)]
    odds: list[Any] = [None] * len(examples)  # of the look before
    for look in range(lesson.looks):
        shrink, rows = 0.5 ** (lesson.looks - 1 - look), []
        if look:
            parts = [closer(rng, *pair, WINDOWS[look], peek) for pair in zip(examples, odds, strict=True)]
            examples, odds = [part[0] for part in parts], [part[1] for part in parts]
        for example, before in zip(examples, odds, strict=True):
            pixels, paper = (cv2.resize(each, None, None, shrink, shrink, cv2.INTER_AREA) for each in example)
            layers = features(pixels, before), paper / np.float32(255), weights_of(paper)
            rows.append([layer.swapaxes(0, int(sideways)) for layer in layers])
        inputs, targets, weights = (torch.from_numpy(np.array(part)) for part in zip(*rows, strict=True))
        answers = model(inputs)
        losses.append(functional.binary_cross_entropy_with_logits(answers, targets, weights))
        odds = [each.T.copy() if sideways else each for each in answers.detach().numpy()]
    return torch.stack(losses)


class Learner:
    def __init__(self, seed: int) -> None:
        usual = Lesson(Stock(any_scene, (480, 608), uses=8), (512, 512), looks=3, scenes=4)
        close = Lesson(Stock(any_scene, (896, 1152), uses=12), (1024, 1024), looks=4, scenes=2)
        narrow = Lesson(Stock(lone_strip, (64, 512), uses=2), (64, 512), looks=2, scenes=1, weight=0.2)
        wide = Lesson(Stock(lone_strip, (128, 512), uses=2), (128, 512), looks=3, scenes=1, weight=0.2)
        self._rng = np.random.default_rng(seed)
        self._lessons = cycle([[usual], [usual, narrow], [close], [usual], [usual, wide], [close], [usual]])

    def step(self, model: Finder, peek: bool) -> tuple[float, tuple[Tensor, ...]]:
        """The loss of the next lessons, and its gradient."""
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        with torch.autocast("cpu", torch.bfloat16):
            loss: Tensor = sum(
                each.weight * losses_of(model, self._rng, each, peek).mean() for each in next(self._lessons)
            )
        return loss.item(), torch.autograd.grad(loss, list(model.parameters()))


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


def rate(step: int, last: bool) -> float:
    return min((step + 1) / WARMING, float(np.interp(step, *COOLING)) if last else 1)


def fit(model: Finder, threads: ThreadPoolExecutor, path: Path, *, last: bool) -> None:
    """One stage."""
    kernels = [each for each in model.parameters() if each.ndim > 1 and each is not model.out.weight]
    others = [each for each in model.parameters() if each.ndim == 1 or each is model.out.weight]
    optimisers = Muon(kernels, KERNEL_RATE), torch.optim.Adam(others, OTHER_RATE)
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, lambda n: rate(n, last)) for each in optimisers]
    learners, history = [Learner(seed + LEARNERS * last) for seed in range(LEARNERS)], list[float]()
    for step in range(SECOND_STEPS if last else FIRST_STEPS):
        losses, gradients = zip(*threads.map(lambda each: each.step(model, not last), learners), strict=True)
        history += losses
        for weights, *parts in zip(model.parameters(), *gradients, strict=True):
            weights.grad = sum(parts) / LEARNERS
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        with torch.autocast("cpu", torch.bfloat16):
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
        if (step + 1) % SAVED_EVERY == 0:
            print(f"step {step + 1}: loss {np.mean(history):.4f}, {time.process_time():.0f} s", flush=True)
            history.clear()
            export(model, path)


def main() -> None:
    path = Path(sys.argv[1] if sys.argv[1:] else str(files("engine.nets") / "finder.onnx"))
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    model = Finder().to(memory_format=torch.channels_last)
    with ThreadPoolExecutor(LEARNERS) as threads:
        for last in False, True:
            fit(model, threads, path, last=last)


if __name__ == "__main__":
    main()
