"""The monitor's hot path: count each block of rows, and test it against those before.

Each attribute has three tables, and rows flow from one to the next. That gives three tests:

    scale    this                          against
    SUDDEN   the last block                the recent rows
    BRISK    the last span of four blocks  the recent rows
    SLOW     the recent rows               all earlier ones

A gap is a change if it passes three bars: chance, the least size that matters, and a multiple of
the attribute's *ordinary* gap at that scale. The last is learned. It is nil for independent rows,
and large for seasonal or autocorrelated ones, whose blocks differ by far more than chance allows.
"""

import numpy as np

from streamdisc.compiled import kernel
from streamdisc.drift.gaps import BOUNDARY, CHANCE, GAP, KINDS, VALUES, measure_gaps
from streamdisc.drift.grid import COLUMNS, tally
from streamdisc.types import Codes, Floats, Ints

BLOCK = 256
SPAN = 4
"""Blocks in a span."""
KEPT_ROWS = BLOCK * SPAN
DRAIN = 0.25
"""The share of the recent rows that become earlier ones after each span."""

FILLING, RECENT, EARLIER = range(3)
"""The tables: the span so far, the recent rows and the earlier ones."""
SUDDEN, BRISK, SLOW = range(3)

SHARES = 0
"""The slot that follows the class shares, as an attribute that is always missing."""
ASLEEP = -1
"""The age of an attribute that has had no value yet."""
NONE = -1

LEAST_GAP = (0.01, 0.02, 0.005, 0.005)
"""By kind. As examples: 2% of values go missing; a shift of 0.3σ; a clean boundary passes 1% of the
rows; two even classes become 57% and 43%."""
MULTIPLE = 10.0
"""Of the ordinary gap. Gaps grow as squares, so this is about three standard deviations."""
MEMORY = 64
"""The ordinary gap is a mean over about this many tests."""
WARM_UP = 3
"""Tests that only teach."""


@kernel
def bar(chance: float, kind: int, ordinary: float, lessons: int) -> float:
    """The gap that counts as a change. Ordinary gaps are odds, so that it stays in reach."""
    odds = max(ordinary, 0.0) * MULTIPLE * (1 + WARM_UP / max(lessons, 1))
    return max(LEAST_GAP[kind], chance + (1 - chance) * odds / (1 + odds)) if chance < 1 else 2.0


@kernel
def _judge(gaps: Floats, ordinary: Floats, lessons: int, learn: bool) -> int:
    """The kind of change that `gaps` show, or NONE. With `learn`, they adjust `ordinary`."""
    found, values_stirred = NONE, False
    for kind in range(KINDS):
        gap, chance = gaps[kind, GAP], gaps[kind, CHANCE]
        if chance >= 1:
            continue
        limit = bar(chance, kind, ordinary[kind], lessons) if lessons >= WARM_UP else 1.0
        if kind == VALUES:
            values_stirred = gap > 0.4 * limit
        if gap > limit and found == NONE:
            # Values that move often leave the classes lying differently. They are the cause.
            found = VALUES if kind == BOUNDARY and values_stirred else kind
        if learn:
            gap = min(max(gap, -chance / 4), limit, 0.9)
            ordinary[kind] += (gap / (1 - gap) - ordinary[kind]) / min(lessons + 1, MEMORY)
    return found


@kernel
def _add(source: Floats, share: float, target: Floats) -> None:
    for c in range(source.shape[0]):
        for i in range(source.shape[1]):
            target[c, i] += share * source[c, i]


@kernel
def scan(
    values: Floats,
    labels: Codes,
    weights: Floats,
    start: int,
    seen: int,
    kept: Floats,
    kept_labels: Codes,
    kept_weights: Floats,
    edges: Floats,
    tables: Floats,
    ordinary: Floats,
    lessons: Ints,
    ages: Ints,
    due: Ints,
    found: Ints,
) -> tuple[int, bool]:
    """Take rows from `start` on, until a block leaves an attribute changed or `due` for a visit.

    Returns the next row, and whether such a block came. `Watch` describes the arrays.
    """
    classes = tables.shape[2]
    while start < len(labels):
        at = seen % KEPT_ROWS
        rows = min(BLOCK - at % BLOCK, len(labels) - start)
        for slot in range(1, len(kept)):
            source, target = values[slot - 1, start:], kept[slot, at:]
            for i in range(rows):
                target[i] = source[i]
        for i in range(rows):
            kept_labels[at + i], kept_weights[at + i] = labels[start + i], weights[start + i]
        start += rows
        seen += rows
        if seen % BLOCK:
            break

        first, last = at + rows - BLOCK, at + rows
        votes, work = np.empty(BLOCK), np.empty(BLOCK, np.int32)
        cast_votes(kept_weights[first:last], votes)
        block, gaps = np.empty((classes, COLUMNS)), np.empty((KINDS, 2))
        sums = np.empty((2, classes + COLUMNS))
        visit = False
        for slot in range(len(kept)):
            column, shares = kept[slot, first:last], slot == SHARES
            if ages[slot] == ASLEEP:
                if column[0] != column[0]:  # a block that it joins halfway is not typical
                    for value in column:
                        if value == value:
                            ages[slot] = 0
                    continue
                ages[slot] = 0
            ages[slot] += 1
            age, usual, taught = ages[slot], ordinary[slot], lessons[slot]
            filling, recent = tables[slot, FILLING], tables[slot, RECENT]
            kind, scale = NONE, SUDDEN
            if age > 1:
                block[:] = 0.0
                tally(column, kept_labels[first:last], votes, edges[slot], work, block)
                measure_gaps(block, recent, shares, sums, gaps)
                kind = _judge(gaps, usual[SUDDEN], taught[SUDDEN], True)
                taught[SUDDEN] += 1
                _add(block, 1.0, filling)
            if kind == NONE and age > SPAN and age % SPAN == 0:
                if taught[BRISK] == 0:  # spans vary no more than blocks do
                    for k in range(KINDS):
                        usual[BRISK, k] = usual[SUDDEN, k]
                    taught[BRISK] = WARM_UP
                measure_gaps(filling, recent, shares, sums, gaps)
                kind, scale = _judge(gaps, usual[BRISK], taught[BRISK], True), BRISK
                taught[BRISK] += 1
                if kind == NONE:
                    earlier = tables[slot, EARLIER]
                    _add(recent, DRAIN, earlier)
                    _add(recent, -DRAIN, recent)
                    _add(filling, 1.0, recent)
                    filling[:] = 0.0
                    # A creep must not teach the bar that it has to pass, so spans set it.
                    measure_gaps(recent, earlier, shares, sums, gaps)
                    kind, scale = _judge(gaps, usual[BRISK], taught[BRISK], False), SLOW
            found[slot, 0], found[slot, 1] = kind, scale
            visit |= kind != NONE or age == due[slot]
        if visit:
            return start, True
    return start, False


@kernel
def cast_votes(weights: Floats, votes: Floats) -> None:
    """Scale weights so that the heaviest row counts once: a repeat is no new evidence."""
    heaviest = 5e-324
    for weight in weights:
        heaviest = max(heaviest, weight)
    for i in range(len(weights)):
        votes[i] = weights[i] / heaviest
