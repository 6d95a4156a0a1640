"""Paper cut into equal, upright rectangles. docs/methods.md states the models; start at solver.py."""
