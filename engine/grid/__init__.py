"""Paper that was cut into equal, upright rectangles. docs/grid.md states the models; start at solver.py."""
