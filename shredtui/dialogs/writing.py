"""Typing several lines of text below the picture that they are read from."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import TextArea

from engine.text import readable
from shredtui.keymap import key
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.lines import STRONG


def _safe(text: str) -> str:
    return "\n".join(map(readable, text.expandtabs(4).splitlines()))


class TextLines(TextArea):
    """It sends nothing while it waits, and takes no control codes from a paste."""

    def __init__(self, text: str) -> None:
        super().__init__(_safe(text), compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        self.insert(_safe(event.text))


class Transcribing(ModalScreen[bool]):
    """No key throws typing away."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,ctrl+c", "keep"),
        key("pagedown", "pan(0, 1)"),
        key("pageup", "pan(0, -1)"),
        key("tab", "pan(1, 0)"),
        key("shift+tab", "pan(-1, 0)"),
    ]

    def __init__(
        self, title: str, text: str, typed: Callable[[str], object], pan: Callable[[int, int], object]
    ) -> None:
        """`typed` is given the text whenever it changes. `pan` moves the picture behind, across and down."""
        super().__init__()
        self._title, self._lines, self._typed, self._pan = title, TextLines(text), typed, pan
        self._text = self._lines.text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog writing"):
            yield Paragraph()
            yield self._lines

    def on_mount(self) -> None:
        keys = "Esc saves. F7 selects all. PgUp, PgDn, Tab and Shift+Tab move the picture."
        self.query_one(Paragraph).show(f"{self._title}\n{keys}", STRONG)

    def on_text_area_changed(self) -> None:
        if self._lines.text != self._text:
            self._text = self._lines.text
            self._typed(self._text)

    def action_pan(self, across: int, down: int) -> None:
        self._pan(across, down)

    def action_keep(self) -> None:
        if self.is_active:
            self.on_text_area_changed()
            self.dismiss(True)
