"""Fits the network that closes seams for reading: `python -m training.mending`. It takes ten minutes.

Each example is a patch of print with one simulated seam through it, and the same patch whole.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from engine.reading import mending
from training.office import any_face, block
from training.shipping import export, options_for

PATCH = 48  # pixels at `mending.DPI`
DRAWN = 72  # the same at 300 dpi, at which seams are simulated; all lengths below are at that resolution
RIM = 5  # pixels of a patch that lack context, and are not scored
PATCHES_A_BLOCK = 80
CHANNELS = 24
BATCH, RATE = 32, 4e-3


class Network(nn.Module):
    """From ink and seams (n, 2, h, w), with h and w even, to the ink to add (n, h, w)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(CHANNELS if layer else 8, CHANNELS, 3, padding=dilation, dilation=dilation)
            for layer, dilation in enumerate(mending.DILATIONS)
        )
        self.out = nn.Conv2d(CHANNELS, 4, 1)

    def forward(self, given: torch.Tensor) -> torch.Tensor:
        cells = nn.functional.pixel_unshuffle(given, 2).contiguous(memory_format=torch.channels_last)
        for layer, convolution in enumerate(self.layers):
            found = torch.relu(convolution(cells))
            cells = cells + found if layer else found
        return nn.functional.pixel_shuffle(self.out(cells), 2)[:, 0]


def printed(rng: np.random.Generator) -> np.ndarray:
    """Ink from 0 to 1: a block of text, thinned or thickened by a copier, and blurred by a scanner."""
    face = any_face(rng, rng.choice(["print", "typing"], p=[0.65, 0.35]))
    ink = block(rng, face, 700, 400).astype(np.float32) / 255
    if rng.random() < 0.75:
        grain = cv2.GaussianBlur(rng.standard_normal(ink.shape, np.float32), (0, 0), 1.0)
        threshold = (rng.uniform(0.15, 0.55) + rng.uniform(0.05, 0.3) * grain).clip(0.05, 0.95)
        ink = (cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.7, 1.7)) > threshold).astype(np.float32)
    return cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.5, 1.6)) * np.float32(rng.uniform(0.6, 1))


def example(rng: np.random.Generator, page: np.ndarray, x: int, y: int) -> np.ndarray:
    """uint8, (4, PATCH, PATCH): the damaged ink, the seam, the whole ink, and where it is scored."""
    rows, columns = np.indices((DRAWN, DRAWN), np.float32) - DRAWN / 2
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)], p=[0.7, 0.1, 0.2]).item()
    across = columns * np.float32(np.cos(angle)) + rows * np.float32(np.sin(angle))
    along = (rows * np.cos(angle) - columns * np.sin(angle) + DRAWN).astype(int)

    def wandering(knots: int) -> np.ndarray:
        line = cv2.resize(
            rng.standard_normal((1, knots), np.float32), (2 * DRAWN, 1), None, 0, 0, cv2.INTER_CUBIC
        )
        return line[0][along]

    harm = rng.choice([0.15, 0.7, 1.2, 1.7], p=[0.08, 0.25, 0.4, 0.27]).item()
    across += rng.uniform(-5, 5) + harm * wandering(8)
    slip_x, slip_y = (harm * rng.normal(0, 0.8, 2)).tolist()

    def slipped(side: np.ndarray) -> np.ndarray:
        return cv2.remap(page, columns + x + slip_x * side, rows + y + slip_y * side, cv2.INTER_LINEAR)

    whole, ink = slipped(np.tanh(across / 7)), slipped(np.sign(across))
    gap = np.maximum(0, harm * (rng.uniform(-1.5, 1.4) + 0.8 * wandering(12)))
    left, right = (gap + np.maximum(0, harm * (rng.uniform(-0.5, 3) + wandering(16))) for _ in range(2))
    fibres = cv2.resize(rng.standard_normal((DRAWN // 3,) * 2, np.float32), (DRAWN, DRAWN))
    depth = np.minimum(across + left, right - across) + harm * rng.uniform(0.3, 1.3) * fibres
    ink *= 1 - rng.uniform(0.75, 1) * np.clip(depth / rng.uniform(0.8, 2.5) + 0.3, 0, 1) * min(1, 2 * harm)
    shadow = np.exp(-(((across - rng.uniform(-3, 3)) / rng.uniform(0.7, 2)) ** 2))
    ink = np.maximum(ink, shadow * rng.exponential(0.1) * (1 + 0.6 * wandering(20) + 0.4 * fibres))
    ink[np.abs(across) < gap] = 0
    seam = (np.abs(across) < gap + 1).astype(np.float32)
    ink, seam, whole = (
        cv2.resize(p, (PATCH, PATCH), interpolation=cv2.INTER_AREA) for p in (ink, seam, whole)
    )
    scored = np.pad(mending.band_round(seam)[RIM:-RIM, RIM:-RIM], RIM)
    return np.rint(255 * np.clip([ink, seam, whole, scored], 0, 1)).astype(np.uint8)


def examples(rng: np.random.Generator, blocks: int) -> np.ndarray:
    found = []
    for _ in range(blocks):
        page = printed(rng)
        near_ink = np.argwhere(
            cv2.blur(page, (21, 21))[DRAWN // 2 : -DRAWN // 2, DRAWN // 2 : -DRAWN // 2] > 0.02
        )
        if len(near_ink):
            places = rng.choice(near_ink, PATCHES_A_BLOCK) + DRAWN // 2
            found += [example(rng, page, x, y) for y, x in places.tolist()]
    return np.array(found)


def fit(patches: np.ndarray, rng: np.random.Generator, steps: int) -> Network:
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        batch = torch.from_numpy(patches[rng.integers(len(patches), size=BATCH)]) / 255
        ink, _, whole, scored = batch.unbind(1)
        with torch.autocast("cpu", torch.bfloat16):
            change = network(batch[:, :2])
        error = (ink + change - whole) * scored
        loss = nn.functional.smooth_l1_loss(error, torch.zeros_like(error), beta=0.2)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 2000 == 0:
            left = error.square().sum() / ((ink - whole) * scored).square().sum()
            print(f"step {step}: {left.item():.2f} of the squared damage is left", flush=True)
    return network


def save(network: Network, out: Path) -> None:
    export(network, torch.zeros(1, 2, PATCH, PATCH), out, free_axes={2: "rows", 3: "columns"})


def train(out: Path, *, blocks: int, steps: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    save(fit(examples(rng, blocks), rng, steps), out)


if __name__ == "__main__":
    train(**options_for("mending", __doc__, blocks=1500, steps=16_000))
