"""The edge encoder: convolutions along an unrolled edge, to a code for every second row."""

import torch
from torch import Tensor, nn

from engine.edges.code import CODE
from engine.edges.unroll import FACES_BACK, FEATURES, PRESENT

FINE, COARSE = 64, 128  # channels at every second row, and at every fourth
DILATIONS = 1, 2, 4, 8, 1  # together they see 70 rows each way, which is a line of text and more


class Encoder(nn.Module):
    """(edges, rows, FEATURES) to (edges, rows / 2, CODE). The rows are a multiple of four.

    Rows that are not `PRESENT` are zero at every layer, so a code does not depend on its edge's padding.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = _convolution(FEATURES, FINE, 6, stride=2)
        self.strokes = _convolution(FINE, FINE, 3)
        self.down = _convolution(FINE, COARSE, 4, stride=2)
        self.along = nn.ModuleList(_convolution(COARSE, COARSE, 3, dilation=each) for each in DILATIONS)
        self.mixes = nn.ModuleList(_convolution(COARSE, COARSE, 1, gain=0.2) for _ in DILATIONS)
        self.up = _convolution(COARSE, 2 * FINE, 1, gain=0.2)
        self.merge = _convolution(FINE, FINE, 3)
        self.code = _convolution(FINE, CODE, 1, gain=0.2)

    def forward(self, features: Tensor) -> Tensor:
        features = features[:, None].permute(0, 3, 1, 2)
        fine_rows = nn.functional.max_pool2d(features[:, PRESENT : PRESENT + 1], (1, 2))
        coarse_rows = nn.functional.max_pool2d(fine_rows, (1, 2))
        fine = self.stem(features).relu() * fine_rows
        fine = (fine + self.strokes(fine).relu()) * fine_rows
        coarse = self.down(fine) * coarse_rows
        for along, mix in zip(self.along, self.mixes, strict=True):
            coarse = (coarse + mix(along(coarse).relu())) * coarse_rows
        context = (
            self.up(coarse).permute(0, 2, 3, 1).reshape(features.shape[0], 1, -1, FINE).permute(0, 3, 1, 2)
        )
        fine = (fine + context).relu() * fine_rows
        codes: Tensor = self.code(fine + self.merge(fine).relu()) * fine_rows
        # Facing edges are mirror images: some things about them should agree, and others be opposite.
        facing = 1 - 2 * features[:, FACES_BACK : FACES_BACK + 1].amax(3, keepdim=True)
        codes = 0.25 * torch.cat([codes[:, : CODE // 2], codes[:, CODE // 2 :] * facing], 1)
        return codes[:, :, 0].transpose(1, 2)


def _convolution(
    inputs: int, outputs: int, rows: int, *, stride: int = 1, dilation: int = 1, gain: float = 1
) -> nn.Conv2d:
    """Along the edge. It is two-dimensional only because the libraries run those faster."""
    padding = dilation * (rows - stride) // 2
    layer = nn.Conv2d(inputs, outputs, (1, rows), (1, stride), (0, padding), (1, dilation))
    nn.init.normal_(layer.weight, 0, gain * (2 / (inputs * rows)) ** 0.5)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer
