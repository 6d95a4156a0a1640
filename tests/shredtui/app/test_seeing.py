import pytest
from rich.cells import cell_len
from textual.geometry import Region

from shredtui.names import ShortNames, shortened
from shredtui.preferences import recall_glyphs
from shredtui.terminal.capabilities import Terminal
from shredtui.wording import percent

HOSTILE = [
    "[red]x",
    "box[/a]",
    "\x1b[2Jesc",
    "碎片碎片" * 9,
    "a\nb",
    "\u202egnp",
    "$x {y}",
    "e\u0301",
    "[/]\\",
    "z" * 300,
]


def sent(operator):
    """What the terminal would be sent for the whole screen."""
    return "".join(
        strip.render(operator.app.console) for strip in operator.app.screen._compositor.render_strips()
    )


async def test_hostile_names_and_notes_stay_text(sitting, lay):
    async with sitting(lay(HOSTILE), "[b]me") as operator:
        assert "Does [/]\\ go right of box[/a]?" in operator.heading
        await operator.press("n")
        await operator.type("[/b] [@click=app.quit]x[/]")
        operator.case.note("\x1b]0;title\x07\r\nsecond line")
        operator.case.note("a note that names the others", 5)
        seen = ""
        for key in ("x", "p", "l", "right", "h", "/"):
            await operator.press(key)
            seen += operator.screen
            assert all(line.isprintable() and cell_len(line) <= 80 for line in operator.lines)
        for text in ("[/b] [@cl", "\\x1b[2Jesc", "\\x1b]0;title\\x07", "[b]me", "\\u202egnp"):
            assert text in seen


async def test_a_terminal_without_utf8_gets_only_ascii(sitting, lay):
    async with sitting(lay(HOSTILE), unicode=False) as operator:
        for key in ("g", "enter", "p", "l", "O", "/"):
            await operator.press(key)
            assert sent(operator).isascii()


@pytest.mark.parametrize(
    ("colours", "absent"), [("256", ["38;2;"]), ("16", ["38;", "48;"]), ("none", ["38;", "48;", "[1;36"])]
)
async def test_no_colour_is_sent_that_the_terminal_lacks(sitting, lay, colours, absent):
    async with sitting(lay(), colours=colours) as operator:
        assert "▀" in operator.screen or "▄" in operator.screen
        review = sent(operator)
        await operator.press("p")
        assert not [code for code in absent if code in review + sent(operator)]


async def test_each_way_of_looking_changes_the_picture_and_glyphs_are_remembered(sitting, lay):
    async with sitting(lay()) as operator:
        pictures = []
        for key in "0+-imsHgg":
            await operator.press(key)
            pictures.append(tuple(map(tuple, operator.app.screen.picture.render_lines(Region(0, 0, 58, 20)))))
        assert pictures[0] == pictures[2] and len(set(pictures)) == len(pictures) - 1
    assert recall_glyphs() == "braille"


async def test_every_screen_survives_any_size(sitting, lay):
    async with sitting(lay()) as operator:
        for key in ("a", "enter", "p", "C", "O", "l", "h", "?"):
            await operator.press(key)
            before = operator.screen
            for size in ((170, 60), (25, 6), (3, 2), (80, 24)):
                await operator.pilot.resize_terminal(*size)
                await operator.rest()
            assert operator.lines[:2] == before.split("\n")[:2]
        assert len(operator.log) == 1


@pytest.mark.parametrize(
    ("environment", "colours"),
    [
        ({"TERM": "xterm-256color"}, "256"),
        ({"TERM": "linux"}, "16"),
        ({"TERM": "xterm", "COLORTERM": "truecolor"}, "true"),
        ({"TERM": "xterm-256color", "NO_COLOR": "1"}, "none"),
    ],
)
def test_colours_follow_the_environment_unless_overridden(monkeypatch, environment, colours):
    for name in ("TERM", "COLORTERM", "NO_COLOR"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert Terminal.detect().colours == colours
    assert Terminal.detect(colours="16").colours == "16"


def test_a_guess_is_never_shown_as_certain():
    assert [percent(c) for c in (1.0, 0.996, 0.99, 0.5, 0.004, 0.0)] == [
        ">99%",
        ">99%",
        "99%",
        "50%",
        "<1%",
        "<1%",
    ]


def test_a_long_name_keeps_its_end():
    assert shortened("sheet-12-107", 8) == "..12-107"
    assert shortened("碎片碎片碎片", 7) == "..碎片"


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["scanner-sheet-1-07", "scanner-sheet-2-07"], "..eet-1-07"),
        (["page-05-sheet-1-07", "page-07-sheet-1-07", "page-07-sheet-2-08"], "..05-1-07"),
        (["north2030exhibit01", "south2030exhibit01"], "nort..it01"),
        (["exhibitnorthsheet01", "exhibitsouthsheet01", "03"], "#1"),
    ],
)
def test_names_are_never_shortened_alike(names, first):
    short = ShortNames(names)
    assert short.of(0, 10) == first
    for width in range(3, 20):
        shown = {short.of(fragment, width) for fragment in range(len(names))}
        assert len(shown) == len(names) and max(map(len, shown)) <= width
