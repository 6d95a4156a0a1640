"""Pictures of pages, put together from the scans' own pixels, for the export and for reading."""

from engine.compose.canvas import Canvas, compose, in_runs
from engine.compose.frame import Frame, frame_of

__all__ = ["Canvas", "Frame", "compose", "frame_of", "in_runs"]
