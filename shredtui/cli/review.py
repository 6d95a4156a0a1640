"""Commands that open the app: review and demo."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

import engine
from engine.case.case import operator_name
from engine.case.store import is_database
from engine.errors import InputError
from engine.model import Settings
from engine.work import Progress
from shredtui.cli import options
from shredtui.cli.console import say
from shredtui.cli.report import check_folder
from shredtui.cli.signing import offer_to_sign
from shredtui.longwork import noted
from shredtui.terminal import capabilities

Glyphs = Annotated[capabilities.Glyphs | None, Option(help="How pictures are drawn.")]
Colours = Annotated[capabilities.Colours | None, Option(help="What the terminal can show.")]


def review(
    paths: Annotated[
        list[Path],
        Argument(metavar="CASE|INPUT...", help="A case, or scans to solve first.", readable=False),
    ],
    case: Annotated[
        Path | None, Option(metavar="FILE", help="The case to make from INPUT; by default, NAME.case here.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder that the app offers to export to.")
    ] = None,
    operator: options.Operator = None,
    read_only: Annotated[bool, Option("--read-only", help="Watch, and change nothing.")] = False,
    check: Annotated[bool, Option("--check", help="Make a second examiner's blind check.")] = False,
    glyphs: Glyphs = None,
    colours: Colours = None,
    kind: options.Kind = "auto",
    method: options.Method = "best",
    duplex: options.Duplex = False,
    seed: options.Seed = 0,
    force: options.Force = False,
    shared: options.Shared = False,
    skip_unreadable: options.SkipUnreadable = False,
) -> None:
    """Review a case in the terminal."""
    name = operator_name(operator)
    open_app = partial(_open_app, operator=name, read_only=read_only, glyphs=glyphs, colours=colours, out=out)
    if out:
        check_folder(out)
    if case is None and len(paths) == 1 and _meant_as_case(paths[0]):
        # A bad case is the better complaint if there is no terminal either.
        with engine.Case.open(paths[0], read_only=read_only) as opened:
            if check and opened.read_only:
                raise InputError(f"{paths[0]}: a check is logged, so it needs a case that can be written")
        open_app(paths[0], blind=check)
        if not read_only:
            offer_to_sign(paths[0], name)
        return
    if check:
        raise InputError("--check takes one case that has been solved already")
    from engine.recipe import case_for

    _need_terminal()
    target, solved = case_for(paths, case, Settings(kind, method, duplex, seed), skip_unreadable)

    how: dict[str, Any] = {"kind": kind, "method": method, "duplex": duplex, "seed": seed, "force": force}

    def solve(shown: Progress) -> None:
        with noted(target, "solve", name, shown) as progress:
            engine.solve(
                paths, target, **how, shared=shared, skip_unreadable=skip_unreadable, progress=progress
            ).close()

    open_app(target, solve=None if solved and not force else solve)
    if target.exists():
        say(f"The case is {target}. To go on: shredtui review {target}")
        if not read_only:
            offer_to_sign(target, name)


def _meant_as_case(path: Path) -> bool:
    if not os.access(path, os.R_OK) or is_database(path):
        return True
    from engine.intake.files import SCAN_ENDINGS, picture_format

    return not path.is_dir() and path.suffix.lower() not in SCAN_ENDINGS and not picture_format(str(path))


def demo(
    page: Annotated[Literal["text", "form", "picture"], Option(help="The sample page.")] = "text",
    glyphs: Glyphs = None,
    colours: Colours = None,
) -> None:
    """Learn the keys on a shredded sample page. The case is thrown away afterwards."""
    _need_terminal()
    from shredtui.demo import Demo

    with tempfile.TemporaryDirectory(prefix="shredtui-demo-") as folder:
        case, lesson = Path(folder, "demo.case"), Demo()
        solve, tidy = partial(lesson.make, page, case), partial(shutil.rmtree, folder, ignore_errors=True)
        look = {"glyphs": glyphs, "colours": colours, "out": Path("demo-export")}
        _open_app(case, solve=solve, operator=operator_name(), lesson=lesson, on_hang_up=tidy, **look)


def _need_terminal() -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise InputError(
            "reviewing needs a terminal; over SSH use ssh -t, and in a script use next and decide"
        )


def _open_app(case: Path, **how: Any) -> None:
    """See `shredtui.sitting.review`, which is slow to import."""
    _need_terminal()
    from shredtui import sitting

    if status := sitting.review(case, **how):
        raise Exit(status)
