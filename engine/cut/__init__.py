"""Paper cut into equal rectangles or into strips. docs/cut.md states the models."""

from engine.cut.kind import DIVIDER, LEARNS, SHARES_OUT, WORKING_VERSION, assemble, propose, scorer

__all__ = ["DIVIDER", "LEARNS", "SHARES_OUT", "WORKING_VERSION", "assemble", "propose", "scorer"]
