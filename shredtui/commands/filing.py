"""Putting a page into a document, changing that document, and giving the case's details."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine import reading
from engine.case import DETAILS, Case, Document, Entry
from engine.text import counted, listed_pages
from engine.work import Progress
from shredtui.commands import Commands
from shredtui.dialogs.asking import Picker, Prompt
from shredtui.widgets.rows import Row

Option = tuple[Row, Callable[[], object]]
USUAL_TAGS = "relevant", "privileged"


class Filing(Commands):
    def file(self) -> None:
        if (fragment := self._screen.going.placed_fragment) is None:
            return
        page = int(self._case.layout.pages[fragment])
        own = next((each for each in self._case.documents if page in each.pages), None)
        options = self._changes(own, page) if own else self._proposal(page)
        options += [
            (
                (f"Put it at the end of {other.name}", counted(len(other.pages), "page")),
                partial(self._put, other._replace(pages=[*other.pages, page])),
            )
            for other in reversed(self._case.documents)
            if other is not own
        ]
        options.append((("Start a new document with it", ""), partial(self._start, page)))
        if (unread := reading.unread_pages(self._case)) and not reading.unavailable():
            options.append(
                (("Read the pages, to propose documents", counted(len(unread), "page")), self._read)
            )
        self._screen.ask(Picker(self._workspace.words.page(page), options), lambda chosen: chosen())

    def _proposal(self, page: int) -> list[Option]:
        return [
            (
                (f"Accept {each.title}", listed_pages([self._case.page_numbers[n] for n in each.pages])),
                partial(self._put, each),
            )
            for each in reading.proposed_documents(self._case)
            if page in each.pages
        ]

    def _read(self) -> None:
        def job(case: Case, progress: Progress) -> str:
            reading.read_pages(case, progress=progress)
            found = counted(len(reading.proposed_documents(case)), "document")
            return f"The pages are read: {found} proposed. In the overview (O), o twice shows them."

        self._screen.jobs.start("Reading the pages", "reading", job, "Not read")

    def details(self) -> None:
        """The list comes back after each one, since they are usually given together."""
        given = self._case.details
        titles = {name: name.replace("_", " ").capitalize() for name in DETAILS}
        titles["custody"] = "A custody note on the latest scans"

        def ask(name: str) -> None:
            def set_it(text: Any) -> Entry:
                return self._case.set_details(**{name: text})

            prompt = Prompt(titles[name], given.get(name, ""), optional=True)
            self._screen.decisions.ask(prompt, set_it, self.details)

        options = [((title, given.get(name, "")), name) for name, title in titles.items()]
        self._screen.ask(Picker("The case's details", options), ask)

    def _changes(self, own: Document, page: int) -> list[Option]:
        place, others = own.pages.index(page), [other for other in own.pages if other != page]
        options: list[Option] = [
            (
                (f"Move it {way} in {own.name}", f"to place {new + 1}"),
                partial(self._put, own._replace(pages=[*others[:new], page, *others[new:]])),
            )
            for way, new in (("earlier", place - 1), ("later", place + 1))
            if 0 <= new < len(own.pages)
        ]
        for tag in dict.fromkeys([*own.tags, *USUAL_TAGS]):
            text = f"Take the tag {tag} off {own.name}" if tag in own.tags else f"Tag {own.name} as {tag}"
            options.append(((text, ""), partial(self._put, own._replace(tags=tuple({*own.tags} ^ {tag})))))
        asked: list[tuple[str, str, Callable[[str], Document]]] = [
            (f"Another tag for {own.name}", "", lambda tag: own._replace(tags=(*own.tags, tag))),
            (f"Rename {own.name}", own.name, lambda name: own._replace(name=name)),
            (f"Assign {own.name} to", own.assignee, lambda name: own._replace(assignee=name)),
        ]
        options += [((each[0], ""), partial(self._ask, *each, was=own.name)) for each in asked]
        options.append(((f"Take it out of {own.name}", ""), partial(self._put, own._replace(pages=others))))
        extracts = {f"Export {own.name}": (own.name, own.pages)}
        for tag in own.tags:
            tagged = [page for each in self._case.documents if tag in each.tags for page in each.pages]
            extracts[f"Export all that is tagged {tag}"] = tag, tagged
        return options + [
            ((text, counted(len(pages), "page")), partial(self._screen.jobs.export_extract, name, pages))
            for text, (name, pages) in extracts.items()
        ]

    def _start(self, page: int) -> None:
        def named(name: str) -> None:
            old = next(
                (each for each in self._case.documents if each.name == name.strip()), Document(name, [])
            )
            self._put(old._replace(pages=[*(other for other in old.pages if other != page), page]))

        self._screen.ask(Prompt("The document's name"), named)

    def _ask(self, title: str, value: str, changed: Callable[[str], Document], *, was: str) -> None:
        self._screen.ask(Prompt(title, value, optional=True), lambda text: self._put(changed(text), was))

    def _put(self, document: Document, was: str | None = None) -> None:
        self._screen.decisions.commit(partial(self._case.put_document, document, was), lambda: None)
