"""Comparing what was typed with text that may have been misread.

Both become tokens: runs of letters and digits, without case or accents. Spaces and punctuation do not count,
since recognition and hyphens split and merge words.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: each letter is a token
TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
ONE_ERROR_FROM, TWO_ERRORS_FROM = 4, 7  # letters; in shorter words, that many errors make another word
SHORTEST_PART = 4  # letters that are looked for inside longer words too


class Match(NamedTuple):
    errors: int
    partial: bool
    """Whether it starts or ends inside a token."""
    start: int
    stop: int
    """The tokens matched are `tokens[start:stop]`."""


def tokens_of(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return TOKEN.findall(text.casefold())


def errors_forgiven(letters: str) -> int:
    return (len(letters) >= ONE_ERROR_FROM) + (len(letters) >= TWO_ERRORS_FROM)


def letter_pairs(letters: str) -> str:
    """What is indexed: the pair of letters that starts at each letter."""
    return " ".join(letters[at : at + 2] for at in range(len(letters)))


def index_query(letters: str, errors: int) -> str:
    """An FTS5 query that misses no match: cut in `errors + 1` parts, one part must have been read rightly.

    `letters` holds only letters and digits, so nothing in it is query syntax.
    """
    cuts = [len(letters) * part // (errors + 1) for part in range(errors + 2)]
    parts = (letters[start:stop] for start, stop in pairwise(cuts))
    return " OR ".join(f'"{letter_pairs(part)[:-2]}"' if len(part) > 1 else f'"{part}"*' for part in parts)


def matches(letters: str, tokens: Sequence[str], errors: int) -> list[Match]:
    """The best runs of tokens that spell `letters`, with no token in two of them, in order."""
    text, starts = "".join(tokens), [0, *accumulate(map(len, tokens))]
    found = []
    for start, first in enumerate(starts[:-1]):
        for stop in range(start + 1, len(starts)):
            length = starts[stop] - first
            if length > len(letters) + errors:
                break
            if length >= len(letters) - errors:
                distance = Levenshtein.distance(letters, text[first : starts[stop]], score_cutoff=errors)
                if distance <= errors:
                    found.append(Match(distance, False, start, stop))
    if len(letters) >= SHORTEST_PART:
        for inside in re.finditer(re.escape(letters), text):
            start, stop = bisect_right(starts, inside.start()) - 1, bisect_left(starts, inside.end())
            if stop - start == 1 or starts[start] == inside.start():
                found.append(Match(0, True, start, stop))
    best: list[Match] = []
    taken: set[int] = set()
    for match in sorted(found, key=lambda match: (match.errors, match.partial, match.stop - match.start)):
        if taken.isdisjoint(span := range(match.start, match.stop)):
            best.append(match)
            taken.update(span)
    return sorted(best, key=lambda match: match.start)
