"""What the simulator does to a page."""

from dataclasses import dataclass

from PIL import ImageColor

from engine.errors import InputError

MOST_TORN_PIECES = 200  # more than hands tear a page into
MOST_HARM = 50  # pixels of damage or bend: a whole strip's width at 150 dpi
OFFICE_SHRED = 4.0, 38.0  # mm
SHRED_SIZES = "a width of 1 to 20 mm, and a length from three widths to 100 mm"
PATTERNS = ("constant", "alternating", "free")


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
    crosscut: tuple[float, float] | None = None
    """Shred as a real cross-cut machine does, to this width and length in mm, in place of cutting a grid."""
    pattern: str = "constant"
    """Of a cross-cut machine's chops: each strip a `stagger` after the last, every second one, or free."""
    skew: float = 0.0
    """Degrees clockwise by which pages enter a cross-cut machine; 90 is sideways."""

    def __post_init__(self) -> None:
        cut_only = self.stagger or self.damage or self.bend or self.crosscut
        width, length = self.shred_size
        for holds, message in (
            (self.rows >= 1 and self.columns >= 1, "a cut needs at least one row and one column"),
            (self.tear == 0 or 2 <= self.tear <= MOST_TORN_PIECES, f"--tear is from 2 to {MOST_TORN_PIECES}"),
            (0 <= self.noise <= 1, "--noise is a variance from 0 to 1"),
            (0 <= self.missing < 1, "--missing is a share from 0 to below 1"),
            (0 <= self.stagger < 1, "--stagger is a share from 0 to below 1"),
            (0 <= self.damage <= MOST_HARM, f"--damage is from 0 to {MOST_HARM} pixels"),
            (0 <= self.bend <= MOST_HARM, f"--bend is from 0 to {MOST_HARM} pixels"),
            (not self.stagger or self.rows > 1, "--stagger needs a cut with more than one row"),
            (not (self.tear and cut_only), "--tear cannot go with --stagger, --damage, --bend or --crosscut"),
            (1 <= width <= 20 and 3 * width <= length <= 100, f"--crosscut takes {SHRED_SIZES}"),
            (self.pattern in PATTERNS, f"--pattern is one of {', '.join(PATTERNS)}"),
            (-360 <= self.skew <= 360, "--skew is from -360 to 360 degrees"),
            (
                self.crosscut or (self.pattern, self.skew) == ("constant", 0),
                "--pattern and --skew need --crosscut",
            ),
            (not (self.turn and self.kind == "grid"), "--turn needs strips, --stagger or --crosscut"),
        ):
            if not holds:
                raise InputError(message)
        try:
            ImageColor.getrgb(self.backdrop or "white")
        except ValueError:
            raise InputError(f"{self.backdrop!r} is not a colour; try orange or '#e0187c'") from None

    @property
    def shred_size(self) -> tuple[float, float]:
        return self.crosscut or OFFICE_SHRED

    @property
    def kind(self) -> str:
        if self.tear:
            return "torn"
        if self.crosscut:
            return "staggered"
        return "strips" if self.rows == 1 else "staggered" if self.stagger else "grid"
