import pytest
from textual.events import Key, Paste

from shredtui.terminal.driver import CellMeasured, GraphicsOffered, InputReader, Receipt


def read(*parts, gap=0.5):
    """The messages for text that arrives in parts, with a silence after each."""
    reader = InputReader()
    return [
        message
        for n, part in enumerate(parts)
        for text, now in ((part, n * gap), ("", (n + 0.9) * gap))
        for message in reader.feed(text, now)
    ]


def keys(*parts, **how):
    return [message.key for message in read(*parts, **how) if isinstance(message, Key)]


@pytest.mark.parametrize(
    ("sequence", "key"),
    [
        ("\x1b[A", "up"),
        ("\x1bOB", "down"),
        ("\x1b[1;2D", "shift+left"),
        ("\x1b[6~", "pagedown"),
    ],
)
def test_a_key_split_anywhere_is_still_that_key(sequence, key):
    for cut in range(2, len(sequence)):
        assert keys(sequence[:cut], sequence[cut:]) == [key]
    assert keys(*sequence, gap=0.05) == [key]


def test_the_tail_of_a_late_sequence_is_never_read_as_letters():
    assert keys("\x1b", "[106u") == ["escape"]
    assert keys("\x1b", "[B") == ["escape", "down"]
    assert keys("\x1b", "[12;40R") == ["escape"]
    assert keys("\x1b[?99;1x", "a") == ["a"]


def test_escape_is_itself_before_any_other_key():
    assert keys("\x1b", "a") == ["escape", "a"]
    assert keys("\x1b\x1b[A") == ["escape", "up"]
    assert keys("\x1b[", "a", gap=10) == ["a"]


def test_a_key_with_alt_or_a_function_key_of_the_console_gives_no_letter():
    assert keys("\x1bx") == keys("\x1b", "x", gap=0.05) == keys("\x1b\r") == ["escape"]
    assert keys("\x1bxj") == ["escape", "j"]
    assert "E" not in keys("\x1b[[E") + keys("\x1b[[", "E")


def test_a_paste_is_text_however_it_is_split():
    (paste,) = read("\x1b[20", "0~ax\r", "u\x1b[201", "~")
    assert isinstance(paste, Paste) and paste.text == "ax\ru"


def test_replies_are_not_keys():
    replies = read("\x1b[1;2R\x1b[0n\x1b[6;18;9t\x1b[?62;4;22c\x1b_Gi=1;", "OK\x1b\\\x1b[?4;6c")
    assert list(map(type, replies)) == [Receipt, Receipt, CellMeasured, GraphicsOffered, GraphicsOffered]
    assert (replies[2].pixels, replies[3].protocol, replies[4].protocol) == ((9, 18), "sixel", "kitty")
