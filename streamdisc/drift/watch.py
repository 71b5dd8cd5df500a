"""One source of rows, watched for change."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamdisc.drift.gaps import KINDS
from streamdisc.drift.grid import COLUMNS, EDGES, choose_edges, tally
from streamdisc.drift.windows import (
    ASLEEP,
    BLOCK,
    EARLIER,
    FILLING,
    KEPT_ROWS,
    NONE,
    RECENT,
    SHARES,
    SLOW,
    SPAN,
    SUDDEN,
    cast_votes,
    scan,
)
from streamdisc.types import Codes, Floats, Ints


class Change(NamedTuple):
    """What one of the tests found."""

    kind: int
    scale: int
    edges: Floats
    before: Floats
    after: Floats


class Watch:
    """The state that `scan` works on. Slot 0 is the class shares, and attributes follow."""

    def __init__(self, slots: int = 1, classes: int = 1) -> None:
        self.seen = 0
        self.kept = np.full((slots, KEPT_ROWS), np.nan)
        """The latest rows, in a ring: row `n` is at `n % KEPT_ROWS`."""
        self.kept_labels = np.zeros(KEPT_ROWS, np.int32)
        self.kept_weights = np.zeros(KEPT_ROWS)
        self.edges = np.zeros((slots, EDGES))
        self.tables = np.zeros((slots, 3, classes, COLUMNS))
        self.ordinary = np.zeros((slots, 2, KINDS))
        """The ordinary gap, by scale and kind."""
        self.lessons = np.zeros((slots, 2), np.int64)
        """How many tests it was learned from, by scale."""
        self.ages = np.full(slots, ASLEEP, np.int64)
        """Blocks since the last change."""
        self.ages[SHARES] = 0
        self.due = np.ones(slots, np.int64)
        """The age at which to stop for a visit."""
        self.found = np.full((slots, 2), NONE, np.int64)
        """The kind and scale of any change in the last block."""

    def arrays(self) -> dict[str, NDArray]:
        return {name: array for name, array in vars(self).items() if name != "seen"}

    def make_room(self, attributes: int, classes: int) -> None:
        slots, _, known, _ = self.tables.shape
        if attributes >= slots or classes > known:
            larger = Watch(max(attributes + 1, slots), max(classes, known)).arrays()
            for name, array in self.arrays().items():
                larger[name][tuple(map(slice, array.shape))] = array
            vars(self).update(larger)

    def take(self, values: Floats, labels: Codes, weights: Floats) -> Iterator[tuple[int, int]]:
        """Take rows, pausing with (rows taken, slot) wherever a slot needs a visit."""
        taken = 0
        while taken < len(labels):
            stop, visit = scan(
                *(values, labels, weights, taken, self.seen),
                *(self.kept, self.kept_labels, self.kept_weights, self.edges, self.tables),
                *(self.ordinary, self.lessons, self.ages, self.due, self.found),
            )
            self.seen += stop - taken
            taken = stop
            if visit:
                slots = np.flatnonzero((self.found[:, 0] != NONE) | (self.ages == self.due))
                for slot in slots[::-1].tolist():  # the class shares last: others may explain them
                    yield taken, slot

    def visit(self, slot: int) -> Change | None:
        """Start afresh after a change. Otherwise refit the bins, if the start is still young."""
        kind, scale = self.found[slot].tolist()
        if kind == NONE:
            if self.ages[slot] <= SPAN:
                self.refit(slot)
            self.due[slot] *= 2
            return None
        tables, edges = self.tables[slot], self.edges[slot].copy()
        before = tables[EARLIER if scale == SLOW else RECENT].copy()
        after = self.count(slot, edges, 1 if scale == SUDDEN else SPAN)
        if scale == SLOW:
            after = tables[RECENT].copy()
        self.ages[slot], self.due[slot] = 0, 1
        return Change(kind, scale, edges, before, after)

    def refit(self, slot: int) -> None:
        """Choose bins for the kept rows since the last change, and count from them alone."""
        blocks = min(self.ages[slot], SPAN)
        self.edges[slot] = choose_edges(self.kept[slot, self.latest(blocks * BLOCK)])
        self.tables[slot, [FILLING, EARLIER]] = 0.0
        self.tables[slot, RECENT] = self.count(slot, self.edges[slot], blocks)

    def count(self, slot: int, edges: Floats, blocks: int) -> Floats:
        """The table of the latest `blocks` on any edges."""
        rows = self.latest(blocks * BLOCK)
        table, votes = np.zeros(self.tables.shape[2:]), np.empty(len(rows))
        cast_votes(self.kept_weights[rows], votes)
        work = np.empty(len(rows), np.int32)
        tally(self.kept[slot, rows], self.kept_labels[rows], votes, edges, work, table)
        return table

    def latest(self, rows: int) -> Ints:
        """Where the latest `rows` are in the ring, or as many as it holds."""
        return np.arange(self.seen - min(rows, self.seen, KEPT_ROWS), self.seen) % KEPT_ROWS

    def without_labels(self) -> "Watch":
        """A watch for unlabelled rows that starts from what this one knows."""
        watch = Watch(len(self.ages))
        watch.seen = self.seen
        watch.kept_weights[:] = 1.0
        for name in ("kept", "ordinary", "lessons", "ages", "due"):
            getattr(watch, name)[:] = getattr(self, name)
        for slot in np.flatnonzero(watch.ages > 0):
            watch.refit(slot)
        return watch
