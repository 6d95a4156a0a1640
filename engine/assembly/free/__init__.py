"""The assembler for pieces at free poses. It knows shapes and log odds, and never the kind of paper.

docs/methods.md states its model. Read `FreeAssembly`, then growth.py, merges.py and confidence.py.
"""

from engine.assembly.free.assembler import FreeAssembly
from engine.assembly.free.options import Fits, Options, Refitting

__all__ = ["Fits", "FreeAssembly", "Options", "Refitting"]
