"""Finding just the words that were typed, as an extract must: a page that is chosen wrongly is disclosed.

Only case, the width of letters, the punctuation between words and a hyphen at a line's end may differ.
Accents and vowel marks count, and neither a word nor a number is found inside a longer one.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from engine.text import UNSPACED

SPACED_LETTER = rf"[^\W_{UNSPACED}]"  # or digit
LINE_END = "(?:- )?"


def exact_matches(typed: str, words: Sequence[str]) -> list[range]:
    """The runs of `words` in which the typed text occurs."""
    if not (pattern := _pattern(typed)):
        return []
    words = list(map(_normal, words))
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    return [
        range(bisect_right(starts, found.start()) - 1, bisect_right(starts, found.end() - 1))
        for found in pattern.finditer(" ".join(words))
    ]


def _normal(text: str) -> str:
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())


@cache
def _marks() -> str:
    """Accents and vowel signs, which Python's `\\w` leaves out."""
    return "".join(c for c in map(chr, range(0x20000)) if unicodedata.category(c)[0] == "M")


@cache
def _pattern(typed: str) -> re.Pattern[str] | None:
    mark = f"[{_marks()}]"
    inside = f"(?:{SPACED_LETTER}|{mark})"
    tokens = re.findall(rf"[{UNSPACED}]{mark}*|{inside}+", _normal(typed))
    if not tokens:
        return None
    spaced = [not re.match(f"[{UNSPACED}]", token) for token in tokens]
    between = rf"(?:(?!{mark})[\W_])"
    gaps = [between + ("+" if all(pair) else "*") for pair in pairwise(spaced)]
    spelled = [(LINE_END if token.isalpha() else "").join(map(re.escape, token)) for token in tokens]
    body = "".join(token + gap for token, gap in zip(spelled, [*gaps, ""], strict=True))
    before = f"(?<!{SPACED_LETTER})(?<!{SPACED_LETTER}{mark})" if spaced[0] else ""
    after = f"(?!{inside if spaced[-1] else mark})"
    # A number goes on across a hyphen, a point or a slash.
    before += r"(?<!\d[^\w\s])" if tokens[0][0].isdigit() else ""
    after += r"(?![^\w\s]\d)" if tokens[-1][-1].isdigit() else ""
    return re.compile(before + body + after)
