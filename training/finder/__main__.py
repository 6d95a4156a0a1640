"""Fit engine/intake/finder.npz on simulated scenes: `python -m training.finder [STEPS] [FILE]`."""

import sys
import time
from collections import deque
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.intake import finder
from training.finder.scenes import scene

STEPS = 11000
CHANNELS = (16, 32, 48, 64, 80)
SHAPES = [
    ((128, 128), 16),
    ((160, 192), 10),
    ((160, 192), 10),
    ((256, 320), 4),
]  # sizes, and scenes in a step
FRESH, KEPT = 0.25, 400  # drawing a scene costs as much as learning from it, so each is used four times
LEARNING_RATE = 4e-3
EDGE_WEIGHT = 2  # what counts is that neighbouring pieces stay apart, and that each stays whole


def normed(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 3, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Finder(nn.Module):
    """The network that `finder.predict` runs."""

    def __init__(self) -> None:
        super().__init__()
        self.halve = nn.ModuleList(normed(a, b, 2, 2) for a, b in zip((9, *CHANNELS), CHANNELS, strict=False))
        self.down = nn.ModuleList(normed(c, c, 3) for c in CHANNELS)
        self.overview = nn.Conv2d(2 * CHANNELS[-1], CHANNELS[-1], 1)
        self.middle = normed(CHANNELS[-1], CHANNELS[-1], 3)
        self.double_ = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(CHANNELS))
        self.up = nn.ModuleList(normed(c, c, 3) for c in CHANNELS[:-1])
        self.out = nn.Conv2d(CHANNELS[0], 4, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for halve, down in zip(self.halve, self.down, strict=True):
            x = halve(x)
            x = x + down(x)
            skips.append(x)
        x = x + self.overview(torch.cat([x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)], 1))
        x = x + self.middle(x)
        for level in reversed(range(len(self.up))):
            x = self.up[level](skips[level] + functional.interpolate(self.double_[level](x), scale_factor=2))
        return functional.pixel_shuffle(self.out(x), 2)


def save(model: Finder, path: Path) -> None:
    """Write the weights as `finder` reads them, with each normalisation folded into its convolution."""
    arrays = {}
    for name, layer in model.eval().named_modules():
        if isinstance(layer, nn.Sequential):
            layer = nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        elif not isinstance(layer, nn.Conv2d) or layer.bias is None:
            continue
        weight = layer.weight.detach().permute(2, 3, 1, 0).numpy()
        name, taps = name.replace("_", ""), 9 if len(weight) == 3 else 1
        arrays[f"{name}.weight"] = weight.reshape(taps, -1, weight.shape[-1]).astype(np.float16)
        arrays[f"{name}.bias"] = layer.bias.detach().numpy().astype(np.float16)
    np.savez_compressed(path, **arrays)
    model.train()


def example(rng: np.random.Generator, pixels: np.ndarray, paper: np.ndarray) -> tuple[np.ndarray, ...]:
    """A scene flipped and recoloured, as the network's input, its target and each pixel's weight."""
    flip = int(rng.integers(-1, 3))
    if flip < 2:
        pixels, paper = cv2.flip(pixels, flip), cv2.flip(paper, flip)
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.3 else [0, 1, 2]] * rng.uniform(0.9, 1.08)
    edges = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((5, 5))) / np.float32(255)
    return finder.features(cv2.transform(pixels, mixing)), paper / np.float32(255), 1 + EDGE_WEIGHT * edges


def main() -> None:
    steps = int(sys.argv[1]) if sys.argv[1:] else STEPS
    path = Path(sys.argv[2]) if sys.argv[2:] else Path(finder.__file__).with_name(finder.WEIGHTS)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    rng, model = np.random.default_rng(0), Finder().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.05)
    stocks: dict[tuple[int, int], deque] = {size: deque(maxlen=KEPT) for size, _ in SHAPES}
    losses = []
    for step in range(steps):
        size, count = SHAPES[step % len(SHAPES)]
        stock = stocks[size]
        stock.extend(scene(rng, size)[:2] for _ in range(round(count * (FRESH if len(stock) > 99 else 1))))
        examples = [example(rng, *stock[index]) for index in rng.choice(len(stock), count, replace=False)]
        inputs, targets, weights = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            odds = model(inputs.permute(0, 3, 1, 2))
        loss = functional.binary_cross_entropy_with_logits(odds[:, 0].float(), targets, weights)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if (step + 1) % 200 == 0 or step + 1 == steps:
            print(
                f"step {step + 1}: loss {np.mean(losses[-200:]):.3f}, {time.process_time():.0f} s", flush=True
            )
            save(model, path)


if __name__ == "__main__":
    main()
