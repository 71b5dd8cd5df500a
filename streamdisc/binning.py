"""Which bin a value falls in, and how much weight each bin holds."""

import numpy as np

from streamdisc.compiled import inlined, kernel
from streamdisc.types import Cells, Codes, Floats, Ints

MISSING = -1
"""The index of a missing value. Special value `k` has index `MISSING - 1 - k`."""

BLOCK = 256
"""Rows that kernels take at a time. Decisions about drift fall on its multiples."""

_FEW_CUTS = 64


@kernel
def locate(cuts: Floats, values: Floats, out: Codes) -> None:
    """Write how many `cuts` lie below each value, or MISSING for NaN. Best on about BLOCK values.

    Both searches sweep all the values at each step, so they have no branch to mispredict and the
    compiler can vectorise them.
    """
    n, size = len(values), len(cuts)
    for j in range(n):
        out[j] = 0
    if size <= _FEW_CUTS:
        for i in range(0, size, 4):
            a = cuts[i]
            b = cuts[i + 1] if i + 1 < size else np.inf
            c = cuts[i + 2] if i + 2 < size else np.inf
            d = cuts[i + 3] if i + 3 < size else np.inf
            for j in range(n):
                v = values[j]
                out[j] += (a < v) + (b < v) + (c < v) + (d < v)
    else:
        while size > 0:
            half = np.uint32(max(size // 2, 1))
            ahead = cuts[half - 1 :]
            for j in range(n):
                out[j] += half * (ahead[np.uint32(out[j])] < values[j])
            size -= int(half)
    for j in range(n):
        out[j] = out[j] if values[j] == values[j] else MISSING


@inlined
def set_apart(special: Floats, values: Floats, out: Codes) -> None:
    """Overwrite the index of each value that is special."""
    for k in range(len(special)):
        for j in range(len(values)):
            if values[j] == special[k]:
                out[j] = MISSING - 1 - k


@inlined
def share_below(low: float, high: float, point: float) -> float:
    """The share of the finite range from `low` to `high` that lies below `point`."""
    if high - low < np.inf:
        return (point - low) / (high - low)
    return (point / 2 - low / 2) / (high / 2 - low / 2)


def count_bins(cells: Cells, cuts: tuple[float, ...] | Floats) -> Floats:
    """The weight of each class in each bin. A cell that straddles a cut is shared by width."""
    return _count_bins(*cells, np.asarray(cuts, dtype=np.float64))


@kernel
def _count_bins(lows: Floats, highs: Floats, counts: Floats, cuts: Floats) -> Floats:
    table = np.zeros((len(cuts) + 1, counts.shape[1]))
    b = 0
    for i in range(len(lows)):
        given = 0.0
        while b < len(cuts) and cuts[b] < highs[i]:
            if cuts[b] > lows[i]:
                share = share_below(lows[i], highs[i], cuts[b])
                for c in range(counts.shape[1]):
                    table[b, c] += (share - given) * counts[i, c]
                given = share
            b += 1
        for c in range(counts.shape[1]):
            table[b, c] += (1 - given) * counts[i, c]
    return table


@kernel
def gather_columns(values: Floats, sources: Ints, start: int, out: Floats) -> None:
    """Copy rows from `start` on: `out[a]` gets `values[sources[a]]`, or NaN where that is -1."""
    step = 32 if values.strides[1] > values.strides[0] else out.shape[1]  # stay in cache
    for first in range(0, out.shape[1], max(step, 1)):
        last = min(first + step, out.shape[1])
        for a in range(len(sources)):
            if sources[a] < 0:
                out[a, first:last] = np.nan
                continue
            source = np.uint64(sources[a])
            for j in range(first, last):
                out[a, np.uint64(j)] = values[source, np.uint64(start + j)]
