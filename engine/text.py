"""Text for people: users' own made safe to show, and figures put into words."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.errors import InputError

PAGE_RANGE = re.compile(r"\s*([0-9]{1,6})\s*(?:-\s*([0-9]{1,6})\s*)?")
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# The letters of Thai, Lao, kana and Han, which are written without spaces, as ranges of a regular expression.
UNSPACED = "\u0e01-\u0e4f\u0e81-\u0ecf\u3041-\u30ff\u3400-\u9fff"


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out, so that it is one safe line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def readable(text: str) -> str:
    """As `printable`, for text read from paper. Marks of direction go, and joiners of letters stay."""
    parts = re.split("([\u200c\u200d])", DIRECTION_MARKS.sub("", text))
    return "".join(part if place % 2 else printable(part) for place, part in enumerate(parts))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    """Minutes and seconds, as `1:30`."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def listed_pages(numbers: Sequence[int]) -> str:
    """Such as `pages 1, 4-6`, in the order given."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {listed}" if numbers else "no pages"


def numbers_in(listed: str) -> list[int]:
    """The pages of a list such as `1,4-6`, in the order given."""
    numbers: list[int] = []
    for part in listed.split(",") if listed.strip() else ():
        if not (match := PAGE_RANGE.fullmatch(part)) or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"'{part}' is not a page or a range; write them like 1,4-6")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return numbers


def chance(confidence: float) -> str:
    """To three places, but never 1.000: only a person makes a join certain."""
    return f"{min(confidence, 0.999):.3f}"


def set_aside_by(operators: Iterable[str]) -> str:
    """Such as `7 set aside by the program, 1 by ana`, given who set each piece aside. The program is ''."""
    counts = sorted(Counter(operators).items())
    return ", ".join(f"{n:,} by {who or 'the program'}" for who, n in counts).replace(
        " by", " set aside by", 1
    )


def percent(confidence: float, *, under: str = "under ", over: str = "over ") -> str:
    """Never 100% or 0%, and never rounded up."""
    whole = math.floor(100 * confidence + 1e-4)
    return f"{under}1%" if whole < 1 else f"{over}99%" if confidence > 0.99 + 1e-6 else f"{whole}%"
