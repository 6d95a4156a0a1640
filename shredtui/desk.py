"""What every screen works from: the open case, how pictures are drawn, and the shapes of seams."""

from functools import lru_cache

import numpy as np

from engine.case import Case, Entry
from engine.case.decisions import read_joins
from engine.model import UNPLACED, Join, Side
from shredtui.preview.cells import Look
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import upright
from shredtui.preview.seam import Seam, find_seam, ink_along, inkiest, trace_outline
from shredtui.preview.writing import reading_scale
from shredtui.wording import PLACES, shortened

SEAMS_KEPT = 2048  # those of a few pages
LANDMARK_LENGTH = 60  # pixels: two lines of print
NOTE_LENGTH = 120  # characters shown under a picture; the history has the rest
FEWEST_CELLS = 10  # across a shred, however large the writing that it was cut from
NAME_WIDTH = 15  # two names, their question and its confidence fit in 80 columns


class Desk:
    def __init__(self, case: Case, look: Look) -> None:
        self.case, self.look = case, look
        self.pictures = Pictures(case.fragment)
        self.seam = lru_cache(SEAMS_KEPT)(self._seam)
        self.ink = lru_cache(SEAMS_KEPT)(self._ink)
        self._outline = lru_cache(SEAMS_KEPT)(lambda fragment: trace_outline(case.pile.polygon(fragment)))

    def _seam(self, join: Join) -> Seam:
        return find_seam(self._outline(join.a), self.case.fragment(join.b), join.pose)

    def _ink(self, join: Join) -> np.ndarray:
        """The ink at each point of the seam."""
        return ink_along(self.seam(join), self.pictures.ink(join.a), self.pictures.ink(join.b), join.pose)

    def landmark(self, fragment: int, join: Join | None) -> np.ndarray:
        """Where to look first, in the fragment's frame: at the ink on the join's seam, or its middle."""
        if join is None:
            return np.zeros(2)
        join = join.seen_from(fragment)
        return self.seam(join).points[inkiest(self.ink(join), LANDMARK_LENGTH)]

    def reading_scale(self, *fragments: int) -> float:
        """Working pixels to a cell, at which the writing on these fragments can be read."""
        narrowest = float(self.case.pile.sizes[list(fragments)].min(1).max())
        return (
            min(reading_scale(map(self.pictures.writing, fragments)), narrowest / FEWEST_CELLS)
            * self.look.reach
        )

    def name(self, fragment: int) -> str:
        return shortened(self.case.names[fragment], NAME_WIDTH)

    def side(self, join: Join) -> Side:
        """Where b lies from a, as pictured."""
        return join.side.turned(upright(self.case.layout, join).turn)

    def describe(self, join: Join) -> str:
        return f"{self.name(join.b)} {PLACES[self.side(join)]} {self.name(join.a)}"

    def whereabouts(self) -> list[str]:
        """For each fragment: its page, or why it has none."""
        case = self.case
        aside = case.constraints.aside
        pages, blanks = case.layout.pages.tolist(), case.pile.blank.tolist()
        return [
            "debris"
            if n in aside
            else f"page {page + 1}"
            if page != UNPLACED
            else "blank"
            if blank
            else "unplaced"
            for n, (page, blank) in enumerate(zip(pages, blanks, strict=True))
        ]

    def remarks(self, fragments: list[int]) -> str:
        """The latest note on these fragments, or else what intake wants checked about one."""
        names = {self.case.names[fragment] for fragment in fragments}
        for note in reversed(self.case.standing("note")):
            if set() < set(note.detail["fragments"]) <= names:
                return f"Note by {note.operator}: {note.detail['text'][:NOTE_LENGTH]}"
        pieces = map(self.case.fragment, fragments)
        return next((f"{piece.name}: {piece.warning}" for piece in pieces if piece.warning), "")

    def decision_of(self, entry: Entry) -> Entry:
        """The entry itself, or the decision that it undoes, restores or disputes."""
        return self.case.log[entry.detail["target"] - 1] if "target" in entry.detail else entry

    def join_of(self, entry: Entry) -> Join | None:
        """The one join that a log entry is about, if there is one."""
        detail = entry.detail if "joins" in entry.detail else self.decision_of(entry).detail
        return read_joins(detail, self.case)[0] if len(detail.get("joins", ())) == 1 else None

    def recount(self, entry: Entry) -> str:
        """A log entry in words, saying what was undone rather than its number alone."""
        decision = self.decision_of(entry)
        undoes = decision is not entry and entry.action != "dispute"
        return f"{entry.summary}: {decision.summary}" if undoes else entry.summary
