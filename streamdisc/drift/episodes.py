"""From changes to episodes, so that one change gives one alert.

A watch starts afresh at every change, so it finds a return to normal, or each stage of a creep,
just as it finds the first step. An episode remembers what normal was and tells them apart.
"""

from dataclasses import dataclass

import numpy as np

from streamdisc.drift.gaps import CHANCE, GAP, gaps_between
from streamdisc.drift.watch import Change, Watch
from streamdisc.drift.windows import BLOCK, BRISK, LEAST_GAP, SHARES, SLOW, SPAN, SUDDEN, bar
from streamdisc.types import Floats

SETTLING = 16 * BLOCK
"""A further change within this many rows is the same one still under way, unless it is drastic."""
DRASTIC = 0.5


@dataclass
class Episode:
    """One attribute's time away from normal, in one kind of way."""

    edges: Floats
    normal: Floats
    """The table before the first change."""
    size: float
    """Of the change that last raised an alert."""
    moved: int
    """The rows that the watch had seen at the latest change."""
    unconfirmed: bool = False
    """That change is news, unless the next rows show it to be the way back."""
    alert: int = 0
    """The id of the alert that tells of it, if one does."""

    def follow(self, change: Change, size: float, seen: int) -> None:
        """Take note of a further change."""
        under_way = change.scale == SLOW or (seen - self.moved <= SETTLING and size < DRASTIC)
        self.unconfirmed |= not under_way
        self.moved = seen

    def review(self, watch: Watch, slot: int, kind: int) -> tuple[Change, bool, bool]:
        """The rows since the last change against normal; whether clearly away; whether back."""
        blocks = min(watch.ages[slot], SPAN)
        now = watch.count(slot, self.edges, blocks)
        normal = np.zeros_like(now)
        normal[: len(self.normal)] = self.normal
        gap, chance = gaps_between(now, normal, slot == SHARES)[kind, [GAP, CHANCE]]
        scale = BRISK if blocks == SPAN else SUDDEN
        ordinary, lessons = watch.ordinary[slot, scale, kind], watch.lessons[slot, scale]
        away = gap > bar(chance, kind, ordinary, lessons)
        near = min(self.size / 4, max(LEAST_GAP[kind], chance / 4) + 2 * max(ordinary, 0.0))
        back = blocks == SPAN and gap < near
        return Change(kind, scale, self.edges, normal, now), bool(away), bool(back)


def size_of(change: Change, slot: int) -> float:
    gap = gaps_between(change.after, change.before, slot == SHARES)[change.kind, GAP]
    return max(float(gap), 0.0)
