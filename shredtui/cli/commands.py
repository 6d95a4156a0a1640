"""The commands, gathered under one program."""

import signal
from threading import current_thread, main_thread
from typing import Annotated

import typer

from engine.errors import InputError
from engine.version import VERSION
from shredtui.cli import casework, decide, export, report, review, search, signing, simulate, solve
from shredtui.cli.console import result

CARRYING_ON = "solve", "add", "reassemble", "search", "document", "export"  # after a hang-up

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (
    review.demo,
    solve.solve,
    solve.add,
    solve.reassemble,
    review.review,
    search.search,
    export.export,
    decide.next_,
    decide.candidates,
    decide.decide,
    decide.undo,
    decide.redo,
    decide.revert,
    decide.note,
    decide.details,
    casework.transcript,
    casework.document,
    solve.batch,
    solve.share,
    report.status,
    report.stop,
    report.log,
    signing.sign,
    signing.verify,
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


def run(arguments: list[str]) -> int:
    """Typer's own error handling is left out, since it spreads a usage error over several lines."""
    program = typer.main.get_command(app)
    on_hang_up = signal.getsignal(signal.SIGHUP)
    if carrying_on := bool(arguments and arguments[0] in CARRYING_ON and current_thread() is main_thread()):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with program.make_context("shredtui", arguments) as context:
            program.invoke(context)
    except typer.Exit as leaving:
        return leaving.exit_code
    except typer.TyperException as error:
        raise InputError(" ".join(error.format_message().split())) from error
    finally:
        if carrying_on:
            signal.signal(signal.SIGHUP, on_hang_up)
    return 0
