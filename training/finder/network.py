"""The network that engine/intake/finder.py runs: a U-Net that also looks far along rows and columns."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.intake.finder import CHANNELS

WIDTHS = 32, 48, 64, 96, 96
TRUST = 2.5  # a look starts from about half of the last one's log odds
RUN, RUNS = 8, 5  # `Lengthwise` averages runs of so many cells, and weighs so many runs


def layer(inputs: int, outputs: int, size: int, stride: int = 1, gain: float = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 3)
    nn.init.normal_(convolution.weight, std=gain * (2 / (inputs * size**2)) ** 0.5)
    return nn.Sequential(convolution, nn.ReLU(inplace=True))


class Lengthwise(nn.Module):
    """What lies far up and down a column, or along a row. It carries a strip's edges through a picture."""

    def __init__(self, width: int, *, upright: bool) -> None:
        super().__init__()
        self.run, kernel = ((RUN, 1), (RUNS, 3)) if upright else ((1, RUN), (3, RUNS))
        self.weigh = nn.Conv2d(width, width, kernel, padding=(kernel[0] // 2, kernel[1] // 2))

    def forward(self, x: Tensor) -> Tensor:
        runs = self.weigh(functional.avg_pool2d(x, self.run)).relu()
        return functional.interpolate(runs, scale_factor=self.run)


class Finder(nn.Module):
    """From uint8 features, (n, h, w, `CHANNELS`), to the log odds of paper, (n, h, w)."""

    def __init__(self) -> None:
        super().__init__()
        self.halve = nn.ModuleList(layer(a, b, 2, 2) for a, b in pairwise((CHANNELS, *WIDTHS)))
        self.down = nn.ModuleList(layer(width, width, 3, gain=0.5) for width in WIDTHS)
        self.columns, self.rows = Lengthwise(WIDTHS[1], upright=True), Lengthwise(WIDTHS[1], upright=False)
        self.overview = nn.Conv2d(2 * WIDTHS[-1], WIDTHS[-1], 1)
        self.middle = layer(WIDTHS[-1], WIDTHS[-1], 3, gain=0.5)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(WIDTHS))
        self.up = nn.ModuleList(layer(width, width, 3) for width in WIDTHS[:-1])
        self.out = nn.Conv2d(WIDTHS[0], 4, 1)

    def forward(self, features: Tensor) -> Tensor:
        x, skips = features.float().sub_(128).div_(96).permute(0, 3, 1, 2), []
        before = x[:, -1]
        for level, (halve, down) in enumerate(zip(self.halve, self.down, strict=True)):
            x = halve(x)
            x = x + down(x)
            if level == 1:
                x = x + self.columns(x) + self.rows(x)
            skips.append(x)
        x = x + self.overview(torch.cat([x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)], 1))
        x = x + self.middle(x)
        for level in reversed(range(len(self.up))):
            x = self.up[level](skips[level] + functional.interpolate(self.narrow[level](x), scale_factor=2))
        return functional.pixel_shuffle(self.out(x).float().contiguous(), 2)[:, 0] + TRUST * before
