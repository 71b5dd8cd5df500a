"""Class entropy, and the cut that leaves the least of it.

*Information* is entropy times weight, in nats: `n log n − Σ n_c log n_c`. What a cut leaves is the
information of its two sides together. It is worked out for many cuts at once from *running
counts*: a column for each cut with the weight below it, a row for each class, and a last row for
all classes.

A small attribute keeps a column for every cell. A large one keeps one for each *block* of `stride`
cells, and opens only the blocks where a lower bound says that the best cut might be.
"""

import math
from functools import partial

import numpy as np

from streamdisc.algorithms.base import TIE
from streamdisc.algorithms.tally import Entries
from streamdisc.compiled import inlined, kernel
from streamdisc.types import Floats

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SERIES = tuple(2 / odd for odd in range(17, 0, -2))


@partial(kernel, fastmath={"contract"}, forceinline=True)
def _log(x: float) -> float:
    """`math.log` to rounding error, in a form that compiles to vector code. Finite at zero."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _SERIES:
        series = series * (s * s) + coefficient
    return np.int32(exponent) * math.log(2) + s * series  # type: ignore[return-value]


@partial(kernel, fastmath={"contract"}, forceinline=True)
def _both_sides(low: float, cut: float, high: float) -> float:
    """`n log n` for the weight on each side of a cut, from three running counts."""
    return (cut - low) * _log(cut - low) + (high - cut) * _log(high - cut)


@kernel
def summarise(counts: Floats) -> tuple[float, int, float]:
    """The weight, the number of classes present and the information of one bin."""
    weight, present, terms = 0.0, 0, 0.0
    for count in counts:
        if count > 0:
            weight, present, terms = weight + count, present + 1, terms + count * math.log(count)
    return weight, present, weight * math.log(weight) - terms if present > 1 else 0.0


def block_size(cells: int, width: int) -> int:
    """The stride. Bounds pay only on many cells, and running counts must stay small."""
    return 1 if cells <= 8192 and cells * width <= 1 << 22 else max(64, width // 2)


@kernel
def accumulate(entries: Entries, first: int, stride: int, counts: Floats, running: Floats) -> None:
    """Fill `running` for every `stride`-th cell from `first`, below which lie `counts`."""
    offsets, classes, weights = entries
    cells, total = len(offsets) - 1, counts[-1]
    start = np.uint64(offsets[first])
    for column in range(running.shape[1]):
        stop = np.uint64(offsets[np.uint64(min(first + column * stride, cells))])
        for e in range(start, stop):
            counts[np.uint32(classes[e])] += weights[e]
            total += weights[e]
        for c in range(len(counts) - 1):
            running[c, column] = counts[c]
        running[-1, column], start = total, stop


@inlined
def counts_below(entries: Entries, running: Floats, stride: int, cell: int, out: Floats) -> None:
    """Write the running counts of any one cell."""
    offsets, classes, weights = entries
    block = cell // stride
    for c in range(len(out)):
        out[c] = running[c, block]
    for e in range(offsets[block * stride], offsets[cell]):
        out[classes[e]] += weights[e]
        out[-1] += weights[e]


@kernel
def scan(
    running: Floats, first: int, stop: int, low: Floats, high: Floats, least: float, left: Floats
) -> float:
    """Write what the cuts in columns `first:stop` leave of the bin from `low` to `high`.

    It is infinite for a cut with less than `least` on a side. Returns the smallest.
    """
    size, at, last = np.uint64(stop - first), np.uint64(first), np.uint64(len(low) - 1)
    bottom, top = low[last], high[last]
    for i in range(size):
        cut = running[last, at + i]
        allowed = min(cut - bottom, top - cut) >= least
        left[i] = _both_sides(bottom, cut, top) + (0.0 if allowed else np.inf)
    for c in range(last):
        bottom, top = low[c], high[c]
        if top > bottom:
            for i in range(size):
                left[i] -= _both_sides(bottom, running[c, at + i], top)
    # Floats that are not negative are ordered as their bits are, and integers compare in vectors.
    smallest = np.float64(np.inf).view(np.int64)
    for i in range(size):
        smallest = min(smallest, np.float64(left[i]).view(np.int64))
    return np.int64(max(smallest, 0)).view(np.float64)


@kernel
def _bound(
    running: Floats, first: int, stop: int, low: Floats, high: Floats, least: float, bounds: Floats
) -> None:
    """Write, for blocks `first:stop`, a figure that no cut within them can leave less than.

    The `n log n` of the two sides' weights is convex, so it lies above its tangent. With the
    tangent in its place, what a cut leaves is a sum of one concave function for each class, and
    each of those is least at one end of the block.
    """
    size, at, last = np.uint64(stop - first), np.uint64(first), np.uint64(len(low) - 1)
    after = np.uint64(first + 1)
    slopes = np.empty(stop - first)
    bottom, top = low[last], high[last]
    for i in range(size):
        start, end = running[last, at + i], running[last, after + i]
        middle = (start + end) / 2
        slopes[i] = _log(middle - bottom) - _log(top - middle)
        tangent = _both_sides(bottom, middle, top) - slopes[i] * (middle - start)
        bounds[i] = tangent + (0.0 if min(end - bottom, top - start) >= least else np.inf)
    for c in range(last):
        bottom, top = low[c], high[c]
        if top > bottom:
            for i in range(size):
                start, end = running[c, at + i], running[c, after + i]
                at_end = slopes[i] * (end - start) - _both_sides(bottom, end, top)
                bounds[i] += min(-_both_sides(bottom, start, top), at_end)


@inlined
def first_within(left: Floats, smallest: float) -> int:
    """The first position that ties with `smallest`."""
    i = np.uint64(0)
    while left[i] > smallest * (1 + TIE):
        i += np.uint64(1)
    return np.int64(i)  # type: ignore[return-value]


@kernel
def search_blocks(
    entries: Entries,
    running: Floats,
    stride: int,
    first: int,
    stop: int,
    low: Floats,
    high: Floats,
    least: float,
) -> tuple[int, float]:
    """The best of the cuts below cells `first:stop`, and what it leaves."""
    head, tail = first // stride, (stop - 1) // stride
    blocks, left = np.empty(tail - head + 1), np.empty(stride)
    counts, opened = np.empty(len(low)), np.empty((len(low), stride))

    def scan_block(block: int) -> tuple[int, float]:
        origin = block * stride
        for c in range(len(counts)):
            counts[c] = running[c, block]
        accumulate(entries, origin, np.int64(1), counts, opened)
        start, end = max(first - origin, 0), min(stop - origin, stride)
        return origin + start, scan(opened, start, end, low, high, least, left)

    smallest = scan(running, head + 1, tail + 1, low, high, least, blocks)
    _bound(running, head + 1, max(tail, head + 1), low, high, least, blocks[1:])
    blocks[0] = blocks[-1] = -np.inf  # they reach past the bin, so they have no bound
    rounding = 1e-12 * high[-1]
    for i in range(len(blocks)):
        if blocks[i] < smallest * (1 + TIE) + rounding:
            blocks[i] = scan_block(head + i)[1]
            smallest = min(smallest, blocks[i])
    smallest = blocks.min()
    start = scan_block(head + first_within(blocks, smallest))[0]
    return start + first_within(left, smallest), smallest
