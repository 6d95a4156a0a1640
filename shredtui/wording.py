"""How the screens put figures and joins into words."""

from rich.cells import cell_len

from engine.case import Entry, Status
from engine.model import Side
from engine.text import counted, printable

ENOUGH = 0.5  # expected errors below which the reconstruction is more likely than not to have none
PLACES = {
    Side.RIGHT: "right of",
    Side.BELOW: "below",
    Side.LEFT: "left of",
    Side.ABOVE: "above",
    Side.TEAR: "against",
}


def percent(confidence: float) -> str:
    """Never 100% or 0%: the engine's figure is a guess, however good."""
    rounded = round(100 * confidence)
    return ">99%" if rounded > 99 else "<1%" if rounded < 1 else f"{rounded}%"


def errors_left(status: Status) -> str:
    errors = status.expected_errors
    figure = "under 0.1" if errors < 0.1 else f"about {errors:.1f}" if errors < 10 else f"about {errors:.0f}"
    return f"{figure} errors left"


def advice(status: Status, *, brief: bool) -> str:
    """What to do next, once more questions are unlikely to change anything."""
    if status.disputes:
        return f"{counted(status.disputes, 'answer')} disputed: see the history (h)."
    if status.expected_errors >= ENOUGH:
        return ""
    if brief:
        return "Probably no wrong joins."
    loose = f" see {status.unplaced} unplaced (l)," if status.unplaced else ""
    return f"Probably no wrong joins: read the page (p),{loose} export (e)."


def verdict(answer: Entry) -> str:
    return f"{'rejected' if answer.action == 'reject' else 'accepted'} by {answer.operator}"


def shortened(name: str, width: int) -> str:
    """At most `width` cells. The end is kept, since that is where the names of a pile differ."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    name = name[-width:]
    while name and cell_len(name) > width - 2:
        name = name[1:]
    return ".." + name
