"""Pictures of pages, put together from the scans' own pixels, for the export and for reading."""

from engine.compose.canvas import Canvas
from engine.compose.frame import Frame, frame_of
from engine.compose.gathering import Gathered, gathered

__all__ = ["Canvas", "Frame", "Gathered", "frame_of", "gathered"]
