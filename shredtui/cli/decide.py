"""Reviewing without the app: next, decide, undo, redo, revert and note."""

from typing import Annotated, Literal

from typer import Argument, Option

from engine.case import Case, Entry
from shredtui.cli import options
from shredtui.cli.console import result, result_json


def next_(
    case: options.CaseFile,
    json: options.Json = False,
    count: Annotated[int, Option(min=0, max=10**9, metavar="N", help="How many to list.")] = 10,
    operator: options.Operator = None,
) -> None:
    """List the head of the review queue."""
    with Case.open(case, operator=operator) as opened:
        joins = [
            opened.words(question.join)._asdict()
            | {"confidence": round(question.confidence, 6), "status": "proposed", "in_layout": question.made}
            for question in opened.questions(count)
        ]
    if json:
        result_json(joins)
        return
    for join in joins:
        where = "" if join["in_layout"] else "  (not in the layout)"
        result(f"{join['a']} {join['b']} {join['side']}  confidence {join['confidence']:.3f}{where}")


def decide(
    case: options.CaseFile,
    answer: Annotated[Literal["accept", "reject"], Argument(metavar="accept|reject")],
    a: Annotated[str, Argument(metavar="A", help="A fragment's name.")],
    b: Annotated[str, Argument(metavar="B", help="Another's.")],
    side: Annotated[
        Literal["right", "below", "tear"], Option(help="Where B lies from A on the upright page.")
    ],
    operator: options.Operator = None,
) -> None:
    """Accept or reject a join."""
    with Case.open(case, operator=operator) as opened:
        _confirm(opened.decide(answer, a, b, side))


def undo(case: options.CaseFile, operator: options.Operator = None) -> None:
    """Take back your last decision."""
    with Case.open(case, operator=operator) as opened:
        _confirm(opened.undo())


def redo(case: options.CaseFile, operator: options.Operator = None) -> None:
    """Make again the decision that you last undid."""
    with Case.open(case, operator=operator) as opened:
        _confirm(opened.redo())


def revert(
    case: options.CaseFile,
    number: Annotated[int, Argument(metavar="N", help="The entry's number in the log.")],
    operator: options.Operator = None,
) -> None:
    """Reverse any earlier decision, whoever made it."""
    with Case.open(case, operator=operator) as opened:
        _confirm(opened.revert(number))


def note(
    case: options.CaseFile,
    text: Annotated[str, Argument(metavar="TEXT")],
    fragment: Annotated[
        str | None, Option(metavar="NAME", help="What it is about; by default, the case.")
    ] = None,
    operator: options.Operator = None,
) -> None:
    """Add a note to the log."""
    with Case.open(case, operator=operator) as opened:
        _confirm(opened.note(text, None if fragment is None else opened.index(fragment)))


def _confirm(entry: Entry) -> None:
    result(f"{entry.number}: {entry.summary}")
