"""Every key, by screen. The key line, the help and the command palette are all made from these tables.

A very slow link could split an arrow key into Escape, `[` or `O`, and a capital from A to D, and a function
key into P to S. So none of those decides anything by itself.
"""

from textual.binding import Binding, BindingType

Keymap = dict[str, list[Binding]]
"""Groups of keys under their headings in the help."""


def key(keys: str, action: str, meaning: str = "", *, brief: str = "", shown: str | None = None) -> Binding:
    """`meaning` is for the help and `brief` for the key line; `shown` stands in for the first key's name.

    Priority makes the app act on each key before it looks at the next, so none reaches a stale screen.
    """
    return Binding(keys, action, brief, show=bool(brief), key_display=shown, priority=True, tooltip=meaning)


def command(keys: str, call: str, meaning: str = "", *, brief: str = "", shown: str | None = None) -> Binding:
    """A key of a case's screens, after which the screen is brought up to date.

    `call` names one of the screen's actions, as `move(1)`, or a method of a part of it, as `view.slide(1)`.
    """
    name, _, arguments = call.removesuffix(")").partition("(")
    return key(keys, f"run({name!r}, [{arguments}])", meaning, brief=brief, shown=shown)


def label(binding: Binding) -> str:
    return binding.key_display or binding.key.split(",")[0]


def bindings(keymap: Keymap) -> list[BindingType]:
    return [binding for group in keymap.values() for binding in group]


def _arrows(action: str, meaning: str, brief: str = "") -> list[Binding]:
    return [
        command("down,j", f"{action}(0, 1)", meaning, brief=brief, shown="arrows"),
        command("up,k", f"{action}(0, -1)"),
        command("left", f"{action}(-1, 0)"),
        command("right", f"{action}(1, 0)"),
    ]


def _back_and_forth(action: str, meaning: str, brief: str = "") -> list[Binding]:
    return [
        command(
            "greater_than_sign,full_stop", f"{action}(1)", f"{meaning} (or , .)", brief=brief, shown="< >"
        ),
        command("less_than_sign,comma", f"{action}(-1)"),
    ]


def _screenfuls(action: str, meaning: str = "Next screenful", brief: str = "") -> list[Binding]:
    return [
        command("pagedown", f"{action}(1)", f"{meaning} (PgUp: back)", brief=brief, shown="PgDn"),
        command("pageup", f"{action}(-1)"),
    ]


ANSWER = [
    command("a", "accept", "Accept this join", brief="accept"),
    command("x", "reject", "Reject this join", brief="reject"),
]
UNDO = command("u", "decisions.undo", "Undo your last decision", brief="undo")
BACK = command("escape", "back", "Go back one screen", brief="back", shown="Esc")
READ = command("z", "view.toggle_reading", "Reading size, or the whole", brief="read")
CURSOR = _arrows("view.move", "Move the cursor")
LINE_ENDS = [
    command("end,dollar_sign", "view.to_line_end(1)", "To the line's end (Home: start)", shown="End"),
    command("home,circumflex_accent", "view.to_line_end(-1)"),
]
TILES = [
    *_arrows("move", "Choose a picture"),
    command("tab", "move(1, 0)"),
    command("shift+tab", "move(-1, 0)"),
]
DIGITS = [command(str(number), f"select({number - 1})") for number in range(2, 10)]
TURN_PICTURE = [
    command("T", "view.turn_by(180)", "Turn the picture upside down"),
    command("right_parenthesis", "view.turn_by(90)", "Turn the picture a quarter", shown="( )"),
    command("left_parenthesis", "view.turn_by(-90)"),
]
CANDIDATES = [
    command("enter", "gallery", "Gallery of pieces for this place", brief="gallery", shown="Enter"),
    command("1", "select(0)", "Show that candidate", brief="pick", shown="1-9"),
    *DIGITS,
    command("right,tab", "step(1)", "Next candidate (Left: back)", shown="Right"),
    command("left,shift+tab", "step(-1)"),
    command("f", "flip", "Candidates for the other piece"),
    command("o", "other_face", "Other face of two-sided paper"),
    *_back_and_forth("view.slide", "Along the seam"),
    command("pagedown", "view.slide(1)"),
    command("pageup", "view.slide(-1)"),
    *TURN_PICTURE,
]
LIST = [
    command("j,down", "rows.step(1)", "Down the list (k: up)"),
    command("k,up", "rows.step(-1)"),
    *_screenfuls("rows.leap"),
]
SEEING = [
    command("plus,equals_sign", "seeing.zoom(1)", "Zoom in", brief="zoom", shown="+"),
    command("minus", "seeing.zoom(-1)", "Zoom out", shown="-"),
    command("H,shift+left", "seeing.pan(-1, 0)", "Pan (or Shift and arrows)", shown="HJKL"),
    command("J,shift+down", "seeing.pan(0, 1)"),
    command("K,shift+up", "seeing.pan(0, -1)"),
    command("L,shift+right", "seeing.pan(1, 0)"),
    command("0", "seeing.reset", "Reset zoom and pan"),
    command("c", "seeing.contrast", "Contrast: normal, strong, off"),
    command("i", "seeing.toggle('invert')", "Invert"),
    command("g", "seeing.glyphs", "Glyphs, or true pixels"),
    command("m", "seeing.toggle('marks')", "Seam marks on or off"),
    command("s", "seeing.toggle('surroundings')", "Surrounding pieces on or off"),
]
PIECES = [
    command("w", "pieces.pick_up", "Pick up a piece or its cluster"),
    command("t", "pieces.adjust", "Turn or nudge a piece"),
    command("b", "pieces.mark_border", "Mark an edge as page border"),
    command("d", "pieces.set_aside", "Set a piece aside as debris"),
    command("n", "pieces.note", "Attach a note"),
    command("M", "pieces.move_to_batch", "Move a piece to another batch"),
]
HELP_AND_QUIT = [
    command("question_mark,f1", "help", "Help", brief="help", shown="?"),
    key("q,ctrl+c", "app.quit", "Quit (all is saved already)", brief="quit"),
]
ANYWHERE = [
    command("r", "decisions.redo", "Redo"),
    command("p", "going.page", "Page view", brief="page"),
    command("G", "going.grow", "Grow this cluster, edge by edge", brief="grow"),
    command("O", "going.overview", "Overview of all pages", brief="overview"),
    command("l", "going.loose", "The pieces on no page"),
    command("Q", "going.queue", "The queue of questions"),
    command("S", "going.sheets", "The scanned sheets"),
    command("Y", "reading.text", "The page as text"),
    command("I", "reading.transcribe", "Type the page's transcript"),
    command("F", "filing.file", "File the page in a document"),
    command("slash", "reading.search", "Search words, notes and names", shown="/"),
    command("h", "going.history", "History of decisions", brief="history"),
    command("N", "pieces.note_case", "Leave a note on the case"),
    command("R", "jobs.reassemble", "Reassemble what is not accepted"),
    command("e", "jobs.export", "Export", brief="export"),
    command("E", "jobs.export_elsewhere", "Export to another folder"),
    command("Z", "jobs.stop", "Stop long work"),
    command("U", "filing.details", "Set the case's details"),
    command("colon,ctrl+p", "palette", "Command palette (or Ctrl+P)", shown=":"),
    *HELP_AND_QUIT,
]


def _screen(*own: Binding, elsewhere: bool = True) -> Keymap:
    """A screen's own keys take the place of shared ones. A move in progress leads nowhere else."""
    shared = {"Anywhere": ANYWHERE, "Pieces": PIECES} if elsewhere else {"Anywhere": HELP_AND_QUIT}
    taken = {binding.key for binding in own}
    groups = {
        title: [b for b in group if b.key not in taken]
        for title, group in (shared | {"Seeing": SEEING}).items()
    }
    return {"This screen": list(own), **groups}


QUEUE = _screen(
    *ANSWER,
    command("space", "skip", "Skip for now", brief="skip", shown="Space"),
    UNDO,
    command("j,down", "move(1)", "Next question (k: previous)"),
    command("k,up", "move(-1)"),
    *CANDIDATES,
    command("escape", "back"),
)
JOIN = _screen(
    *ANSWER,
    BACK,
    UNDO,
    *CANDIDATES,
    command("j,down", "step(1)"),
    command("k,up", "step(-1)"),
    command("space", "back"),
)
PAGE = _screen(
    *CURSOR,
    *LINE_ENDS,
    command("enter", "inspect", "Fill this edge, or review seam", brief="open", shown="Enter"),
    command("space", "read_on(1)", "Read on (Backspace: back)", brief="read on", shown="Space"),
    command("backspace", "read_on(-1)"),
    command("z", "view.toggle_reading", "Reading size, or the whole", brief="size"),
    command("tab", "next_doubt", "Next doubtful seam", brief="doubt", shown="Tab"),
    command("o", "next_edge", "Next promising open edge", brief="edge"),
    command("G", "going.grow", "Grow this cluster, edge by edge", brief="grow"),
    BACK,
    *ANSWER,
    command("f", "gallery", "Gallery for this place anyway"),
    command("X", "split", "Split the cluster at this seam"),
    command("V", "select", "Select a region to lock"),
    command("W", "accept_page", "Accept the whole page"),
    command("C", "compare", "Compare with another cluster"),
    command("T", "turn_page", "Turn the page round"),
    *_back_and_forth("leaf", "Another page"),
    command("pagedown", "leaf(1)"),
    command("pageup", "leaf(-1)"),
    UNDO,
)
GALLERY = _screen(
    *ANSWER,
    *TILES,
    command("z,enter", "enlarge", "One large picture, or many", brief="large"),
    *_screenfuls("leap", "More pieces", "more"),
    command("space", "skip", "On to the next open edge", brief="next edge", shown="Space"),
    command("f", "filter", "Filter the pieces", brief="filter"),
    BACK,
    command("1", "select(0)", "Choose that picture", shown="1-9"),
    *DIGITS,
    *_back_and_forth("view.slide", "Along the edge"),
    command("G", "grow", "Go on after each accept, or not"),
    command("w", "pick_up", "Slide this piece along the edge"),
    *TURN_PICTURE,
    UNDO,
)
SLIDE = _screen(
    *_arrows("move", "Slide by a dot, or a shred or line", "slide"),
    command("enter,a", "drop", "Drop it here", brief="drop", shown="Enter"),
    command("f", "snapping", "Fine steps, or shreds and lines", brief="steps"),
    command("w", "other_side", "Over to the page's other side", brief="other side"),
    *_back_and_forth("snap", "Next good offset", "snap"),
    command("tab", "next_way", "Next likeliest way", shown="Tab"),
    *_screenfuls("leap", "Slide a long way"),
    command("t", "upside_down", "Turn it upside down", brief="turn over"),
    command("o", "other_face", "Its other face, if two-sided"),
    command("right_parenthesis", "turn(1)", "Turn a degree either way", shown="( )"),
    command("left_parenthesis", "turn(-1)"),
    BACK,
    elsewhere=False,
)
ADJUST = _screen(
    *_arrows("nudge", "Nudge by one pixel", "nudge"),
    command("right_parenthesis", "turn(0.5)", "Turn half a degree either way", brief="turn", shown="( )"),
    command("left_parenthesis", "turn(-0.5)"),
    command("t", "turn(180)", "Turn upside down", brief="upside down"),
    command("enter", "keep", "Keep it there", brief="keep", shown="Enter"),
    BACK,
    elsewhere=False,
)
COMPARE = _screen(
    *CURSOR,
    *LINE_ENDS,
    command("tab", "switch", "The other side", brief="other side", shown="Tab"),
    *_back_and_forth("view.leaf", "Another cluster", "cluster"),
    READ,
    command("enter", "join", "Lay the right one beside the left", brief="lay", shown="Enter"),
    BACK,
    UNDO,
)
OVERVIEW = _screen(
    *TILES,
    command("enter", "inspect", "Open this page", brief="open", shown="Enter"),
    command("n", "name", "Name this page", brief="name"),
    command("d", "done", "Mark it done, or not", brief="done"),
    command("F", "filing.file", "File the page in a document", brief="file"),
    command("f", "hide_done", "Hide or show the done pages", brief="hide done"),
    command("C", "compare", "Compare: press on each of two", brief="compare"),
    command("o", "order", "Order by size, doubt or document"),
    command("number_sign", "go_to", "Go to a page by its number", shown="#"),
    BACK,
    *_screenfuls("leap"),
    UNDO,
)
LOOSE = _screen(
    *TILES,
    command("enter", "inspect", "Gallery of its likely neighbours", brief="gallery", shown="Enter"),
    command("w", "pieces.pick_up", "Pick it up", brief="pick up"),
    command("z", "enlarge", "Look at it closely", brief="large"),
    BACK,
    *_screenfuls("leap"),
    UNDO,
)
SHEETS = _screen(
    *CURSOR,
    command("P", "spot('paper')", "Mark this spot as paper", brief="paper"),
    command("B", "spot('backdrop')", "Mark this spot as backdrop", brief="backdrop"),
    command("x", "ignore", "Ignore a region: press at two corners", brief="ignore"),
    command("X", "split", "Split this piece in two", brief="split"),
    command("V", "merge", "Merge: press on each of two", brief="merge"),
    READ,
    command("d", "pieces.set_aside", "Discard this piece", brief="discard"),
    *_back_and_forth("leaf", "Another sheet", "sheet"),
    command("tab", "next_warning", "Next piece with a warning", shown="Tab"),
    command("enter", "inspect", "Show it on its page, or cut as marked", shown="Enter"),
    BACK,
    UNDO,
)
TEXT = _screen(
    *LIST,
    *_back_and_forth("leaf", "Another page", "page"),
    command("I", "reading.transcribe", "Type the page's transcript", brief="transcribe"),
    command("v", "language", "Read it in another language", brief="language"),
    BACK,
)
HISTORY = _screen(
    *LIST,
    command("v", "revert", "Revert or restore this entry", brief="revert"),
    command("enter", "inspect", "Review its join", brief="review", shown="Enter"),
    BACK,
    UNDO,
)
CHECK = _screen(
    command("a", "answer('true')", "They were neighbours", brief="yes"),
    command("x", "answer('false')", "They were not", brief="no"),
    command("space", "answer('cannot tell')", "I cannot tell", brief="cannot tell", shown="Space"),
    *_back_and_forth("view.slide", "Along the seam", "along"),
    command("pagedown,down,j", "view.slide(1)"),
    command("pageup,up,k", "view.slide(-1)"),
    command("u", "undo", "Take back your last answer", brief="undo"),
    command("enter", "sign_off", "Sign off, at any point", brief="end", shown="Enter"),
    *TURN_PICTURE,
    elsewhere=False,
)
CHECK["Seeing"] = [binding for binding in SEEING if binding.key != "s"]  # the neighbours would give it away
