"""The arrays that hold a naive Bayes model, and making room in them.

A *term* is one source of evidence: the class shares, the previous label, an attribute or a pair of
attributes. A row falls in at most one *slot* of each term: a bin, a nominal value or a square of a
pair's grid. Each slot counts the classes once for every *memory*: a long one, then those that fade.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamdisc.types import Codes, Floats, Ints

PRIOR, PREVIOUS, COMMON, NOMINAL, NUMERIC, PAIR = range(6)
"""The kinds of term. The first three are also the first three terms. COMMON has no slots, only
weights that are added to those of every attribute, and so are learned sooner."""

HALF_LIVES = (np.inf, 200.0, 15.0)
"""Of each memory, in rows."""
WIDTHS = (0.5, 2.5)
"""A bin's counts are shared with its neighbours in bell curves this many bins wide: a narrow
*smoothing* that keeps edges, and a wide one that finds trends in few rows."""
RECENT_ROWS = 4096
"""How many rows are kept, to count again when the cuts move."""
GRID = 8
"""A pair's slots are the squares of a GRID by GRID table of its two attributes' quantiles."""

TERM = np.dtype(
    [
        ("kind", np.int32),
        ("first", np.int32),  # its first slot, where its slots are in order
        ("size", np.int32),  # how many of those are in use, else 1; at 0 the term is silent
        ("source", np.int32),  # its column in a row; for a pair, its first attribute's term
        ("partner", np.int32),  # a pair's second attribute's term
    ]
)
SLOT = np.dtype(
    [
        ("cut", np.float64),  # a bin's upper end
        ("quantile", np.int64),  # a bin's place on the GRID
        ("squares", np.float64),  # AdaGrad's sum for the slot's correction
    ]
)


class Tables(NamedTuple):
    """What a prediction reads. The arrays have spare room, which is all zeros."""

    terms: NDArray[np.void]
    slots: NDArray[np.void]
    counts: Floats
    """By slot, memory, smoothing and class, in the units of `units`."""
    totals: Floats
    """By term, memory and class. Rows with no slot count too, so being present is evidence."""
    units: Floats
    """What a weight of 1 adds to each memory. A memory fades by this growing."""
    weights: Floats
    """By term, memory and smoothing: what is added to plain naive Bayes's weights."""
    squares: Floats
    """AdaGrad's sum for each of `weights`."""
    corrections: Floats
    """Added to the score, by slot and class."""


class Recent(NamedTuple):
    """The last rows learned. Row number `i` is at `i % RECENT_ROWS`."""

    values: Floats
    labels: Codes
    weights: Floats
    tally: Ints
    """How many rows have been learned, and how many came just after a row of another class."""


def empty_tables(memories: int) -> Tables:
    smoothings = len(WIDTHS)
    return Tables(
        terms=np.zeros(0, TERM),
        slots=np.zeros(0, SLOT),
        counts=np.zeros((0, memories, smoothings, 0)),
        totals=np.zeros((0, memories, 0)),
        units=np.ones(memories),
        weights=np.zeros((0, memories, smoothings)),
        squares=np.zeros((0, memories, smoothings)),
        corrections=np.zeros((0, 0)),
    )


def empty_recent() -> Recent:
    rows = RECENT_ROWS
    return Recent(
        np.zeros((rows, 0)), np.zeros(rows, np.int32), np.zeros(rows), np.zeros(2, np.int64)
    )


def with_room(array: Any, axis: int, length: int, fill: float = 0) -> Any:
    """`array`, at least `length` long on `axis`. It grows by a share, so copies are rare."""
    if length <= array.shape[axis]:
        return array
    shape = list(array.shape)
    shape[axis] = max(length, shape[axis] * 3 // 2)
    grown = np.full(shape, fill, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def tables_with_room(tables: Tables, terms: int, slots: int, classes: int) -> Tables:
    return Tables(
        terms=with_room(tables.terms, 0, terms),
        slots=with_room(tables.slots, 0, slots),
        counts=with_room(with_room(tables.counts, 0, slots), 3, classes),
        totals=with_room(with_room(tables.totals, 0, terms), 2, classes),
        units=tables.units,
        weights=with_room(tables.weights, 0, terms),
        squares=with_room(tables.squares, 0, terms),
        corrections=with_room(with_room(tables.corrections, 0, slots), 1, classes),
    )
