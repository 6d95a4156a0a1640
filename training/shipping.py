"""Writing a trained network in the form that `engine.nets.runtime` runs."""

from pathlib import Path

import torch

NETS = Path(__file__).parents[1] / "engine/nets"


def export(network: torch.nn.Module, example: torch.Tensor, out: Path, *, free_axes: dict[int, str]) -> None:
    """`free_axes` names the axes of the input that may have another length than in `example`."""
    torch.onnx.export(
        network, (example,), out, input_names=["input"], dynamic_axes={"input": free_axes}, dynamo=False
    )
