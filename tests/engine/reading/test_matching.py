import numpy as np
import pytest

from engine.reading.exact import exact_matches
from engine.reading.matching import errors_forgiven, matches, may_match, tokens_of


def found(typed, read):
    letters, tokens = "".join(tokens_of(typed)), tokens_of(read)
    return [
        (" ".join(tokens[match.start : match.stop]), match.errors)
        for match in matches(letters, tokens, errors_forgiven(letters))
    ]


@pytest.mark.parametrize(
    ("typed", "read", "expected"),
    [
        (
            "account",
            "The ACCOUNT, an acc0unt, an acoomnt, an amount",
            [("account", 0), ("acc0unt", 1), ("acoomnt", 2), ("amount", 2)],
        ),
        ("suspected", "is the sus- pected item", [("sus pected", 0)]),
        ("of the", "most ofthe day", [("ofthe", 0)]),
        ("4417-1234", "No. 4417 1284.", [("4417 1284", 1)]),
        ("Müller strasse", "MULLERSTRAßE 7", [("mullerstrasse", 0)]),
        ("count", "accounting", [("accounting", 0)]),
        ("cat", "a cut, a cat, education", [("cat", 0)]),
        ("bank", "tank, bonk, bunt", [("tank", 1), ("bonk", 1)]),
        ("碎片", "把碎片拼好", [("碎 片", 0)]),
        ("Lodz", "z Łodzi do ŁÓDŹ", [("lodzi", 0), ("lodz", 0)]),
        ("Tromso Isik", "Tromsø Iş\u0131k", [("tromso isik", 0)]),
        ("2019", "عام ٢٠١٩", [("2019", 0)]),
    ],
)
def test_what_counts_as_a_match(typed, read, expected):
    assert found(typed, read) == expected


@pytest.mark.parametrize(
    ("typed", "same", "others"),
    [
        (
            "4417-1234",
            ["No. 4417-1234.", "4417 1234", "Acct:4417/1234"],
            ["4417-1284", "4417-12345", "441-71234"],
        ),
        ("4417-1234", ["(4417-1234)", "账号4417-1234"], ["4417-1234-9", "7-4417-1234", "A4417-1234"]),
        ("12.50", ["£12.50,"], ["1250", "112.50", "12.500", "3,12.50"]),
        ("Smith", ["SMITH,", "Smith's"], ["Smithson", "Goldsmith", "Smyth"]),
        ("suspected", ["sus- pected"], ["sus pected"]),
        ("the rapist", ["The rapist"], ["therapist"]),
        ("Müller", ["MÜLLER", "Mu\u0308ller"], ["Muller", "Möller"]),
        ("काम", ["मेरा काम।"], ["कम", "कौम", "कामी"]),
        ("कम", ["कम है"], ["काम", "कमी", "किकम"]),
        ("ป่า", ["ใน ป่า"], ["ปา", "ป้า"]),
        ("かき", ["あかきい", "か き"], ["かぎ", "がき"]),
    ],
)
def test_an_exact_search_finds_nothing_but_the_words_typed(typed, same, others):
    assert [text for text in (*same, *others) if exact_matches(typed, text.split())] == same


def test_the_quick_test_passes_every_paragraph_that_matches():
    rng = np.random.default_rng(0)

    def word(longest):
        return "".join(rng.choice(list("abcé碎1"), rng.integers(1, longest)))

    paragraphs = [tokens_of(" ".join(word(9) for _ in range(3))) for _ in range(150)]
    hits = 0
    for letters in ("".join(tokens_of(word(10))) for _ in range(60)):
        errors = errors_forgiven(letters)
        offered = {row for row, tokens in enumerate(paragraphs, 1) if may_match(letters, tokens, errors)}
        matching = {row for row, tokens in enumerate(paragraphs, 1) if matches(letters, tokens, errors)}
        assert matching <= offered
        hits += len(matching)
    assert hits > 200
