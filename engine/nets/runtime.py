"""Running a shipped network."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np


def run(network: str, inputs: np.ndarray) -> np.ndarray:
    """The output of engine/nets/`network`.onnx. It uses one core, and several threads may call it at once."""
    session = _session(network)
    outputs: np.ndarray = session.run(None, {session.get_inputs()[0].name: inputs})[0]
    return outputs


@cache
def _session(network: str) -> Any:
    import onnxruntime  # only solving needs it

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    weights = files("engine.nets").joinpath(f"{network}.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
