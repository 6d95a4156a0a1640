"""A page's words as text, which any terminal shows more clearly than blocks."""

from textual.app import ComposeResult

from engine import reading
from engine.model import UNPLACED
from shredtui import keymap
from shredtui.dialogs.asking import Picker
from shredtui.places import Text
from shredtui.screens.base import CaseScreen
from shredtui.widgets.bars import wrapped
from shredtui.widgets.rows import RowList
from shredtui.workspace import AppWorkspace


class TextScreen(CaseScreen):
    KEYMAP = keymap.TEXT

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.rows, self._fragment = RowList(), 0
        self._lines: list[str] = []

    def body(self) -> ComposeResult:
        yield self.rows

    def enter(self, place: Text) -> None:
        self._fragment, self.rows.cursor = place.fragment, 0
        self.catch_up()

    @property
    def place(self) -> Text:
        return Text(self._fragment)

    @property
    def _page(self) -> int:
        return int(self.case.layout.pages[self._fragment])

    @property
    def fragments_in_view(self) -> list[int]:
        return [self._fragment]

    def catch_up(self) -> None:
        if self._page == UNPLACED:
            self.back()
            return
        (language,) = reading.page_languages(self.case, [self._page]).values()
        self._lines = []
        for transcript in self.case.transcripts(self._page):
            changed = " The page has changed since." * (transcript.gained_pieces or transcript.lost_pieces)
            self._lines += [
                f"-- As {transcript.entry.operator} read it.{changed}",
                *transcript.text.split("\n"),
                "",
            ]
        if language:
            lines = reading.as_lines(reading.page_words(self.case, self._page)) or ["No words were found."]
            self._lines += [f"-- As the machine read it, in {reading.language_name(language)}.", *lines]
        else:
            self._lines.append(
                reading.unavailable() or "The machine has not read it as it lies now: press Y twice."
            )

    def show(self) -> None:
        width = self.app.size.width - 4
        lines = [part for text in self._lines for part in wrapped(text, width, self.app.console)]
        self.rows.show(("", ""), len(lines), lambda index, _: (lines[index], ""))
        self.head(self.workspace.words.page(self._page), aside="check it against the picture (p)")

    def action_language(self) -> None:
        options = [((reading.language_name(code), ""), code) for code in reading.installed_languages()]
        self.ask(
            Picker("Read this page in", options),
            lambda code: self.reading.read([self._page], self.catch_up, code),
        )

    def action_leaf(self, step: int) -> None:
        page = (self._page + step) % self.case.layout.page_count
        self.reading.read([page], lambda: self.enter(Text(int(self.case.layout.members(page)[0]))))
