"""Reviewing without the app: next, candidates, decide, undo, redo, revert, note and details."""

import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

from engine.case import DETAILS
from engine.errors import InputError
from engine.model import Side
from engine.model.join import SUREST
from engine.text import chance
from shredtui.cli import options
from shredtui.cli.console import Meter, ask, logged, open_case, result, result_json, say


def next_(
    case: options.CaseFile,
    json: options.Json = False,
    count: Annotated[int, Option(min=0, max=10**9, metavar="N", help="How many to list.")] = 10,
    operator: options.Operator = None,
) -> None:
    """List the head of the review queue."""
    with open_case(case, operator) as opened:
        joins = [
            opened.words(question.join)._asdict()
            | {"confidence": _rounded(question.confidence), "status": "proposed", "in_layout": question.made}
            for question in opened.questions(count)
        ]
    _list(joins, json=json)


def candidates(
    case: options.CaseFile,
    fragment: Annotated[str, Argument(metavar="FRAGMENT", help="A fragment's name.")],
    side: Annotated[options.Sides, Option(help="Its edge, on the upright page.")],
    json: options.Json = False,
    count: Annotated[int, Option(min=0, max=10**9, metavar="N", help="How many to list.")] = 12,
) -> None:
    """List what could lie against an edge, judged by the whole cluster round it."""
    with open_case(case) as opened:
        index = opened.index(fragment)
        with Meter() as progress:
            opened.desk.prepare(progress)
        offers = opened.gallery(index, Side[side.upper()].turned(-opened.layout.pose(index).turn), count)
        joins = []
        for offer in offers:
            answer = opened.audit.answer(offer.join)
            joins.append(
                {"a": fragment, "b": opened.names[offer.join.b], "side": side}
                | {"confidence": _rounded(offer.confidence), "status": "accepted" if answer else "proposed"}
                | {"in_layout": offer.made, "pieces": len(offer.members), "lifts": offer.lifts}
            )
    _list(joins, json=json)


def _rounded(confidence: float) -> float:
    return round(min(confidence, SUREST), 6)


def _list(joins: list[dict[str, Any]], *, json: bool) -> None:
    if json:
        result_json(joins)
        return
    for join in joins:
        where = "" if join["in_layout"] else "  (not in the layout)"
        result(f"{join['a']} {join['b']} {join['side']}  confidence {chance(join['confidence'])}{where}")


def decide(
    case: options.CaseFile,
    answer: Annotated[Literal["accept", "reject"], Argument(metavar="accept|reject")],
    a: Annotated[str, Argument(metavar="A", help="A fragment's name.")],
    b: Annotated[str, Argument(metavar="B", help="Another's.")],
    side: Annotated[options.Sides, Option(help="Where B lies from A on the upright page.")],
    operator: options.Operator = None,
) -> None:
    """Accept or reject a join."""
    with open_case(case, operator) as opened:
        with Meter() as progress:
            opened.desk.prepare(progress)
        logged(opened.decide(answer, a, b, side))


def undo(case: options.CaseFile, operator: options.Operator = None) -> None:
    """Take back your last decision."""
    with open_case(case, operator) as opened:
        logged(opened.undo())


def redo(case: options.CaseFile, operator: options.Operator = None) -> None:
    """Make again the decision that you last undid."""
    with open_case(case, operator) as opened:
        logged(opened.redo())


def revert(
    case: options.CaseFile,
    number: Annotated[int, Argument(metavar="N", help="The entry's number in the log.")],
    reason: Annotated[str | None, Option(metavar="TEXT", help="Why, for the log and the report.")] = None,
    operator: options.Operator = None,
) -> None:
    """Reverse any earlier decision, whoever made it."""
    with open_case(case, operator) as opened:
        if reason is None and (overruled := opened.audit.overrules(number)):
            if not sys.stdin.isatty():
                say(f"going against {overruled.operator} with no reason given; --reason logs one")
            elif not (reason := ask(f"Why go against {overruled.citation}?")):
                raise InputError("no reason was given, so nothing was reverted")
        logged(opened.revert(number, reason or ""))


def note(
    case: options.CaseFile,
    text: Annotated[str, Argument(metavar="TEXT")],
    fragment: Annotated[
        str | None, Option(metavar="NAME", help="What it is about; by default, the case.")
    ] = None,
    operator: options.Operator = None,
) -> None:
    """Add a note to the log."""
    with open_case(case, operator) as opened:
        logged(opened.note(text, None if fragment is None else opened.index(fragment)))


def details(
    case: options.CaseFile,
    case_number: Annotated[str | None, Option(metavar="TEXT")] = None,
    exhibit: Annotated[str | None, Option(metavar="TEXT", help="The exhibit's number.")] = None,
    examiner: Annotated[str | None, Option(metavar="TEXT")] = None,
    organisation: Annotated[str | None, Option(metavar="TEXT")] = None,
    custody: Annotated[str | None, Option(metavar="TEXT", help="A custody note for a set of scans.")] = None,
    scans: Annotated[
        int | None, Option(metavar="N", help="Which set: 0 came with solve. By default, the latest.")
    ] = None,
    json: options.Json = False,
    operator: options.Operator = None,
) -> None:
    """Show the case's details, or log new ones for the report."""
    texts = zip(DETAILS, (case_number, exhibit, examiner, organisation), strict=True)
    given = {name: text for name, text in texts if text is not None}
    with open_case(case, operator) as opened:
        if given or custody is not None or scans is not None:
            opened.set_details(custody=custody, scans_of=scans, **given)
        if json:
            result_json(opened.details | {"custody": opened.custody})
            return
        for name, text in opened.details.items():
            result(f"{name.replace('_', ' '):16}{text}")
        for number, notes in sorted(opened.custody.items()):
            for text in notes:
                result(f"{f'custody, set {number}':16}{text}")
