"""Commands that need the pages' words: searching them, showing a page as text, and transcribing it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine import reading
from engine.case import Case
from engine.model import UNPLACED
from engine.text import counted
from engine.work import Progress
from shredtui.commands import Commands
from shredtui.dialogs.asking import Picker, Prompt
from shredtui.dialogs.writing import Transcribing
from shredtui.places import InHistory, Loose, Page, Text, point_of
from shredtui.widgets.rows import Row
from shredtui.workspace import Typing

READ_AT_ONCE = 2  # pages, which take a few seconds; more are read while the operator works on


class TextCommands(Commands):
    def text(self) -> None:
        if (fragment := self._screen.going.placed_fragment) is None:
            return
        page = int(self._case.layout.pages[fragment])
        as_it_is = not reading.unread_pages(self._case, [page]) or (
            reading.unavailable() and self._case.transcripts(page)
        )
        if isinstance(self._screen.place, Text) or as_it_is:
            self._screen.going.toggle(Text(fragment))
        else:
            self.read([page], partial(self._screen.open, Text(fragment)))

    def transcribe(self) -> None:
        """It starts from unsaved typing; or else the page's transcript; or else the machine's text."""
        if (fragment := self._screen.going.placed_fragment) is None:
            return
        case, page, drafts = self._case, int(self._case.layout.pages[fragment]), self._workspace.drafts
        case.recorder.check_writable()
        number, earlier = str(case.page_numbers[page]), case.transcripts(page)
        saved = Typing("\n\n".join(each.text for each in earlier), any(each.corrected for each in earlier))
        if not earlier:
            machine = "\n".join(reading.as_lines(reading.page_words(case, page)))
            saved = Typing(machine, corrected=bool(machine))
        start = drafts.get(number, saved)

        def typed(text: str) -> None:
            corrected = drafts.get(number, start).corrected and bool(text.strip())
            drafts[number] = Typing(text, corrected)

        def pan(across: int, down: int) -> None:
            if view := self._screen.view:
                view.pan(across, down)
                self._screen.update()

        def closed(_: object) -> None:
            text, corrected = drafts.get(number, saved)
            if text == saved.text:
                drafts.pop(number, None)
            else:
                save = partial(case.transcribe, page, text, corrected=corrected)
                self._screen.decisions.commit(save, partial(drafts.pop, number))

        what = "Correct the machine's text" if start.corrected else "Your reading"
        title = f"{what} of page {number}. Put [doubtful] letters in brackets."
        self._screen.ask(Transcribing(title, start.text, typed, pan), closed)

    def read(self, pages: list[int], then: Callable[[], object], language: str | None = None) -> None:
        def job(progress: Progress) -> bool:
            reading.read_pages(self._case, pages, language=language, progress=progress)
            return True

        self._screen.jobs.run(f"Reading {counted(len(pages), 'page')}", job, lambda _: then(), "Not read")

    def search(self) -> None:
        sought, self._workspace.sought = self._workspace.sought, ""
        self._screen.ask(Prompt("Search for words, numbers, notes or names", sought), self._search)

    def _read_and_search(self, unread: list[int], text: str) -> None:
        def job(case: Case, progress: Progress) -> str:
            reading.read_pages(case, progress=progress)
            hits = reading.search(case, text)
            return f"The pages are read: {counted(len(hits), 'hit')} for {text}. / searches again."

        if len(unread) <= READ_AT_ONCE:
            self.read(unread, partial(self._search, text))
        else:
            self._workspace.sought = text
            self._screen.jobs.start(
                f"Reading {counted(len(unread), 'page')} to search them", "reading", job, "Not read"
            )

    def _search(self, text: str) -> None:
        """Pages that have not been read yet are offered at the end, so that a quick search stays quick."""
        hits, unread = reading.search(self._case, text), reading.unread_pages(self._case)
        lacking = reading.unavailable()
        options: list[tuple[Row, Callable[[], object]]] = [
            (self._row(hit), partial(self._go_to, hit)) for hit in hits
        ]
        read_and_search = partial(self._read_and_search, unread, text)
        if unread and not lacking and not hits:
            read_and_search()
        elif not hits:
            self._workspace.warn(f"Nothing was found. {lacking or ''}")
        elif len(hits) == 1 and (hits[0].found_in == "name" or not unread):
            self._go_to(hits[0])
        else:
            if unread and not lacking:
                options.append(
                    ((f"Read {counted(len(unread), 'more page')}, and search again", ""), read_and_search)
                )
            self._screen.ask(Picker(f"Found {len(hits)}", options), lambda go: go())

    def _row(self, hit: reading.Hit) -> Row:
        source = "machine-read" if hit.found_in == "text" else hit.found_in
        return hit.context or hit.text, source + (
            "" if hit.page is None else f", page {self._case.page_numbers[hit.page]}"
        )

    def _go_to(self, hit: reading.Hit) -> None:
        layout = self._case.layout
        whole_page: list[int] = [] if hit.page is None else layout.members(hit.page).tolist()
        fragments = hit.fragments or whole_page
        if not fragments:  # a note on the case
            self._screen.open(InHistory())
            return
        fragment = fragments[0]
        if layout.pages[fragment] == UNPLACED:
            self._screen.open(Loose(fragment))
        elif hit.box is None:
            self._screen.open(Page(fragment))
        else:
            middle = np.reshape(hit.box, (2, 2)).mean(0)
            self._screen.open(
                Page(fragment, point_of(layout.pose(fragment).inverse().apply(middle)), reading=True)
            )
        self._workspace.say(f"Found: {' '.join(self._row(hit)[0].split())}")
