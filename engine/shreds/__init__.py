"""Shreds from a cross-cut machine: the kind of paper that is called `staggered`.

docs/cross-cut.md states the model. Read learning.py, then cues.py.
"""

from engine.shreds.kind import LEARNS, WORKING_VERSION, assemble, propose, scorer

__all__ = ["LEARNS", "WORKING_VERSION", "assemble", "propose", "scorer"]
