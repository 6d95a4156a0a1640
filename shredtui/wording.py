"""How the screens put figures, joins and log entries into words."""

from collections.abc import Sequence

from engine.case import Case, Document, Entry, Status
from engine.case.log import EVENTS
from engine.model import UNPLACED, Join, Side
from engine.text import counted, set_aside_by
from engine.text import percent as in_full
from shredtui.names import ShortNames

ENOUGH = 0.5  # expected errors below which the reconstruction is more likely than not to have none
NOTE_LENGTH = 120  # characters shown under a picture; the history has the rest
NOTES_GREETING = 2  # notes shown on opening a case
NAME_WIDTH = 15  # two names, their question and its confidence fit in 80 columns
POOR = "This result is poor: check the sheets (S), then grow the best clusters (O, G) and reassemble (R)."
PLACES = {
    Side.RIGHT: "right of",
    Side.BELOW: "below",
    Side.LEFT: "left of",
    Side.ABOVE: "above",
    Side.TEAR: "against",
    Side.GAP: "across a gap from",
}


def percent(confidence: float) -> str:
    """The report's figure, in fewer letters."""
    return in_full(confidence, under="<", over=">")


def errors_left(status: Status) -> str:
    """Those in writing come first, since the rest change no word."""
    if not status.joins:
        return "nothing is joined"
    if status.expected_errors < 0.1:
        return "under 0.1 errors left"
    return f"errors: {_figure(status.writing_errors)} in writing, {_figure(status.expected_errors)} in all"


def _figure(errors: float) -> str:
    return f"~{errors:.1f}" if errors < 10 else f"~{errors:,.0f}"


def errors_in(expected: float) -> str:
    """Short enough for the corner of a thumbnail."""
    return f"{expected:.1f} err" if expected < 10 else f"{expected:.0f} err"


def advice(status: Status, *, brief: bool) -> str:
    """What to do next, once more questions are unlikely to change anything."""
    if status.disputes:
        return f"{counted(status.disputes, 'answer')} disputed: see the history (h)."
    if not status.joins:
        return "Nothing could be joined: see on the sheets (S) whether each piece was found."
    if status.expected_errors >= ENOUGH:
        bare = status.writing_errors < ENOUGH and not brief
        return "Probably no wrong joins in the writing: the doubts left are on bare paper." if bare else ""
    if status.gaps:
        return f"Probably no wrong joins, but paper seems lost at {counted(status.gaps, 'gap')} (p)."
    if brief:
        return "Probably no wrong joins."
    loose = f" see {status.unplaced} unplaced (l)," if status.unplaced else ""
    return f"Probably no wrong joins: read the page (p),{loose} export (e)."


def verdict(answer: Entry) -> str:
    if answer.action == "accept" and answer.detail["side"] == "gap":
        return f"placed by {answer.operator}"
    return f"{'rejected' if answer.action == 'reject' else 'accepted'} by {answer.operator}"


class Phrases:
    """The wording that needs a case."""

    def __init__(self, case: Case) -> None:
        self._case, self._names = case, ShortNames(case.names)

    def name(self, fragment: int, width: int = NAME_WIDTH) -> str:
        return self._names.of(fragment, width)

    def page(self, page: int) -> str:
        name = self._case.page_name(page)
        return f"Page {self._case.page_numbers[page]}" + (f", {name}" if name else "")

    def filing(self, page: int, proposed: Sequence[Document] = ()) -> str:
        """Its document, with its place there and that document's tags. Empty if it is in none."""
        for document in (*self._case.documents, *proposed):
            if page in (pages := document.pages):
                about = [
                    f"{pages.index(page) + 1} of {len(pages)}",
                    *document.tags,
                    *[f"for {document.assignee}"] * bool(document.assignee),
                ]
                return f"{document.title} ({', '.join(about)})"
        return ""

    def whereabouts(self, fragment: int) -> str:
        """Its page, or why it has none."""
        case = self._case
        if (page := case.layout.pages[fragment]) != UNPLACED:
            return f"page {case.page_numbers[page]}"
        return "set aside" if fragment in case.aside else "blank" if case.pile.blank[fragment] else "unplaced"

    def remarks(self, fragments: list[int]) -> str:
        """The latest note on these fragments, or else what intake wants checked about one."""
        names = {self._case.names[fragment] for fragment in fragments}
        for note in reversed(self._case.audit.standing("note")):
            if set() < set(note.detail["fragments"]) <= names:
                return _note(note, NOTE_LENGTH)
        for fragment in self._case.aside.keys() & fragments:
            who = self._case.aside[fragment] or f"the program: {self._case.record.why_aside(fragment)}"
            return f"Set aside by {who}"
        pieces = map(self._case.fragment, fragments)
        return next((f"{piece.name}: {piece.warning}" for piece in pieces if piece.warning), "")

    def greeting(self) -> str:
        """What whoever opens the case should know: its notices, and the latest notes on it as a whole."""
        case = self._case
        notes = [note for note in case.audit.standing("note") if not note.detail["fragments"]]
        lines = [*case.notices, *(_note(note, NOTE_LENGTH) for note in reversed(notes[-NOTES_GREETING:]))]
        if len(notes) > NOTES_GREETING:
            lines.append(f"{counted(len(notes) - NOTES_GREETING, 'earlier note')} in the history (h)")
        if assigned := [each.name for each in case.documents if each.assignee == case.operator]:
            lines.append(f"Assigned to you: {', '.join(assigned)}")
        if case.aside:
            lines.append(f"Pieces: {set_aside_by(case.aside.values())} (l shows them)")
        if all(entry.action in EVENTS for entry in case.log):
            lines += [*case.record.intake_notes, *[POOR] * case.remaining.poor]
        return " | ".join(lines)

    def decision_of(self, entry: Entry) -> Entry:
        """The entry itself, or the decision that it undoes, restores or disputes."""
        return self._case.log[entry.detail["target"] - 1] if "target" in entry.detail else entry

    def join_of(self, entry: Entry) -> Join | None:
        """The one join that a log entry is about, if there is one."""
        about = entry if "joins" in entry.detail else self.decision_of(entry)
        return self._case.audit.joins_of(about)[0] if len(about.detail.get("joins", ())) == 1 else None

    def recount(self, entry: Entry) -> str:
        """A log entry in words, saying what was undone rather than its number alone."""
        decision = self.decision_of(entry)
        undoes = decision is not entry and entry.action != "dispute"
        return f"{entry.summary}: {decision.summary}" if undoes else entry.summary


def _note(note: Entry, length: int) -> str:
    text = " ".join(note.detail["text"].split())
    return f"Note by {note.operator}: {text[:length]}{'.. (h shows it all)' * (len(text) > length)}"
