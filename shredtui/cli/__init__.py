"""The command line. Results go to stdout, and messages to stderr, one line each."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from engine.errors import InputError
from shredtui.cli.console import say
from shredtui.longwork import Stopped

FAILED, BAD_INPUT = 1, 2
COLLECT_AFTER = 10_000  # new objects; at Python's 700, looking for garbage takes a tenth of the time to load


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. No traceback is shown, since one could quote evidence."""
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)  # or leaving spends a fifth of a second on freeing the libraries
    try:
        from shredtui.cli.commands import run  # here, so that Ctrl+C while it loads is caught too

        status = run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted; run the same command again to go on", FAILED)
    except Stopped:
        return _fail("stopped from another terminal; run the same command again to go on", FAILED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return FAILED
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILED)
    except MemoryError:
        return _fail("out of memory", FAILED)
    except Exception as error:
        if os.environ.get("SHREDTUI_DEBUG"):
            raise
        return _fail(
            f"internal error: {type(error).__name__}: {error} (SHREDTUI_DEBUG=1 shows where)", FAILED
        )
    return status


def _fail(message: str, status: int) -> int:
    say(f"shredtui: {message}")
    return status
