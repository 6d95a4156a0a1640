"""Paper cut into equal rectangles or into strips. docs/cut.md states the models."""

from engine.cut.kind import LEARNS, WORKING_VERSION, assemble, propose, scorer

__all__ = ["LEARNS", "WORKING_VERSION", "assemble", "propose", "scorer"]
