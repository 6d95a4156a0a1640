"""Text for people: users' own made safe to show, and figures put into words."""


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out, so that it is one safe line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    """Minutes and seconds, as `1:30`."""
    return "{}:{:02}".format(*divmod(round(seconds), 60))
