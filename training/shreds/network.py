"""Train the stroke network of `engine.shreds.network`: python -m training.shreds.network [STEPS]"""

import sys

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from engine.shreds.network import CODE, DILATIONS, SIGNS, WEIGHTS
from engine.shreds.practice import DEPTH, UNSEEN, cut_windows, wander
from training.shreds.tiles import SIDE, tile

TILES, STEPS = 1200, 22_000
WIDTH = 128
GROUPS, CUTS, ROWS = 2, 20, 104  # a step has groups of cuts, which are each other's false partners
SPANS = (32, 56, 80)  # rows over which two edges are compared
LEVEL_SHARE = 0.4  # of the false partners, by weight, lie level with the true one on the page
LEARNING_RATE = 2e-3
CODE_SCALE = 0.25  # so that the first scores are small


class Network(nn.Module):
    """Works on pairs of rows, and gives each of the two its own code."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(3 * 2 * (DEPTH + 1), WIDTH)
        self.blocks = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = nn.Linear(WIDTH, 2 * CODE)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        edges, rows, _ = windows.shape
        units = self.first(_with_neighbours(windows.reshape(edges, rows // 2, -1), 1))
        for block, dilation in zip(self.blocks, DILATIONS, strict=True):
            units = units + block(_with_neighbours(units.relu(), dilation))
        return self.last(units.relu()).reshape(edges, rows, CODE)


def _with_neighbours(units: torch.Tensor, step: int) -> torch.Tensor:
    padded = functional.pad(units, (0, 0, step, step))
    return torch.cat([padded[:, : -2 * step], units, padded[:, 2 * step :]], 2)


def practice_group(tiles: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """(2, CUTS, ROWS, DEPTH + 1): cuts by one machine, mostly of one page. The last column is the wear."""
    ink = tiles[rng.integers(len(tiles))]
    ink = np.rot90(ink, rng.choice(4, p=[0.37, 0.13, 0.37, 0.13]))
    if rng.random() < 0.2:
        ink = np.hstack([ink[:, : SIDE // 2], tiles[rng.integers(len(tiles))][:, SIDE // 2 :]])
    degrees = rng.normal(0, rng.choice([0.4, 3]))
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), degrees, rng.uniform(0.9, 1.15))
    ink = cv2.warpAffine(ink, turn, ink.shape, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
    wear = rng.random() ** 1.3
    along = np.arange(ROWS)
    x = rng.permutation(np.linspace(25, SIDE - 25, CUTS))[:, None] + rng.uniform(-8, 8, (CUTS, 1))
    x = x + rng.uniform(0, 1.2) * wander(rng, (CUTS, ROWS), 12)
    if rng.random() < 0.12:  # points and notches, as at the ends of shreds
        x += rng.uniform(0.2, 0.8) * np.abs((along + rng.integers(40)) % 40 - 20)
    # Each half of the cuts crosses the same lines of text, so that matching lines alone earns little.
    tops = np.repeat(rng.uniform(20, SIDE - ROWS - 20, 2), CUTS // 2)[:, None]
    y = tops - np.tan(np.radians(degrees)) * (x.mean(1, keepdims=True) - SIDE / 2) + along
    windows = cut_windows(ink.astype(np.float32) / 200, x, y, wear * rng.uniform(0.6, 1.4), rng)
    windows *= rng.normal(1, 0.04, (2, CUTS, 1, 1))
    windows += rng.exponential(0.02) * rng.standard_normal(windows.shape, np.float32)
    windows += rng.exponential(0.025) * wander(rng, (2, CUTS, 1, ROWS), 15).mT
    windows = np.maximum(windows + rng.normal(0, 0.015, (2, CUTS, 1, 1)), 0)
    if rng.random() < 0.15:
        windows = np.where(np.arange(DEPTH) < rng.integers(8, DEPTH + 3, (2, CUTS, 1, 1)), windows, UNSEEN)
    return np.concatenate([windows, np.full((2, CUTS, ROWS, 1), wear)], -1, dtype=np.float32)


def loss_of(network: Network, windows: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """A span of each left side is tried at every offset of every right side in its group.

    The logistic loss, at the true odds of one placement among them all, makes a score a log ratio.
    """
    span = int(rng.choice(SPANS))
    offsets = ROWS - span + 1
    starts = torch.from_numpy(rng.integers(offsets, size=(GROUPS, CUTS, 1)))
    spans = windows[:, 0].take_along_dim((starts + torch.arange(span))[..., None], 2)
    with torch.autocast("cpu", torch.bfloat16):
        left, right = (network(side.flatten(0, 1).bfloat16()) for side in (spans, windows[:, 1]))
    left = left.float().unflatten(0, (GROUPS, CUTS)) * torch.tensor(SIGNS)
    right = right.float().unflatten(0, (GROUPS, CUTS)).flip(2)
    scores = torch.stack(
        [functional.conv1d(b.mT, a.mT).transpose(0, 1) for a, b in zip(left, right, strict=True)]
    )
    scores = scores.flatten(2) * CODE_SCALE**2 - np.log(CUTS * offsets)
    place = starts + offsets * torch.arange(CUTS)[:, None]
    true = scores.take_along_dim(place, 2)
    half, tried = torch.arange(CUTS) // (CUTS // 2), torch.arange(CUTS * offsets)
    level = (half[:, None] == half[tried // offsets]) & ((tried % offsets - starts).abs() <= 1)
    scores = scores + torch.where(
        level, np.log(LEVEL_SHARE * CUTS * offsets / (3 * (CUTS // 2 - 1))), np.log(1 - LEVEL_SHARE)
    )
    false = scores.masked_fill((tried - place).abs() <= 2, -30).clamp(min=-30)
    ranking = torch.cat([true, false], 2).logsumexp(2).mean() - true.mean()
    return ranking + 0.3 * (functional.softplus(-true).mean() + functional.softplus(false).sum(2).mean())


def train(tiles: list[np.ndarray], steps: int) -> None:
    rng = np.random.default_rng(1)
    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    network = Network()
    optimiser = torch.optim.AdamW(
        network.parameters(), LEARNING_RATE, (0.9, 0.98), weight_decay=0.02, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, steps, pct_start=0.03, anneal_strategy="linear", cycle_momentum=False
    )
    losses = []
    for step in range(1, steps + 1):
        windows = torch.from_numpy(np.stack([practice_group(tiles, rng) for _ in range(GROUPS)]))
        loss = loss_of(network, windows, rng)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 1000 == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-1000:]):.3f}", flush=True)
            _save(network)


def _save(network: Network) -> None:
    """Each layer as one matrix, whose last row is the bias."""
    layers = [network.first, *network.blocks, network.last]
    matrices = [torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in layers]
    matrices[-1] *= CODE_SCALE
    np.savez_compressed(WEIGHTS, *(matrix.astype(np.float16) for matrix in matrices))


if __name__ == "__main__":
    made = [tile(np.random.default_rng(number)) for number in range(TILES)]
    train(made, int(sys.argv[1]) if sys.argv[1:] else STEPS)
