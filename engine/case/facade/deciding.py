"""An operator's decisions."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from engine.case import reassembly, recutting
from engine.case.casework import Document
from engine.case.facade.asking import Asking
from engine.case.log import Entry
from engine.case.recutting import Line, Point
from engine.case.requests import LONGEST_NOTE, Overtaken, Request, Requests
from engine.case.store import Outdated
from engine.errors import InputError
from engine.model import Join, Side
from engine.work import Progress, on_scheduler, silent


class Deciding(Asking):
    def _decide(self, request: Callable[[Requests], Request]) -> Entry:
        self.recorder.check_writable()
        with self._now() as view:
            asked = request(Requests(self.recorder, view.choices))
            try:
                return self.recorder.decide(*asked)
            except Outdated as error:
                raise Overtaken(str(error), asked) from None

    def resubmit(self, overtaken: Overtaken) -> Entry:
        """On the case opened afresh: make the decision as it was asked for, about the pieces then in view."""
        return self._decide(lambda _: overtaken.request)

    def accept(self, join: Join, confidence: float | None = None, *, alone: bool = False) -> Entry:
        """Accept a join. `confidence` is the figure that was on screen; by default, the engine's now.

        For a new join the smaller cluster comes over, or with `alone`, only b and what is accepted to it.
        """
        return self._decide(lambda ask: ask.answer("accept", join, confidence, alone=alone))

    def reject(self, join: Join, confidence: float | None = None) -> Entry:
        """Forbid a join. A clearly different alignment of the same pair stays possible."""
        return self._decide(lambda ask: ask.answer("reject", join, confidence))

    def decide(self, answer: Literal["accept", "reject"], a: str, b: str, side: str) -> Entry:
        """Answer by name: b lies `right` of a, `below` it or along a `tear`, on the upright page."""
        self.recorder.check_writable()
        if answer not in ("accept", "reject"):
            raise InputError(f"a join is answered with accept or reject, not {answer}")
        self.recorder.refresh()
        return (self.accept if answer == "accept" else self.reject)(self.find(a, b, side))

    def accept_page(self, page: int) -> Entry:
        """Accept every join on a page of `layout` (from 0), as one entry."""
        return self._decide(lambda ask: ask.accept_page(page))

    def lock(self, fragments: Sequence[int]) -> Entry:
        """Accept every join among these fragments, as one entry."""
        return self._decide(lambda ask: ask.lock(np.unique(fragments)))

    def split(self, join: Join) -> Entry:
        """Part a page along this join, without rejecting it."""
        return self._decide(lambda ask: ask.split(join))

    def mark_border(self, fragment: int, edge: Side) -> Entry:
        """Say that a fragment's edge, named as on the upright page, is the page's border."""
        return self._decide(lambda ask: ask.border(fragment, edge))

    def set_aside(self, fragment: int) -> Entry:
        """Take a fragment out of the reconstruction, as debris."""
        return self._decide(lambda ask: ask.aside(fragment))

    def nudge(self, fragment: int, x: float = 0.0, y: float = 0.0, turn: float = 0.0) -> Entry:
        """Move a placed fragment by working pixels on its page, and turn it clockwise by radians."""
        return self._decide(lambda ask: ask.nudge(fragment, x, y, turn))

    def turn_page(self, page: int, turn: float = math.pi) -> Entry:
        """Turn a page of `layout` clockwise by radians. It stays that way up when it is reassembled."""
        return self._decide(lambda ask: ask.turn_page(page, turn))

    def name_page(self, page: int, name: str) -> Entry:
        """An empty name takes the page's name away."""
        return self._decide(lambda ask: ask.name_page(page, name))

    def mark_done(self, page: int, done: bool = True) -> Entry:
        """`reassemble` does not take a page apart while it is marked as done."""
        return self._decide(lambda ask: ask.mark_done(page, done=done))

    def transcribe(self, page: int, text: str, *, corrected: bool = False) -> Entry:
        """Log a person's reading of a page, in place of any earlier one. Empty text takes it away.

        `corrected` says that it began as the machine's text.
        """
        return self._decide(lambda ask: ask.transcribe(page, text, corrected=corrected))

    def put_document(self, document: Document, was: str | None = None) -> Entry:
        """Make a document, or replace the one that has its name or `was` so named. It takes its pages."""
        return self._decide(lambda ask: ask.document(document, was))

    def move_to_batch(self, fragment: int, batch: int, progress: Progress = silent) -> Entry:
        """Put a piece in one of `batches`, even if intake set it aside. That batch is scored again."""
        entry = self._decide(lambda ask: ask.move_to_batch(fragment, batch))
        self.recorder.working.prepare(progress)
        return entry

    def note(self, text: str, about: Join | int | None = None) -> Entry:
        """Attach a note to a join, a fragment or the case."""
        return self._decide(lambda ask: ask.note(text, about))

    def set_details(
        self, *, custody: str | None = None, scans_of: int | None = None, **details: str
    ) -> Entry:
        """Log any of `DETAILS`, and a `custody` note for one set of scans: by default, the latest."""
        return self._decide(lambda ask: ask.details(details, custody, scans_of))

    def split_fragment(self, fragment: int, line: Line | None = None, progress: Progress = silent) -> Entry:
        """Cut a fragment that is two pieces apart: along a line on its scan, or where they touch.

        The new fragments are appended, so open the case afresh afterwards.
        """
        return recutting.split(self.recorder, fragment, line, progress)

    def merge_fragments(self, a: int, b: int, progress: Progress = silent) -> Entry:
        """Make one fragment of two that are one piece on their scan. Open the case afresh afterwards."""
        return recutting.merge(self.recorder, a, b, progress)

    def mend_sheet(
        self,
        fragment: int,
        progress: Progress = silent,
        *,
        ignore: Sequence[Line] = (),
        paper: Sequence[Point] = (),
        backdrop: Sequence[Point] = (),
    ) -> Entry:
        """Cut a fragment's sheet again, given opposite corners of regions to ignore, and spots of paper and
        of backdrop. Only the pieces that change are replaced. Open the case afresh afterwards.
        """
        return recutting.mend(self.recorder, fragment, ignore, paper, backdrop, progress)

    def reassemble(self, progress: Progress = silent, *, scheduler: str | None = None) -> Entry:
        """Solve again all that is not accepted, locked or on a page that is done. It can be undone.

        Pages stay as they are wherever the new ones do not score better.
        """
        with on_scheduler(scheduler):
            return reassembly.reassemble(self.recorder, progress)

    def undo(self) -> Entry:
        """Take back this operator's last step."""
        return self.recorder.switch("undo")

    def redo(self) -> Entry:
        return self.recorder.switch("redo")

    def revert(self, number: int, reason: str = "") -> Entry:
        """Reverse any decision, whoever made it. Given an undone one, or its undo, this restores it."""
        if len(reason) > LONGEST_NOTE:
            raise InputError(f"a reason is at most {LONGEST_NOTE} characters")
        return self.recorder.switch("revert", number, reason.strip())
