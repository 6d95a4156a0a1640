"""Asking for a line of text, or for one thing from a list."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from shredtui.keymap import key
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.lines import STRONG
from shredtui.widgets.rows import Row, Rows

MOST_ROWS = 12


class TextBox(Input):
    """A text box that sends nothing while it waits."""

    def __init__(self, value: str = "") -> None:
        super().__init__(value, compact=True, select_on_focus=False)
        self.cursor_blink = False


class Prompt(ModalScreen[str]):
    """Returns the text, or None if cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,ctrl+c", "dismiss")]

    def __init__(self, title: str, value: str = "") -> None:
        super().__init__()
        self._title, self._value = title, value

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Paragraph()
            yield TextBox(self._value)

    def on_mount(self) -> None:
        self.query_one(Paragraph).show(f"{self._title} (Enter keeps, Esc cancels)", STRONG)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value if event.value.strip() else None)


class Picker(ModalScreen[int]):
    """Typing narrows the list. Returns the chosen option's index, or None if cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,ctrl+c", "dismiss"),
        key("down,tab", "move(1)"),
        key("up,shift+tab", "move(-1)"),
        key("pagedown", f"move({MOST_ROWS})"),
        key("pageup", f"move({-MOST_ROWS})"),
    ]

    def __init__(self, title: str, options: Sequence[Row]) -> None:
        super().__init__()
        self._title, self._options = title, options
        self._rows = Rows()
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
        texts = [text.casefold() for text, _ in self._options]
        found = [n for n, text in enumerate(texts) if all(word in text for word in words)]
        self._matches = sorted(found, key=lambda n: texts[n].split() != words)
        title = self._title, "type to narrow, Enter, Esc" if found else "no match"
        self._rows.show(title, len(found), lambda n, _: self._options[self._matches[n]], cursor=0)

    def action_move(self, step: int) -> None:
        self._rows.move_to(self._rows.cursor + step)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._narrow(event.value)
        if self._matches and self.is_active:
            self.dismiss(self._matches[self._rows.cursor])
