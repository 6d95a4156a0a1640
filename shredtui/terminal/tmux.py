"""Reaching the operator's own terminal from inside tmux.

tmux answers a request for the cursor's position itself, at once, so its reply proves nothing about the far
end of the link. It can, however, pass a status request through, and hand back the terminal's reply.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

ASK_THROUGH_TMUX = "\x1bPtmux;\x1b\x1b[5n\x1b\\"
OPTION = "allow-passthrough"


def inside_tmux() -> bool:
    return bool(os.environ.get("TMUX") and os.environ.get("TMUX_PANE"))


@contextmanager
def passthrough_allowed() -> Iterator[None]:
    """Allow it for this pane while the app runs. Before version 3.3, tmux always allows it."""
    ours = inside_tmux() and not _pane_option("show-options", "-qv", OPTION)
    if ours:
        _pane_option("set-option", "-q", OPTION, "on")
    try:
        yield
    finally:
        if ours:
            _pane_option("set-option", "-qu", OPTION)


def _pane_option(verb: str, *arguments: str) -> str:
    command = ["tmux", verb, "-p", "-t", os.environ["TMUX_PANE"], *arguments]
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.strip()
    return ""
