"""How boxes stand to one another. Each function rates every pair, from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deskwork.core.observation import Box

Array = NDArray[np.float64]


class Pairs:
    """A row for each of `boxes`, and a column for each of `others`."""

    def __init__(self, boxes: Sequence[Box], others: Sequence[Box]) -> None:
        x, y, width, height = np.array(boxes, float).reshape(-1, 4).T[:, :, None]
        ox, oy, other_width, other_height = np.array(others, float).reshape(-1, 4).T[:, None, :]
        # From the other's centre to the box's, and the gaps between their edges.
        self._dx = x + width / 2 - ox - other_width / 2
        self._dy = y + height / 2 - oy - other_height / 2
        self._gap_x = np.maximum(abs(self._dx) - (width + other_width) / 2, 0)
        self._gap_y = np.maximum(abs(self._dy) - (height + other_height) / 2, 0)
        self._level = abs(self._dy) <= np.minimum(np.maximum(height, other_height) / 2, 30)
        self._upright = abs(self._dx) < (width + other_width) / 2
        self._indented = x + width > ox

    def same_line(self) -> Array:
        return np.asarray(self._level * np.exp(-self._gap_x / 2500))

    def same_column(self) -> Array:
        return np.asarray(self._upright * (self._dy > 0) * np.exp(-self._gap_y / 1200))

    def under_heading(self) -> Array:
        fading = np.exp(-self._gap_y / 300 - self._gap_x / 800)
        return np.asarray((self._dy > 0) * self._indented * fading)

    def near(self) -> Array:
        return np.asarray(np.exp(-np.hypot(self._gap_x, 2 * self._gap_y) / 100))

    def labelled(self, *, from_right: bool) -> Array:
        """Whether the other stands where a label would: before the box, or just over it."""
        before = self._level * (self._dx > 0) * np.exp(-self._gap_x / 300)
        over = self._upright * ~self._level * (self._dy > 0) * np.exp(-self._gap_y / 40)
        after = self._level * (self._dx < 0) * np.exp(-self._gap_x / 60) * from_right
        return np.asarray(
            np.maximum.reduce([before * (0.7 if from_right else 1), over * 0.9, after])
        )

    def ended(self) -> Array:
        """Whether the other touches the box's right end, as a search box's button does."""
        return np.asarray(self._level * (self._dx < 0) * np.exp(-self._gap_x / 40))

    def related(self, relation: str) -> Array:
        """The box is right, left, above, below, before, after or beside the other."""
        across = np.where(self._level, 1, 0.3 * np.exp(-self._gap_y / 30)) / (1 + self._gap_x / 200)
        down = np.where(self._upright, 1, 0.6 * np.exp(-self._gap_x / 200))
        down *= ~self._level / (1 + self._gap_y / 100)
        right, left = across * (self._dx > 0), across * (self._dx < 0)
        below, above = down * (self._dy > 0), down * (self._dy < 0)
        ways = {
            "right": [right],
            "left": [left],
            "below": [below],
            "above": [above],
            "after": [right, 0.7 * below],
            "before": [left, 0.7 * above],
            # Controls follow what they belong to more often than they precede it.
            "beside": [across * np.where(self._dx < 0, 0.85, 1), 0.3 * down],
        }
        return np.asarray(np.maximum.reduce(ways[relation]))


def lines_of(boxes: Sequence[Box]) -> dict[int, float]:
    """From each one's index to the height of its line, where a line forgives a few pixels."""
    lines, top = {}, -np.inf
    for index in sorted(range(len(boxes)), key=lambda n: boxes[n].center.y):
        if boxes[index].center.y > top + 8:
            top = boxes[index].center.y
        lines[index] = top
    return lines


def reading_order(boxes: Sequence[Box]) -> list[int]:
    lines = lines_of(boxes)
    return sorted(lines, key=lambda n: (lines[n], boxes[n].x))
