"""Fit the network that reads which way up writing is: `python -m training.upright`."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from engine.edges.way_up import PATCH, inked_patches, network_input
from training.office import any_face, block, scanned
from training.shipping import export, options_for

CHANNELS = 1, 16, 32, 64, 96
KERNELS = 4, 3, 3, 3
STRIDES = 2, 2, 2, 1
BATCH = 128
PER_BLOCK = 60  # patches
BLOCK = 900  # pixels each way at 300 dpi


def patches_of_block(rng: np.random.Generator) -> np.ndarray:
    """Upright patches in one typeface, as they look on shreds and in photographs."""
    grey = scanned(rng, block(rng, any_face(rng), BLOCK, BLOCK), skew=rng.normal(0, rng.choice([1, 6])))
    scale = np.exp(rng.normal(0, 0.25))
    grey = cv2.resize(grey, None, fx=scale, fy=scale * rng.uniform(0.9, 1.1), interpolation=cv2.INTER_AREA)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.2, 0.9))
    ink = (255 - grey.astype(np.float32)) * rng.uniform(0.45, 1.2)
    if rng.random() < 0.03:
        ink = 255 - ink
    found = inked_patches(np.clip(255 - ink, 0, 255).astype(np.uint8), PER_BLOCK).astype(np.float32)
    found += rng.normal(-rng.uniform(0, 15), rng.choice([1, 3, 6, 25], p=[0.4, 0.3, 0.2, 0.1]), found.shape)
    for patch in found[: len(found) * (rng.random() < 0.6)]:
        _cut_to_a_shred(rng, patch if rng.random() < 0.7 else patch.T)
    return found.clip(0, 255).astype(np.uint8)


def _cut_to_a_shred(rng: np.random.Generator, patch: np.ndarray) -> None:
    """White beyond the paper, whose edge may cast a shadow."""
    for side in patch, patch[:, ::-1]:
        lost = rng.integers(0, PATCH // 4)
        side[:, :lost] = 255
        side[:, lost] -= rng.uniform(0, 90) * (rng.random() < 0.3) * rng.random(PATCH)


def new_network() -> nn.Sequential:
    """From `network_input` to logits (n, 4) for the clockwise quarter turns that each patch needs."""
    layers = [
        nn.Sequential(nn.Conv2d(before, after, kernel, stride, bias=False), nn.BatchNorm2d(after), nn.ReLU())
        for before, after, kernel, stride in zip(CHANNELS, CHANNELS[1:], KERNELS, STRIDES, strict=False)
    ]
    readout = nn.Linear(CHANNELS[-1], 4, bias=False)
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), readout)


def save(network: nn.Sequential, out: Path) -> None:
    export(network, torch.zeros(2, 1, PATCH, PATCH), out, free_axes={0: "patches"})


def train(out: Path, *, blocks: int, steps: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    patches = np.concatenate([patches_of_block(rng) for _ in range(blocks)])
    network = new_network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    needed, right = torch.arange(4).repeat_interleave(BATCH // 4), 0.0
    for step in range(1, steps + 1):
        drawn = patches[rng.integers(len(patches), size=(4, BATCH // 4))]
        turned = np.concatenate([np.rot90(drawn[turns], turns, (1, 2)) for turns in range(4)])
        inputs = torch.from_numpy(network_input(turned)).to(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(inputs)
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits.float(), needed).backward()
        optimiser.step()
        schedule.step()
        right += 0.01 * ((logits.argmax(1) == needed).float().mean().item() - right)
        if step % 1000 == 0:
            print(f"step {step}: {right:.3f} of patches right", flush=True)
    save(network, out)


if __name__ == "__main__":
    train(**options_for("upright", __doc__, blocks=4000, steps=12_000))
