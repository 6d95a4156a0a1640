"""The scans as they came, where pieces can be split, merged or discarded, and the finder put right."""

from collections.abc import Callable
from functools import partial

from engine.case import Entry
from engine.text import counted
from engine.work import Progress
from shredtui import keymap
from shredtui.dialogs.asking import Picker
from shredtui.messages import Reopen
from shredtui.places import Page, Sheets, point_of
from shredtui.screens.base import CaseScreen
from shredtui.views.sheet import SheetMark, SheetView, ShownSheet
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace


class SheetsScreen(CaseScreen):
    KEYMAP = keymap.SHEETS

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._view = SheetView(workspace)
        self._cutting: int | None = None  # the piece through which a line is being drawn

    def enter(self, place: Sheets) -> None:
        fragment, view = place.fragment or 0, self._view
        if not self.case.fragments_on(self.case.fragment(fragment).sha256):  # its scan was withdrawn
            fragment = min(set(range(len(self.case.names))) - self.case.retired)
        piece = self.case.fragment(fragment)
        if not hasattr(view, "sheet") or view.sheet.key != (piece.sha256, piece.frame):
            view.sheet = ShownSheet(self.case, piece.sha256, piece.frame)
        view.sheet.find_pieces(self.case)
        self._forget_marks()
        view.point_at(piece.outline.mean(0))

    def _forget_marks(self) -> None:
        self._view.marked = self._cutting = None
        self._view.marks = []

    @property
    def _has_one_corner(self) -> bool:
        return any(says == "ignore" and len(points) == 1 for says, points in self._view.marks)

    @property
    def place(self) -> Sheets:
        return Sheets(self._view.fragment)

    @property
    def view(self) -> SheetView:
        return self._view

    @property
    def fragments_in_view(self) -> list[int]:
        return [self._view.fragment]

    def catch_up(self) -> None:
        if self.case.retired & self._view.sheet.outlines.keys():
            self.enter(self.place)

    def show(self) -> None:
        view, words = self._view, self.workspace.words
        if self._cutting is not None:
            end = "one end" if view.marked is None else "the other end"
            self.head(f"Cutting {words.name(self._cutting)}: go to {end} of the cut, and press Enter.")
        elif view.marked is not None:
            self.head("Merging: go to the other part, and press V again.")
        elif self._has_one_corner:
            self.head("Ignoring a region: go to its opposite corner, and press x again.")
        elif view.marks:
            self.head(f"{counted(len(view.marks), 'mark')}: Enter cuts the sheet again, Esc takes one back.")
        else:
            self.head(f"On {words.name(view.fragment)}", aside=words.whereabouts(view.fragment))

    def panels(self, width: int, height: int) -> Panels:
        return [[self._view.panel(width, height)]]

    def action_back(self) -> None:
        if self._view.marks:
            self._view.marks.pop()
        elif self._view.marked is None and self._cutting is None:
            self.back()
        self._view.marked = self._cutting = None

    def action_leaf(self, step: int) -> None:
        """Through the pages of one file, and then on to the next file that has pieces."""
        sha256, frame = self._view.sheet.key
        firsts = {self.case.fragment(f).frame: f for f in reversed(self.case.fragments_on(sha256))}
        if others := sorted((n for n in firsts if step * (n - frame) > 0), reverse=step < 0):
            self.enter(Sheets(firsts[others[0]]))
            return
        files = list(dict.fromkeys(scan.sha256 for scan in self.case.scans))[::step]
        after = files.index(sha256) + 1
        pieces = next(filter(None, map(self.case.fragments_on, files[after:] + files[:after])))
        self.enter(Sheets(pieces[0 if step > 0 else -1]))

    def action_next_warning(self) -> None:
        view = self._view
        if warned := view.sheet.warned:
            fragment = next((f for f in warned if f > view.fragment), min(warned))
            view.point_at(view.sheet.outlines[fragment].mean(0))
        else:
            self.workspace.say("No piece on this sheet has a warning.")

    def action_inspect(self) -> None:
        view = self._view
        if self._has_one_corner:
            self.action_ignore()
        elif view.marks:
            self._mend()
        elif self._cutting is None:
            self.open(Page(view.fragment))
        elif view.marked is None:
            view.marked = view.cursor
        else:
            line = point_of(view.marked), point_of(view.cursor)
            self._recut("Splitting", partial(self.case.split_fragment, self._cutting, line))

    def action_split(self) -> None:
        fragment = self._view.fragment

        def chosen(how: str) -> None:
            if how == "line":
                self._forget_marks()
                self._cutting = fragment
            else:
                self._recut("Splitting", partial(self.case.split_fragment, fragment, None))

        options = [
            (("Along a line that I draw", ""), "line"),
            (("Where two pieces seem to touch", ""), "touch"),
        ]
        self.ask(Picker(f"Split {self.workspace.words.name(fragment)}", options), chosen)

    def action_merge(self) -> None:
        view = self._view
        if view.marked is None or self._cutting is not None:
            self._forget_marks()
            view.marked = view.cursor
        elif self.decisions.seen():
            first = view.sheet.fragment_at(view.marked)
            self._recut("Merging", partial(self.case.merge_fragments, first, view.fragment))

    def action_spot(self, says: str) -> None:
        if not self._has_one_corner:
            self._view.marked = self._cutting = None
            self._view.marks.append(SheetMark(says, (self._view.cursor,)))

    def action_ignore(self) -> None:
        view = self._view
        view.marked = self._cutting = None
        first = view.marks.pop().points if self._has_one_corner else ()
        view.marks.append(SheetMark("ignore", (*first, view.cursor)))

    def _mend(self) -> None:
        """The marks stay if they are refused, so that they can be bettered."""
        marks = [(says, point_of(points[0]), point_of(points[-1])) for says, points in self._view.marks]
        mend = partial(
            self.case.mend_sheet,
            self._view.fragment,
            ignore=[(first, last) for says, first, last in marks if says == "ignore"],
            paper=[spot for says, spot, _ in marks if says == "paper"],
            backdrop=[spot for says, spot, _ in marks if says == "backdrop"],
        )
        self._recut("Cutting the sheet again", mend)

    def _recut(self, title: str, decide: Callable[[Progress], Entry]) -> None:
        """The new pieces are scored against the pile, which takes a while."""

        def done(entry: Entry) -> None:
            self.leave(Reopen(f"Saved as {entry.number}: {entry.summary}"))

        self._view.marked = self._cutting = None
        self.jobs.run(title, decide, done, "Not done")
