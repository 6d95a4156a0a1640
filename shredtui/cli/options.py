"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from engine.kinds import KINDS


def _known(kind: str) -> str:
    if kind != "auto" and kind not in KINDS:
        raise BadParameter(f"'{kind}' is not one of {', '.join(['auto', *KINDS])}")
    return kind


CaseFile = Annotated[Path, Argument(metavar="CASE", help="The case file.", readable=False)]
Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Scans, or folders of them.", readable=False)
]
Kind = Annotated[str, Option(metavar="|".join(["auto", *KINDS]), callback=_known, help="The kind of paper.")]
Method = Annotated[Literal["best", "paper"], Option(help="Ours, or the published baseline.")]
Duplex = Annotated[bool, Option("--duplex", help="Two-sided paper: NNNa and NNNb are one piece's faces.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]
Force = Annotated[bool, Option("--force", help="Replace an existing case, and every decision in it.")]
Shared = Annotated[bool, Option("--shared", help="Let the file's group read and write it.")]
SkipUnreadable = Annotated[bool, Option("--skip-unreadable", help="Leave out damaged images, and list them.")]
Operator = Annotated[
    str | None,
    Option(metavar="NAME", envvar="SHREDTUI_OPERATOR", help="The name to log; by default, the login."),
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS", help="Do the work on a Dask cluster: tls://HOST:PORT, or tcp://127.0.0.1:PORT."
    ),
]
Json = Annotated[bool, Option("--json", help="Write JSON.")]
Sides = Literal["right", "below", "left", "above", "tear", "gap"]
