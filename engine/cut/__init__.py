"""Machine-cut paper: equal rectangles, strips, and staggered cross-cut shreds."""

from engine.cut.kind import align, assemble, propose

__all__ = ["align", "assemble", "propose"]
