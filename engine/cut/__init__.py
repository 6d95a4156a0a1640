"""Machine-cut paper: equal rectangles, strips, and staggered cross-cut shreds."""

from engine.cut.kind import LEARNS, WORKING_VERSION, align, assemble, propose, scorer

__all__ = ["LEARNS", "WORKING_VERSION", "align", "assemble", "propose", "scorer"]
