"""Asking for a line of text, or for one thing from a list."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from engine.text import printable
from shredtui.keymap import key
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.lines import STRONG
from shredtui.widgets.rows import Row, RowList

MOST_ROWS = 12
LINE_BREAK = "\N{DOWNWARDS ARROW WITH CORNER LEFTWARDS}"  # stands for one in a box that has a single line

Option = TypeVar("Option")


class TextBox(Input):
    """A text box that sends nothing while it waits."""

    def __init__(self, value: str = "") -> None:
        super().__init__(value, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        """Textual's own box would keep only the first line."""
        event.prevent_default().stop()
        text = LINE_BREAK.join(event.text.strip("\r\n").expandtabs(1).splitlines())
        self.insert_text_at_cursor(printable(text))


class Notice(ModalScreen[None]):
    """Some lines to read. Any key closes it."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Paragraph()

    def on_mount(self) -> None:
        self.query_one(Paragraph).show(self._text)

    def on_key(self) -> None:
        if self.is_active:
            self.dismiss()


class Prompt(ModalScreen[str]):
    """Returns the text, or None if cancelled. No text cancels it too, unless the value is `optional`."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,ctrl+c", "dismiss")]

    def __init__(self, title: str, value: str = "", *, optional: bool = False) -> None:
        super().__init__()
        self._title, self._value, self._optional = title, value, optional

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Paragraph()
            yield TextBox(self._value)

    def on_mount(self) -> None:
        self.query_one(Paragraph).show(f"{self._title} (Enter keeps, Esc cancels)", STRONG)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            given = event.value.strip() or (self._optional and self._value)
            self.dismiss(event.value.replace(LINE_BREAK, "\n") if given else None)


class Picker(ModalScreen[Option]):
    """Typing narrows the list. Returns the chosen option, or None if cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,ctrl+c", "dismiss"),
        key("down,tab", "move(1)"),
        key("up,shift+tab", "move(-1)"),
        key("pagedown", f"move({MOST_ROWS})"),
        key("pageup", f"move({-MOST_ROWS})"),
    ]

    def __init__(self, title: str, options: Sequence[tuple[Row, Option]]) -> None:
        super().__init__()
        self._title, self._options = title, options
        self._rows = RowList()
        self._typed: str | None = None
        self._matches: list[int] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield self._rows
            yield TextBox()

    def on_mount(self) -> None:
        self._rows.styles.height = min(len(self._options), MOST_ROWS) + 1
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def _narrow(self, typed: str) -> None:
        """Options that hold every word typed; an exact match comes first."""
        if typed == self._typed:
            return
        self._typed, words = typed, typed.casefold().split()
        texts = [text.casefold() for (text, _), _ in self._options]
        found = [n for n, text in enumerate(texts) if all(word in text for word in words)]
        self._matches = sorted(found, key=lambda n: texts[n].split() != words)
        title = self._title, "type to narrow, Enter, Esc" if found else "no match"
        self._rows.show(title, len(found), lambda n, _: self._options[self._matches[n]][0], cursor=0)

    def action_move(self, step: int) -> None:
        self._rows.step(step)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._narrow(event.value)
        if self._matches and self.is_active:
            self.dismiss(self._options[self._matches[self._rows.cursor]][1])
