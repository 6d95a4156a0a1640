"""Every key, by screen. The key line, the help and the command palette are all made from these tables.

A slow link can split an arrow key into Escape, `[` or `O`, and a capital from A to D, and a function
key into P to S. So none of those decides anything.
"""

from textual.binding import Binding, BindingType

Keymap = dict[str, list[Binding]]
"""Groups of keys under their headings in the help."""


def key(keys: str, action: str, meaning: str = "", *, brief: str = "", shown: str | None = None) -> Binding:
    """`meaning` is for the help and `brief` for the key line; `shown` stands in for the first key's name.

    Priority makes the app act on each key before it looks at the next, so none reaches a stale screen.
    """
    return Binding(keys, action, brief, show=bool(brief), key_display=shown, priority=True, tooltip=meaning)


def label(binding: Binding) -> str:
    return binding.key_display or binding.key.split(",")[0]


def bindings(keymap: Keymap) -> list[BindingType]:
    return [binding for group in keymap.values() for binding in group]


def _arrows(action: str, meaning: str, brief: str) -> list[Binding]:
    return [
        key("down,j", f"{action}(0, 1)", meaning, brief=brief, shown="arrows"),
        key("up,k", f"{action}(0, -1)"),
        key("left", f"{action}(-1, 0)"),
        key("right", f"{action}(1, 0)"),
    ]


ANSWER = [
    key("a", "accept", "Accept this join", brief="accept"),
    key("x", "reject", "Reject this join", brief="reject"),
]
UNDO = key("u", "undo", "Undo your last decision", brief="undo")
BACK = key("escape", "back", "Go back", brief="back", shown="Esc")
CANDIDATES = [
    key("1", "select(0)", "Show that candidate", brief="pick", shown="1-9"),
    *(key(str(number), f"select({number - 1})") for number in range(2, 10)),
    key("right,tab", "step(1)", "Next candidate (Left: previous)", shown="Right"),
    key("left,shift+tab", "step(-1)"),
    key("f", "flip", "Candidates for the other piece"),
    key("o", "other_face", "Other face of two-sided paper"),
]
ALONG = [
    key("greater_than_sign,full_stop,pagedown", "slide(1)", "Along the seam (or , and .)", shown="< >"),
    key("less_than_sign,comma,pageup", "slide(-1)"),
]
LIST = [
    key("j,down", "move(1)", "Down the list (k: up)"),
    key("k,up", "move(-1)"),
    key("pagedown", "leap(1)", "Down a screenful (PgUp: up)", shown="PgDn"),
    key("pageup", "leap(-1)"),
]
SEEING = [
    key("plus,equals_sign", "zoom(1)", "Zoom in", brief="zoom", shown="+"),
    key("minus", "zoom(-1)", "Zoom out", shown="-"),
    key("H,shift+left", "pan(-1, 0)", "Pan (or Shift and arrows)", shown="HJKL"),
    key("J,shift+down", "pan(0, 1)"),
    key("K,shift+up", "pan(0, -1)"),
    key("L,shift+right", "pan(1, 0)"),
    key("0", "reset_view", "Reset zoom and pan"),
    key("c", "contrast", "Contrast: normal, strong, off"),
    key("i", "toggle_look('invert')", "Invert"),
    key("g", "glyphs", "Glyphs: blocks, braille, ASCII"),
    key("m", "toggle_look('marks')", "Seam marks on or off"),
    key("s", "toggle_look('surroundings')", "Surrounding pieces on or off"),
]
PIECES = [
    key("w", "join_by_hand", "Join with any piece, by hand"),
    key("t", "adjust", "Turn or nudge a piece"),
    key("b", "border", "Mark an edge as page border"),
    key("d", "debris", "Set a piece aside as debris"),
    key("n", "note", "Attach a note"),
]
HELP_AND_QUIT = [
    key("question_mark,f1", "help", "Help", brief="help", shown="?"),
    key("q,ctrl+c", "app.quit", "Quit (all is saved already)", brief="quit"),
]
ANYWHERE = [
    key("r", "redo", "Redo"),
    key("p", "page", "Page view", brief="page"),
    key("l", "loose", "List the unplaced pieces"),
    key("slash", "find", "Find a piece by name", shown="/"),
    key("h", "history", "History of decisions", brief="history"),
    key("e", "export", "Export", brief="export"),
    key("E", "export_elsewhere", "Export to another folder"),
    key("colon,ctrl+p", "palette", "Command palette (or Ctrl+P)", shown=":"),
    *HELP_AND_QUIT,
]


def _screen(own: list[Binding]) -> Keymap:
    return {"This screen": own, "Anywhere": ANYWHERE, "Pieces": PIECES, "Seeing": SEEING}


REVIEW = _screen(
    [
        *ANSWER,
        key("space", "skip", "Skip for now", brief="skip", shown="Space"),
        UNDO,
        key("j,down", "move(1)", "Next question (k: previous)"),
        key("k,up", "move(-1)"),
        *CANDIDATES,
        *ALONG,
    ]
)
JOIN = _screen(
    [
        *ANSWER,
        BACK,
        UNDO,
        *CANDIDATES,
        key("j,down", "step(1)"),
        key("k,up", "step(-1)"),
        key("space", "back"),
        *ALONG,
    ]
)
PAGE = _screen(
    [
        *_arrows("move", "Move the cursor", "cursor"),
        key("z", "read", "Reading size, or whole page", brief="read"),
        key("enter", "inspect", "Review the seam at the cursor", brief="review", shown="Enter"),
        key("tab", "next_doubt", "Next doubtful seam", brief="doubt", shown="Tab"),
        key("greater_than_sign,full_stop,pagedown", "leaf(1)", "Another page (or , and .)", shown="< >"),
        key("less_than_sign,comma,pageup", "leaf(-1)"),
        BACK,
        *ANSWER,
        key("W", "accept_page", "Accept the whole page"),
        key("T", "turn_page", "Turn the page round"),
        UNDO,
    ]
)
LOOSE = _screen(
    [
        *LIST,
        key("enter", "inspect", "Review where it might go", brief="candidates", shown="Enter"),
        BACK,
        UNDO,
    ]
)
HISTORY = _screen(
    [
        *LIST,
        key("v", "revert", "Revert or restore this entry", brief="revert"),
        key("enter", "inspect", "Review its join", brief="review", shown="Enter"),
        BACK,
        UNDO,
    ]
)
ADJUST = {
    "This screen": [
        *_arrows("nudge", "Nudge by one pixel", "nudge"),
        key("right_parenthesis", "turn(0.5)", "Turn half a degree either way", brief="turn", shown="( )"),
        key("left_parenthesis", "turn(-0.5)"),
        key("t", "turn(180)", "Turn upside down", brief="upside down"),
        key("enter", "keep", "Keep it there", brief="keep", shown="Enter"),
        BACK,
    ],
    "Seeing": SEEING,
    "Anywhere": HELP_AND_QUIT,
}
