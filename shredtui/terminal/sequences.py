"""Putting together the escape sequences that a slow link delivers in parts.

An arrow key is Escape, `[`, `A`. If the parts arrive far enough apart, a parser that goes by time alone
takes them for three keys, and the letters of longer sequences for commands.
"""

import re

ESCAPE = "\x1b"
ESCAPE_SECONDS = 0.1  # an Escape that nothing follows for this long is the key itself
TAIL_SECONDS = 3.0  # how long the rest of a sequence may take to arrive

_UNFINISHED = re.compile(r"\x1b(\[\[|\[[0-?]*[ -/]*|O|_(G[^\x1b]*\x1b?)?)?\Z")
_TOKEN = re.compile(
    r"\x1b\[\[[A-E]"  # F1 to F5 on the Linux console
    r"|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b_G[^\x1b]*\x1b\\"
    r"|\x1b[^\x1b]?"  # Escape, or Alt and a key
    r"|[^\x1b]+",
    re.DOTALL,
)


class SequenceJoiner:
    def __init__(self) -> None:
        self._held = ""
        self._since = 0.0
        self._escape_sent = False

    def feed(self, text: str, now: float) -> list[str]:
        """Whole sequences, Escapes, keys with Alt, and runs of text. Call it with none as time passes."""
        waited = now - self._since
        if not text:
            if self._held == ESCAPE and waited > ESCAPE_SECONDS:
                self._held, self._escape_sent = "", True
                return [ESCAPE]
            if waited > TAIL_SECONDS:
                self._held, self._escape_sent = "", False
            return []
        if self._escape_sent and text.startswith("["):  # that Escape began a sequence after all
            text = ESCAPE + text
        text, self._since, self._escape_sent = self._held + text, now, False
        end = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
        self._held = text[end:]
        return _TOKEN.findall(text[:end])
