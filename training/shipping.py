"""Writing a trained network in the form that `engine.nets.runtime` runs."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import torch

NETS = Path(__file__).parents[1] / "engine/nets"


def export(network: torch.nn.Module, example: torch.Tensor, out: Path, *, free_axes: dict[int, str]) -> None:
    """`free_axes` names the axes of the input that may have another length than in `example`."""
    torch.onnx.export(
        network, (example,), out, input_names=["input"], dynamic_axes={"input": free_axes}, dynamo=False
    )


def options_for(network: str, description: str, **sizes: int) -> dict[str, Any]:
    """From the command line: `seed`, `out`, and the `sizes` of the training, whose defaults are given."""
    parser = ArgumentParser(prog=f"python -m training.{network}", description=description)
    parser.add_argument("--out", type=Path, default=NETS / f"{network}.onnx")
    for name, default in {"seed": 0, **sizes}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return vars(parser.parse_args())
