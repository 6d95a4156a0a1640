"""What the simulator does to a page."""

from dataclasses import dataclass

from PIL import ImageColor

from engine.errors import InputError

MOST_TORN_PIECES = 200  # more than hands tear a page into
MOST_HARM = 50  # pixels of damage or bend: a whole strip's width at 150 dpi


@dataclass(frozen=True)
class Shredding:
    """Lengths are pixels of the page."""

    rows: int = 11
    """1 makes strips."""
    columns: int = 19
    tear: int = 0
    """Tear each page into this many pieces, in place of cutting it."""
    stagger: float = 0.0
    """The share of a piece's length by which each strip is chopped out of step with the last."""
    noise: float = 0.0
    """The variance of Gaussian noise, with black at 0 and white at 1."""
    missing: float = 0.0
    """The share of pieces that are lost."""
    duplex: bool = False
    """The pages are fronts and backs in turn, and each piece gives two files."""
    damage: float = 0.0
    """About how much the blades chew from each long edge."""
    bend: float = 0.0
    """About how far a strip strays from straight."""
    turn: bool = False
    """Half of the pieces lie upside down."""
    backdrop: str | None = None
    """A colour, such as `orange` or `#e0187c`: the pieces come laid out on sheets of it."""

    def __post_init__(self) -> None:
        cut_only = self.stagger or self.damage or self.bend or self.duplex
        for holds, message in (
            (self.rows >= 1 and self.columns >= 1, "a cut needs at least one row and one column"),
            (self.tear == 0 or 2 <= self.tear <= MOST_TORN_PIECES, f"--tear is from 2 to {MOST_TORN_PIECES}"),
            (0 <= self.noise <= 1, "--noise is a variance from 0 to 1"),
            (0 <= self.missing < 1, "--missing is a share from 0 to below 1"),
            (0 <= self.stagger < 1, "--stagger is a share from 0 to below 1"),
            (0 <= self.damage <= MOST_HARM, f"--damage is from 0 to {MOST_HARM} pixels"),
            (0 <= self.bend <= MOST_HARM, f"--bend is from 0 to {MOST_HARM} pixels"),
            (not self.stagger or self.rows > 1, "--stagger needs a cut with more than one row"),
            (not (self.tear and cut_only), "--tear cannot go with --stagger, --damage, --bend or --duplex"),
            (not (self.turn and self.kind == "grid"), "--turn needs strips or --stagger"),
            (not (self.duplex and self.backdrop), "--duplex needs one piece per file, not sheets"),
        ):
            if not holds:
                raise InputError(message)
        try:
            ImageColor.getrgb(self.backdrop or "white")
        except ValueError:
            raise InputError(f"{self.backdrop!r} is not a colour; try orange or '#e0187c'") from None

    @property
    def kind(self) -> str:
        if self.tear:
            return "torn"
        return "strips" if self.rows == 1 else "staggered" if self.stagger else "grid"
