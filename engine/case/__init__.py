"""The case file, its decisions and its review queue.

`Case` is the door. Behind it, a `Record` has the scans and fragments, a `Ledger` plays the log over the first
layout, a `Recorder` commits each decision with its edit, and `WorkingData` has what can be rebuilt.
"""

from engine.case.case import Case
from engine.case.casework import Document, Transcript
from engine.case.checking import Sample
from engine.case.choices import Words
from engine.case.facade.state import Batch
from engine.case.filters import Filter
from engine.case.log import Entry
from engine.case.preview import Preview
from engine.case.queue import DOUBTFUL_BELOW, Question
from engine.case.record import Omission, Scan
from engine.case.recorder import Contradiction
from engine.case.requests import DETAILS, EDGES, Overtaken
from engine.case.signatures import Signature
from engine.case.status import Status
from engine.case.store import Outdated, StorageError
from engine.case.verify import Verdict, verify
from engine.editor.edges import Edge
from engine.editor.exchanges import Exchange
from engine.editor.gallery import Offer
from engine.editor.laying import Laying

__all__ = [
    "DETAILS",
    "DOUBTFUL_BELOW",
    "EDGES",
    "Batch",
    "Case",
    "Contradiction",
    "Document",
    "Edge",
    "Entry",
    "Exchange",
    "Filter",
    "Laying",
    "Offer",
    "Omission",
    "Outdated",
    "Overtaken",
    "Preview",
    "Question",
    "Sample",
    "Scan",
    "Signature",
    "Status",
    "StorageError",
    "Transcript",
    "Verdict",
    "Words",
    "verify",
]
