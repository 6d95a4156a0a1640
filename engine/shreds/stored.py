"""A pile's model and candidates, to and from the plain arrays that a case stores."""

from dataclasses import fields
from typing import Any

import numpy as np

from engine.model import Evidence
from engine.shreds.cues import Model
from engine.shreds.edges import Edges
from engine.shreds.machine import Machine
from engine.shreds.strokes import Strokes

HALVED = "edges_wiggles", "edges_inked", "strokes_own"  # long tables that need no more than 16 bits
PARTS: dict[str, Any] = {"edges": Edges, "strokes": Strokes, "machine": Machine}


def evidence_of(model: Model, candidates: np.ndarray, upright: np.ndarray) -> Evidence:
    arrays = {
        f"{part}_{field.name}": np.asarray(getattr(getattr(model, part), field.name))
        for part, kind in PARTS.items()
        for field in fields(kind)
    }
    arrays |= {name: arrays[name].astype(np.float16) for name in HALVED}
    return Evidence(candidates, arrays | {"upright": upright})


def model_of(evidence: Evidence) -> Model:
    arrays = dict(evidence.extras) | {name: evidence.extras[name].astype(np.float32) for name in HALVED}
    parts = (
        kind(*(arrays[f"{part}_{field.name}"] for field in fields(kind))) for part, kind in PARTS.items()
    )
    return Model(*parts)
