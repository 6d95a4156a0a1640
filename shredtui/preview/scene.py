"""What a picture shows: fragments at poses in one upright frame, or a whole scan."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.model import UNPLACED, Layout, Pile, Pose

WIDEST_CUT = 10  # working pixels between two pieces that still count as unbroken paper


@dataclass(frozen=True, eq=False)
class Placed:
    """Some fragments, and where each lies."""

    fragments: np.ndarray
    """(k,)."""
    poses: np.ndarray
    """(k, 3)."""

    @classmethod
    def of(cls, poses: dict[int, Pose]) -> "Placed":
        return cls(np.array(list(poses), int), np.array(list(poses.values()), float).reshape(-1, 3))

    @classmethod
    def cluster(cls, layout: Layout, fragment: int) -> "Placed":
        """The fragment's page as it lies, or the fragment alone in its own frame if it is unplaced."""
        if layout.pages[fragment] == UNPLACED:
            return cls.of({fragment: Pose()})
        members = layout.members(layout.pages[fragment])
        return cls(members, layout.poses[members].astype(float))

    def __len__(self) -> int:
        return len(self.fragments)

    def __add__(self, other: "Placed") -> "Placed":
        return Placed(np.concatenate([self.fragments, other.fragments]), np.vstack([self.poses, other.poses]))

    def __getitem__(self, chosen: np.ndarray) -> "Placed":
        return Placed(self.fragments[chosen], self.poses[chosen])

    @property
    def key(self) -> bytes:
        return self.fragments.tobytes() + self.poses.tobytes()

    def pose(self, fragment: int) -> Pose:
        return Pose(*self.poses[np.flatnonzero(self.fragments == fragment)[0]].tolist())

    def among(self, fragments: np.ndarray | list[int]) -> np.ndarray:
        """bool, (k,): which of ours are among those."""
        return np.asarray((self.fragments[:, None] == np.asarray(fragments)).any(1))

    def without(self, fragments: np.ndarray | list[int]) -> "Placed":
        return self[~self.among(fragments)]

    def moved(self, move: Pose) -> "Placed":
        poses = np.column_stack([move.apply(self.poses[:, :2]), self.poses[:, 2] + move.turn])
        return Placed(self.fragments, poses)

    def carried(self, fragment: int, to: Pose) -> "Placed":
        """All moved together, so that one of them comes to lie at a pose."""
        return self.moved(to @ self.pose(fragment).inverse())

    def boxes(self, pile: Pile) -> np.ndarray:
        """(k, 2, 2): the least and the greatest corner of the upright box round each picture."""
        sizes, turns = pile.sizes[self.fragments], self.poses[:, 2:]
        half = (sizes * np.abs(np.cos(turns)) + sizes[:, ::-1] * np.abs(np.sin(turns))) / 2
        return np.stack([self.poses[:, :2] - half, self.poses[:, :2] + half], 1)

    def shared_with(self, other: "Placed", pile: Pile) -> np.ndarray:
        """(k,): the share of each one's box that the others' boxes cover."""
        ours, theirs = self.boxes(pile)[:, None], other.boxes(pile)
        shared = np.minimum(ours[:, :, 1], theirs[:, 1]) - np.maximum(ours[:, :, 0], theirs[:, 0])
        return np.asarray(shared.clip(0).prod(-1).sum(1) / np.ptp(ours[:, 0], axis=1).prod(-1))

    def run_through(self, x: float, top: float, bottom: float, pile: Pile) -> tuple[float, float]:
        """The left and right ends of the unbroken paper at x, between two heights."""
        boxes, left, right = self.boxes(pile), x, x
        spans = boxes[(boxes[:, 1, 1] > top) & (boxes[:, 0, 1] < bottom), :, 0]
        while True:
            met = spans[(spans[:, 0] < right + WIDEST_CUT) & (spans[:, 1] > left - WIDEST_CUT)]
            if (wider := (float(met.min(initial=left)), float(met.max(initial=right)))) == (left, right):
                return wider
            left, right = wider

    def bounds(self, pile: Pile) -> np.ndarray:
        """(2, 2): the least and the greatest corner of the box round them all."""
        boxes = self.boxes(pile)
        return np.array([boxes[:, 0].min(0), boxes[:, 1].max(0)])


NOTHING = Placed.of({})


class Scene(NamedTuple):
    subject: Placed = NOTHING
    surroundings: Placed = NOTHING
    """Drawn greyer, and only where the subject is not."""

    @property
    def key(self) -> object:
        """Equal for scenes that look the same."""
        return self.subject.key, self.surroundings.key


@dataclass(frozen=True, eq=False)
class ScanScene:
    """A scanner's sheet, in the frame of its own pixels."""

    key: object
    layer: np.ndarray
    """uint8, (h, w, 4), as `Pictures.layer` gives. It may be a reduced copy."""
    size: tuple[int, int]
    """Width and height of the scan itself."""
    outlines: tuple[np.ndarray, ...] = ()
    chosen: tuple[np.ndarray, ...] = ()
    """Outlines that are drawn more boldly."""
