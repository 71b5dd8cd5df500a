"""The boundary store: for each attribute, bounded and sorted class counts.

A value that falls in a cell adds to its counts. Any other value *waits*, and so does one that would
teach a merged cell something about its inside:

- the cell has never held its class (until that class is common);
- the cell has used up its *room*, because values crowd into it or it touches a sharp change.

When `capacity` values wait, they *settle*: each becomes a cell of its own, opening the cell that it
fell in, and the cheapest neighbours merge until `capacity` is met again. Nothing merges while an
attribute has at most `capacity` distinct values, so until then the counts are exact.

Each value is dealt with in turn, so the state does not depend on how rows are batched.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from streamdisc.binning import BLOCK, MISSING, count_bins, locate, set_apart
from streamdisc.compiled import kernel, parallel_map, shares_of_work, uncounted
from streamdisc.search import build_tree, search_tree
from streamdisc.summary.cells import cells_of, overlay
from streamdisc.summary.compress import compress, must_open
from streamdisc.types import Batch, Cells, Codes, Floats, Ints

A = TypeVar("A", bound=tuple[Any, ...])

ROOM = 24
"""The values that a merged cell may take in `2 * capacity` rows: twelve times its share."""

_STRETCH = 0.25
"""A merged cell stretches down by up to this share of its width to take a value."""

_SURPRISES_PER_CELL = 4
"""Bounds how many values wait for being the first of their class in a cell."""


class Arrays(NamedTuple):
    """The state. Every shape has attributes first, then cells or waiting values, then classes."""

    sizes: Ints
    lows: Floats
    highs: Floats
    counts: Floats
    room: NDArray[np.uint8]
    common: NDArray[np.bool_]
    """Whether a class is in so many cells that meeting it in another is no news."""
    waiting: Ints
    waiting_values: Floats
    waiting_labels: Codes
    waiting_weights: Floats
    special: Floats
    """Each attribute's special values, padded with NaN."""
    apart: Floats
    """The class counts of missing values, then of each special value."""


def _allocate(attributes: int, slots: int, classes: int, specials: int) -> Arrays:
    cells = (attributes, slots)
    return Arrays(
        sizes=np.zeros(attributes, np.int64),
        lows=np.zeros(cells),
        highs=np.zeros(cells),
        counts=np.zeros((*cells, classes)),
        room=np.zeros(cells, np.uint8),
        common=np.zeros((attributes, classes), np.bool_),
        waiting=np.zeros(attributes, np.int64),
        waiting_values=np.zeros(cells),
        waiting_labels=np.zeros(cells, np.int32),
        waiting_weights=np.zeros(cells),
        special=np.full((attributes, specials), np.nan),
        apart=np.zeros((attributes, 1 + specials, classes)),
    )


def roomy(needed: int) -> int:
    """`needed`, rounded up by at most a quarter so that growing one at a time takes linear time."""
    step = 1 << max(needed.bit_length() - 3, 0)
    return -(-needed // step) * step


def corner(array: NDArray[np.generic]) -> tuple[slice, ...]:
    """Where `array` goes in a larger one."""
    return tuple(slice(length) for length in array.shape)


def copied_into(larger: A, arrays: A) -> A:
    for new, old in zip(larger, arrays, strict=True):
        new[corner(old)] = old
    return larger


class Store:
    """Attributes and classes are numbered; the schema knows their names."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.attributes = 0
        self.rows = 0
        self.totals = np.zeros(0)
        """The weight of each class: all missing, for an attribute that first appears now."""
        self.arrays = _allocate(0, 0, 0, 0)

    def grow(self, special: Sequence[Sequence[float]], classes: int) -> None:
        """Make room for an attribute for each list of special values, and for this many classes."""
        self.totals = np.append(self.totals, np.zeros(classes - len(self.totals)))
        new = range(self.attributes, len(special))
        self.reserve(len(special), 0, max((len(special[a]) for a in new), default=0))
        for a in new:
            self.arrays.special[a, : len(special[a])] = special[a]
            self.arrays.apart[a, 0, :classes] = self.totals
        self.attributes = len(special)

    def reserve(self, attributes: int = 0, slots: int = 0, specials: int = 0) -> None:
        old = self.arrays
        have = (*old.counts.shape, old.special.shape[1])
        slots = min(self.capacity, 1 << (2 * ((slots.bit_length() + 1) // 2)))
        need = tuple(map(max, have, (roomy(attributes), slots, roomy(len(self.totals)), specials)))
        if need != have:
            self.arrays = copied_into(_allocate(*need), old)

    def add(self, rows: Batch, start: int, stop: int, only: int | None = None) -> None:
        """Count rows whose columns are this store's attributes. Logarithmic time for each value."""
        if self.arrays.lows.shape[1] < self.capacity:
            held = (self.arrays.sizes + self.arrays.waiting).max(initial=0)
            self.reserve(slots=int(held) + stop - start)
        done = np.full(self.attributes, start)
        columns = rows.values, rows.labels, rows.weights

        def absorb(part: range) -> None:
            a = part.start
            where = stop, self.rows - start, self.capacity
            while (a := _absorb(self.arrays, *columns, done, a, part.stop, *where)) < part.stop:
                self.put(a, self._with_waiting(a))

        if only is not None:
            return absorb(range(only, only + 1))
        parallel_map(absorb, shares_of_work(self.attributes, 6 * (stop - start) * self.attributes))
        _add_totals(self.totals, rows.labels[start:stop], rows.weights[start:stop])
        self.rows += stop - start

    def settled(self, a: int) -> Cells:
        s, size = self.arrays, self.arrays.sizes[a]
        return Cells(s.lows[a, :size], s.highs[a, :size], s.counts[a, :size])

    def waiting(self, a: int) -> tuple[Floats, Codes, Floats]:
        s, size = self.arrays, self.arrays.waiting[a]
        return s.waiting_values[a, :size], s.waiting_labels[a, :size], s.waiting_weights[a, :size]

    def _with_waiting(self, a: int) -> Cells:
        return overlay(self.settled(a), cells_of(*self.waiting(a), self.arrays.counts.shape[2]))

    def cells(self, a: int) -> Cells:
        """Attribute `a` as it is now, waiting values included. Valid until the store changes."""
        lows, highs, counts = self._with_waiting(a)
        return Cells(lows, highs, np.ascontiguousarray(counts[:, : len(self.totals)]))

    def count(self, a: int, cuts: Floats) -> Floats:
        """The class counts of each bin, then of missing and of special values. No sorting."""
        table = count_bins(self.settled(a), cuts)
        _count_values(cuts, *self.waiting(a), table)
        return np.concatenate((table, self.arrays.apart[a]))[:, : len(self.totals)]

    def is_exact(self, a: int) -> bool:
        lows, highs, _ = self.settled(a)
        return bool((lows == highs).all())

    def is_sound(self, a: int) -> bool:
        """The invariants: cells are sorted, disjoint and not empty, and infinities stand alone."""
        lows, highs, counts = self.settled(a)
        return bool(
            ((lows == highs) | ((lows < highs) & np.isfinite(lows) & np.isfinite(highs))).all()
            and (highs[:-1] < lows[1:]).all()
            and (counts >= 0).all()
            and counts.any(axis=1).all()
            and self.waiting(a)[2].all()
        )

    def put(self, a: int, cells: Cells) -> None:
        """Replace attribute `a`, waiting values too, with `cells` compressed to the capacity."""
        lows, highs, counts = compress(cells, self.capacity)
        self.reserve(slots=len(lows))
        _put(self.arrays, a, lows, highs, counts, must_open(lows, highs, counts), self.capacity)

    def include(self, a: int, cells: Cells, apart: Floats) -> None:
        """Add counts made elsewhere to attribute `a`."""
        self.put(a, overlay(self.cells(a), cells))
        self.arrays.apart[a][corner(apart)] += apart

    def fade(self, kept: Floats | float, negligible: float) -> None:
        """Multiply the counts by `kept`, by attribute and class, and drop the negligible."""
        shares = np.ones((self.attributes, self.arrays.counts.shape[2]))
        shares[:, : len(self.totals)] = kept
        _fade(self.arrays, shares, negligible)


@kernel
def _absorb(
    s: Arrays,
    values: Floats,
    labels: Codes,
    weights: Floats,
    done: Ints,
    first: int,
    last: int,
    stop: int,
    rows_before: int,
    capacity: int,
) -> int:
    """Take attributes `first` to `last` from row `done[a]` to `stop`, until one must settle."""
    found, period = np.empty(BLOCK, np.int32), 2 * capacity
    for a in range(first, last):
        size, waiting, at = s.sizes[a], s.waiting[a], done[a]
        lows, highs, counts = s.lows[a, :size], s.highs[a, :size], s.counts[a, :size]
        room, common, apart, special = s.room[a], s.common[a], s.apart[a], s.special[a]
        keys, starts = build_tree(highs)
        while at < stop and waiting < capacity:
            turn, into_turn = divmod(rows_before + at, period)
            if into_turn == 0:
                _refill(lows, highs, counts, room, turn)
            end = min(stop, at + min(BLOCK, period - into_turn))
            block, classes, repeats = values[a, at:end], labels[at:end], weights[at:end]
            search_tree(keys, starts, block, found)
            set_apart(special, block, found)
            j = 0
            while waiting < capacity:
                j = _count_plain(lows, counts, room, found, block, classes, repeats, j)
                if j == len(block):
                    break
                value, c, weight, cell = block[j], classes[j], repeats[j], found[j]
                j += 1
                if cell <= MISSING:
                    apart[MISSING - cell, c] += weight
                elif cell < size and _admits(lows, highs, counts, room, common, cell, value, c):
                    counts[cell, c] += weight
                else:
                    s.waiting_values[a, waiting] = value
                    s.waiting_labels[a, waiting] = c
                    s.waiting_weights[a, waiting] = weight
                    waiting += 1
            at += j
        s.waiting[a], done[a] = waiting, at
        if waiting == capacity:
            return a
    return last


@uncounted
def _count_plain(
    lows: Floats,
    counts: Floats,
    room: NDArray[np.uint8],
    found: Codes,
    values: Floats,
    labels: Codes,
    weights: Floats,
    start: int,
) -> int:
    """Count values while each is inside a cell that has room and knows its class: nearly all."""
    for j in range(np.uint64(start), np.uint64(len(values))):
        cell, c = np.uint32(found[j]), np.uint32(labels[j])
        if cell >= len(lows):
            return int(np.int64(j))
        count, left = counts[cell, c], room[cell]
        if values[j] < lows[cell] or left == 0 or count == 0:
            return int(np.int64(j))
        counts[cell, c], room[cell] = count + weights[j], left - 1
    return len(values)


@uncounted
def _admits(
    lows: Floats,
    highs: Floats,
    counts: Floats,
    room: NDArray[np.uint8],
    common: NDArray[np.bool_],
    cell: int,
    value: float,
    c: int,
) -> bool:
    """Whether a value in or just below a cell may be counted there, which uses up room."""
    low, high = lows[cell], highs[cell]
    if low == high:
        room[cell] = ROOM  # it has no inside to hide anything in
        return value == low
    if room[cell] and (counts[cell, c] > 0 or common[c]):
        if value >= low or low - value < _STRETCH * (high - low) < np.inf:
            lows[cell], room[cell] = min(low, value), room[cell] - 1
            return True
    elif value >= low:
        room[cell] = 0
    return False


@kernel
def _refill(
    lows: Floats, highs: Floats, counts: Floats, room: NDArray[np.uint8], turn: int
) -> None:
    """Renew the room of cells that have some left. As rows double, look for sharp changes too."""
    for i in range(len(lows)):
        room[i] = ROOM if room[i] else 0
    if turn & (turn - 1) == 0 or turn % 256 == 0:
        for i, opening in enumerate(must_open(lows, highs, counts)):
            room[i] = 0 if opening else room[i]


@kernel
def _put(
    s: Arrays,
    a: int,
    lows: Floats,
    highs: Floats,
    counts: Floats,
    opening: NDArray[np.bool_],
    capacity: int,
) -> None:
    holders = np.zeros(s.counts.shape[2], np.int64)
    for i in range(len(lows)):
        s.lows[a, i], s.highs[a, i], s.room[a, i] = lows[i], highs[i], 0 if opening[i] else ROOM
        for c in range(counts.shape[1]):
            s.counts[a, i, c] = counts[i, c]
            holders[c] += counts[i, c] > 0
    classes = np.count_nonzero(holders)
    for c in range(len(holders)):
        s.common[a, c] = holders[c] * classes > _SURPRISES_PER_CELL * capacity
    s.sizes[a], s.waiting[a] = len(lows), 0


@kernel
def _fade(s: Arrays, kept: Floats, negligible: float) -> None:
    for a in range(len(kept)):
        if (kept[a] == 1).all():
            continue
        size = 0
        for i in range(s.sizes[a]):
            s.lows[a, size], s.highs[a, size] = s.lows[a, i], s.highs[a, i]
            s.room[a, size] = s.room[a, i]
            alive = False
            for c in range(s.counts.shape[2]):
                count = s.counts[a, i, c] * kept[a, c]
                s.counts[a, size, c] = count if count >= negligible else 0.0
                alive |= count >= negligible
            size += alive
        waiting = 0
        for j in range(s.waiting[a]):
            s.waiting_values[a, waiting] = s.waiting_values[a, j]
            s.waiting_labels[a, waiting] = s.waiting_labels[a, j]
            s.waiting_weights[a, waiting] = (
                s.waiting_weights[a, j] * kept[a, s.waiting_labels[a, j]]
            )
            waiting += s.waiting_weights[a, waiting] >= negligible
        s.sizes[a], s.waiting[a] = size, waiting
        for k in range(s.apart.shape[1]):
            for c in range(s.apart.shape[2]):
                count = s.apart[a, k, c] * kept[a, c]
                s.apart[a, k, c] = count if count >= negligible else 0.0


@kernel
def _count_values(
    cuts: Floats, values: Floats, labels: Codes, weights: Floats, table: Floats
) -> None:
    found = np.empty(len(values), np.int32)
    locate(cuts, values, found)
    for j in range(len(values)):
        table[found[j], labels[j]] += weights[j]


@kernel
def _add_totals(totals: Floats, labels: Codes, weights: Floats) -> None:
    for j in range(len(labels)):
        totals[labels[j]] += weights[j]
