"""The command line. Results go to stdout, and messages to stderr, one line each."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from engine.errors import InputError
from engine.version import VERSION
from shredtui.cli import decide, report, review, simulate, solve
from shredtui.cli.console import result, say

DONE, FAILED, BAD_INPUT = 0, 1, 2

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (
    review.demo,
    solve.solve,
    solve.add,
    review.review,
    report.export,
    decide.next_,
    decide.decide,
    decide.undo,
    decide.redo,
    decide.revert,
    decide.note,
    report.status,
    report.log,
    report.verify,
    simulate.shred,
    simulate.evaluate,
):
    app.command(command.__name__.rstrip("_"))(command)


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Put shredded and torn documents back together. To try it: shredtui demo"""
    if version:
        result(f"shredtui {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise InputError("no command given; shredtui --help lists them, and shredtui demo opens a sample")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. No traceback is shown, since one could quote evidence."""
    command = typer.main.get_command(app)
    try:
        with command.make_context(
            "shredtui", list(sys.argv[1:] if arguments is None else arguments)
        ) as context:
            command.invoke(context)
        sys.stdout.flush()
    except typer.Exit as leaving:
        return leaving.exit_code
    except typer.TyperException as error:
        return _fail(" ".join(error.format_message().split()), BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted; run the same command again to go on", FAILED)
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
    return DONE


def _fail(message: str, status: int) -> int:
    say(f"shredtui: {message}")
    return status
