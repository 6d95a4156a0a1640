"""The kinds of paper, and the module that reconstructs each."""

from importlib import import_module
from typing import cast

from engine.model import Kind

MODULES = {
    "grid": "engine.cut",
    "strips": "engine.cut",
    "staggered": "engine.pipeline.shreds",
    "torn": "engine.torn",
}
METHODS = ("best", "paper")


def kind_of_paper(name: str) -> Kind:
    """Imported on demand, so that a case pays only for its own kind's libraries."""
    return cast(Kind, import_module(MODULES[name]))
