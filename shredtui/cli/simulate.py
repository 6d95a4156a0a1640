"""Commands for trials: shred makes a pile whose truth is known, and evaluate measures a case against it."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.case import Case
from engine.errors import InputError
from engine.text import counted
from shredtui.cli import options
from shredtui.cli.console import Meter, result, result_json
from shredtui.cli.report import check_folder


def shred(
    pages: Annotated[list[Path], Argument(metavar="PAGE...", help="Page images, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for input/ and truth.json.")],
    grid: Annotated[
        str | None, Option(metavar="RxC", help="Cut into rows and columns; by default, 11x19.")
    ] = None,
    strips: Annotated[int | None, Option(min=1, metavar="N", help="Cut into full-height strips.")] = None,
    tear: Annotated[int | None, Option(min=2, metavar="N", help="Tear into pieces by hand.")] = None,
    crosscut: Annotated[
        str | None, Option(metavar="WxL", help="Shred as a real cross-cut machine does, in mm, such as 4x38.")
    ] = None,
    pattern: Annotated[
        str, Option(metavar="constant|alternating|free", help="How --crosscut repeats its stagger.")
    ] = "constant",
    skew: Annotated[float, Option(help="Degrees by which pages enter --crosscut; 90 is sideways.")] = 0.0,
    stagger: Annotated[float, Option(help="Chop strips out of step by this share of a piece.")] = 0.0,
    noise: Annotated[float, Option(help="Variance of Gaussian noise; white is 1.")] = 0.0,
    missing: Annotated[float, Option(help="Share of the pieces to lose.")] = 0.0,
    damage: Annotated[float, Option(help="Pixels that the blades chew from each edge.")] = 0.0,
    bend: Annotated[float, Option(help="Pixels by which strips stray from straight.")] = 0.0,
    turn: Annotated[bool, Option("--turn", help="Lay half of the pieces upside down.")] = False,
    duplex: Annotated[bool, Option("--duplex", help="The pages are fronts and backs in turn.")] = False,
    backdrop: Annotated[
        str | None, Option(metavar="COLOUR", help="Lay the pieces on sheets of card.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Shred or tear pages in simulation."""
    from engine.simulate import Shredding, shred_pages

    if sum(cut is not None for cut in (grid, strips, tear, crosscut)) > 1:
        raise InputError("give only one of --grid, --strips, --tear and --crosscut")
    size = re.fullmatch(r"(\d{1,6})[xX](\d{1,6})", grid or f"{Shredding.rows}x{Shredding.columns}")
    if size is None:
        raise InputError(f"--grid takes rows and columns, such as 11x19, not {grid}")
    rows, columns = (1, strips) if strips else map(int, size.groups())
    machine = None if crosscut is None else _millimetres(crosscut), pattern, skew
    shredding = Shredding(
        rows, columns, tear or 0, stagger, noise, missing, duplex, damage, bend, turn, backdrop, *machine
    )
    check_folder(out)
    os.umask(0o077)  # the pieces are as private as the pages
    files = shred_pages(pages, out, shredding, seed)
    result(f"{out / 'input'}: {counted(len(files), 'file')}; the answer is in {out / 'truth.json'}")


def _millimetres(text: str) -> tuple[float, float]:
    size = re.fullmatch(r"(\d+(?:\.\d+)?)[xX](\d+(?:\.\d+)?)", text)
    if size is None:
        raise InputError(f"--crosscut takes a width and a length in mm, such as 4x38, not {text}")
    return float(size[1]), float(size[2])


def evaluate(
    case: options.CaseFile,
    truth: Annotated[list[Path], Option(metavar="FILE", help="A truth.json; repeat it for a mixed pile.")],
    operator: Annotated[
        bool, Option("--operator", help="Also let a simulated operator review a copy.")
    ] = False,
    limit: Annotated[
        int | None, Option(min=0, metavar="N", help="The most questions to put to them.")
    ] = None,
) -> None:
    """Measure a case against the truth, as JSON."""
    from engine.evaluate import measure, read_truth, simulate_operator

    with Case.open(case, read_only=True) as opened:
        answer = read_truth(truth, opened)
        report: dict[str, object] = {**measure(opened.layout, answer)}
        if answer.places:
            from engine.evaluate.ranking import rank_case

            precisions = rank_case(opened.recorder.working.evidence, opened.layout, answer.places)._asdict()
            report["average_precision"] = {stage: round(value, 4) for stage, value in precisions.items()}
        if operator:
            with Meter() as progress:
                review = simulate_operator(opened, answer, limit=limit, progress=progress)
            report["operator"] = {
                "questions": len(review.answers),
                "questions_to_perfect": review.questions_until("errors", 0),
                "questions_to_all_inked": review.questions_until("inked", 1),
                "errors_by_question": review.errors,
                "answers": review.answers,
            }
    result_json(report)
