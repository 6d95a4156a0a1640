"""The case file, its decisions and its review queue.

`Case` is built in layers, each in its own file: `Contents` (what solving stored), `View` (the log,
layout and queue), `Choices` (naming joins and their alternatives), `Recorder` (writing to the log)
and `Case` (the decisions that an operator can make).
"""

from engine.case.case import EDGES, Case
from engine.case.choices import Words
from engine.case.contents import Omission, Scan
from engine.case.log import Entry
from engine.case.queue import DOUBTFUL_BELOW, Question
from engine.case.rules import Contradiction
from engine.case.store import Outdated, StorageError
from engine.case.verify import Verdict, verify
from engine.case.view import Status

__all__ = [
    "DOUBTFUL_BELOW",
    "EDGES",
    "Case",
    "Contradiction",
    "Entry",
    "Omission",
    "Outdated",
    "Question",
    "Scan",
    "Status",
    "StorageError",
    "Verdict",
    "Words",
    "verify",
]
