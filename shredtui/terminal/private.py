"""Every private name of Textual or Rich that the app relies on. pyproject.toml pins Textual for their sake,
and tests/shredtui/terminal/test_private.py fails if one of them changes."""

from textual import constants
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.worker import WorkerFailed

__all__ = ["DiscreetApp", "XTermParser"]

# In kitty's keyboard protocol every key is a sequence that ends in `u`, which a slow link could turn into
# an undo. Colours are chosen for this terminal when a picture is drawn, and must not be converted again.
vars(constants).update(DISABLE_KITTY_KEY=True, COLOR_SYSTEM="truecolor")


class DiscreetApp(App[None], inherit_bindings=False):
    """Keeps the error that ended it. Textual would print every local variable, and those hold evidence."""

    failure: BaseException | None = None

    def send_to_terminal(self, text: str) -> None:
        """In order with Textual's own output."""
        if self._driver:
            self._driver.write(text)

    def _fatal_error(self) -> None:
        error = self._exception
        self.failure = error.error if isinstance(error, WorkerFailed) else error
        self._close_messages_no_wait()
