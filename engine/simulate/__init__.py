"""Making pages, and shredding or tearing them, for samples, training and benchmarks."""

from engine.simulate.options import Shredding
from engine.simulate.shred import shred_pages, shred_pictures

__all__ = ["Shredding", "shred_pages", "shred_pictures"]
