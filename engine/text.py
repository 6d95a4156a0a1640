"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out, so that it is one safe line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
