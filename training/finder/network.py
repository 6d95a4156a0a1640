"""The network that engine/intake/finder.py runs, and the optimiser that fits it."""

from collections.abc import Iterable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.intake.finder import CHANNELS

WIDTHS = 16, 32, 48, 64, 96
TRUST = 2.5  # a look starts from about half of the last one's log odds
MOMENTUM, DECAY = 0.9, 0.02
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # the polynomial that brings every singular value near to 1


def layer(inputs: int, outputs: int, size: int, stride: int = 1, gain: float = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 3)
    nn.init.normal_(convolution.weight, std=gain * (2 / (inputs * size**2)) ** 0.5)
    return nn.Sequential(convolution, nn.ReLU(inplace=True))


class Finder(nn.Module):
    """From uint8 features, (n, h, w, `CHANNELS`), to the log odds of paper, (n, h, w)."""

    def __init__(self) -> None:
        super().__init__()
        self.halve = nn.ModuleList(layer(a, b, 2, 2) for a, b in pairwise((CHANNELS, *WIDTHS)))
        self.down = nn.ModuleList(layer(width, width, 3, gain=0.5) for width in WIDTHS)
        self.overview = nn.Conv2d(2 * WIDTHS[-1], WIDTHS[-1], 1)
        self.middle = layer(WIDTHS[-1], WIDTHS[-1], 3, gain=0.5)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(WIDTHS))
        self.up = nn.ModuleList(layer(width, width, 3) for width in WIDTHS[:-1])
        self.out = nn.Conv2d(WIDTHS[0], 4, 1)

    def forward(self, features: Tensor) -> Tensor:
        x, skips = (features.float() / 96 - 4 / 3).permute(0, 3, 1, 2), []
        before = x[:, -1]
        for halve, down in zip(self.halve, self.down, strict=True):
            x = halve(x)
            x = x + down(x)
            skips.append(x)
        x = x + self.overview(torch.cat([x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)], 1))
        x = x + self.middle(x)
        for level in reversed(range(len(self.up))):
            x = self.up[level](skips[level] + functional.interpolate(self.narrow[level](x), scale_factor=2))
        return functional.pixel_shuffle(self.out(x), 2)[:, 0] + TRUST * before


class Muon(torch.optim.Optimizer):
    """Momentum with each step made orthogonal. PyTorch's own takes no convolutions, and needs bfloat16."""

    def __init__(self, kernels: Iterable[Tensor], rate: float) -> None:
        super().__init__(kernels, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            mean = self.state[kernel].setdefault("mean", torch.zeros_like(kernel))
            x = kernel.grad.lerp(mean.lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM).reshape(len(kernel), -1)
            x, (a, b, c) = x / (x.norm() + 1e-9), NEWTON_SCHULZ
            for _ in range(5):
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
            kernel.mul_(1 - group["lr"] * DECAY).sub_(x.view(kernel.shape), alpha=group["lr"])
