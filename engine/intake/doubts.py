"""What one scan cannot settle about itself, and the rest of the pile can."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.intake.cutting import Cut
from engine.intake.split import is_sheet_sized

NO_BACKDROP = (
    "no pieces stand out from the backdrop, as with white paper on a white lid; lay them on coloured card"
    " and scan in colour (if each file is one whole rectangular piece, pass --kind grid)"
)
SIZE_SLACK = 2  # pixels by which the rectangles of one digital cut may differ
SHARED_SIZE = 0.6  # of a pile of rectangles have a side in common with several others
LEAST_CROSSINGS = 6  # light-dark changes round the edge of a piece that was cut through print
PLAIN_RIM_SHARE = 0.7  # of a pile of sheets are bare all round; most pieces of a page are not


def false_backdrops(cuts: Sequence[Cut]) -> list[Cut]:
    """Rectangles that merely look like a piece on a backdrop, as a cloud in a blue sky does.

    They give themselves away by having the very size of many others that show no backdrop.
    """
    whole = Counter(cut.measured.size for cut in cuts if cut.ground == "none")
    backed = Counter(cut.measured.size for cut in cuts if cut.ground == "backdrop")
    return [
        cut
        for cut in cuts
        if cut.ground == "backdrop"
        and whole[cut.measured.size] >= max(3, backed[cut.measured.size] / 2)
        and (
            not is_sheet_sized(cut.measured.size) or whole[cut.measured.size] > 3 * backed[cut.measured.size]
        )
    ]


def missed_backdrops(cuts: Sequence[Cut], *, rectangles: bool) -> list[Cut]:
    """Scans that were taken for one rectangle of paper, but must be pieces on a backdrop too like them.

    With `rectangles`, the operator has said that there are none.
    """
    if rectangles:
        return []
    whole = [cut for cut in cuts if cut.ground == "none"]
    large = [cut for cut in whole if is_sheet_sized(cut.measured.size)]
    outlined = sum(len(cut.fragments) for cut in cuts if cut.ground != "none")
    if outlined >= len(whole) or len(whole) == 1:
        return large
    plain = [cut for cut in large if _crossings(cut.fragments[0].grey) < LEAST_CROSSINGS]
    if len(large) == len(whole) and (len(large) < 4 or len(plain) >= PLAIN_RIM_SHARE * len(large)):
        return large
    sizes = np.array([cut.measured.size for cut in whole])
    return whole if len(whole) > 3 and max(map(_shared_share, sizes.T)) < SHARED_SIZE else []


def _shared_share(lengths: np.ndarray) -> float:
    ordered = np.sort(lengths)
    alike = np.searchsorted(ordered, ordered + SIZE_SLACK, "right") - np.searchsorted(
        ordered, ordered - SIZE_SLACK
    )
    return float(np.mean(alike >= max(3, len(lengths) / 10)))


def _crossings(grey: np.ndarray) -> int:
    """How often the rim passes between light and dark; a picture's rim counts as busy."""
    rim = np.concatenate([grey[0], grey[:, -1], grey[-1, ::-1], grey[::-1, 0]])
    return int(np.count_nonzero(np.diff(rim < 128))) if np.median(rim) > 200 else LEAST_CROSSINGS
