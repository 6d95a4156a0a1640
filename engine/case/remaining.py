"""How many errors probably remain: false joins made, plus true joins missed."""

import numpy as np

from engine.case.ledger import Ledger
from engine.case.queue import Queue


class Remaining:
    def __init__(self, ledger: Ledger, queue: Queue, kinds: list[str]) -> None:
        layout = ledger.layout
        self.by_page = np.bincount(layout.pages[queue.table["a"]] + 1, queue.errors, layout.page_count + 1)[
            1:
        ]
        self.total = float(queue.errors.sum())
