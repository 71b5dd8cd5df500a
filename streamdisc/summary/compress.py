"""Which neighbouring cells merge when there are too many, and which must open again.

Merging by weight alone blurs sharp class boundaries. Merging by class alone lets alike cells grow
until they hide whatever comes later. So the cost of a merge has three parts:

- how surely the two cells differ in class shares, which spares boundaries;
- how many rows the gap between them would hold at their density, which spares spikes, outliers and
  empty stretches, and keeps the values within a cell roughly even, as opening it assumes;
- the square of their weight, which decides among the rest.

The first two are capped, so no cell grows past several times the mean weight by merging.
"""

import numpy as np
from numpy.typing import NDArray

from streamdisc.binning import share_below
from streamdisc.compiled import inlined, kernel
from streamdisc.types import Cells, Floats

_MOST_CONTRAST = 30.0
_MOST_GAP = 12.0
_GAP_PRICE = 0.5
_WEIGHT_PRICE = 0.5
_REACH = 4
_SHARP = 25.0


def compress(cells: Cells, capacity: int) -> Cells:
    """Merge the cheapest pairs, in rounds, until at most `capacity` cells are left."""
    while len(cells.lows) > capacity:
        costs = _merge_costs(*cells, capacity)
        # Chosen pairs may overlap, so aim a little low; but never reach past the median cost.
        merges = min(len(cells.lows) - capacity + capacity // 8, len(costs) // 2)
        limit = np.partition(costs, merges - 1)[merges - 1]
        cells = Cells(*_merge_pairs(*cells, costs, limit, merges))
    return cells


@inlined
def _contrast(left: float, right: float, overlap: float) -> float:
    """The Freeman-Tukey statistic of two groups of rows, given sum(sqrt(left_c * right_c)).

    It is on the scale of chi-squared, but one row of a rare class cannot make it large.
    """
    return 8 * (left * right - overlap * np.sqrt(left * right)) / (left + right)


@kernel
def _merge_costs(lows: Floats, highs: Floats, counts: Floats, capacity: int) -> Floats:
    n, classes = counts.shape
    weights = np.zeros(n)
    for i in range(n):
        for c in range(classes):
            weights[i] += counts[i, c]
    mean = weights.sum() / capacity
    costs = np.empty(n - 1)
    for i in range(n - 1):
        overlap, present = 0.0, 0
        for c in range(classes):
            overlap += np.sqrt(counts[i, c] * counts[i + 1, c])
            present += counts[i, c] + counts[i + 1, c] > 0
        weight = weights[i] + weights[i + 1]
        contrast = _contrast(weights[i], weights[i + 1], overlap) / max(present - 1, 1)
        low, high = lows[i], highs[i + 1]
        gap = weight * (share_below(low, high, lows[i + 1]) - share_below(low, high, highs[i]))
        costs[i] = (
            min(contrast, _MOST_CONTRAST)
            + _GAP_PRICE * min(gap, _MOST_GAP)
            + _WEIGHT_PRICE * (weight / mean) ** 2
        )
        if low == -np.inf or high == np.inf:  # a cell has a width, so these stay alone
            costs[i] = np.inf
    return costs


@kernel
def _merge_pairs(
    lows: Floats, highs: Floats, counts: Floats, costs: Floats, limit: float, merges: int
) -> tuple[Floats, Floats, Floats]:
    n = len(lows)
    new_lows, new_highs, new_counts = np.empty(n), np.empty(n), np.empty(counts.shape)
    i = size = 0
    gave_way = False
    while i < n:
        cheap = i < n - 1 and merges > 0 and costs[i] <= limit
        gave_way = cheap and not gave_way and i < n - 2 and costs[i + 1] < costs[i]
        last = i + (cheap and not gave_way)
        new_lows[size], new_highs[size] = lows[i], highs[last]
        for c in range(counts.shape[1]):
            new_counts[size, c] = counts[i, c] + (last - i) * counts[last, c]
        merges -= last - i
        i, size = last + 1, size + 1
    return new_lows[:size], new_highs[:size], new_counts[:size]


@kernel
def beside_sharp_change(counts: Floats) -> NDArray[np.bool_]:
    """Which cells hold several classes and touch a point where the class shares jump.

    The jump probably lies inside one of them. It is found by comparing a few cells on each side,
    which notices it while they are still light.
    """
    n, classes = counts.shape
    contrasts, present = np.zeros(n + 2), np.zeros(n, np.int64)
    for i in range(n):
        for c in range(classes):
            present[i] += counts[i, c] > 0
    for i in range(_REACH, n - _REACH + 1):
        left = right = overlap = 0.0
        for c in range(classes):
            before = after = 0.0
            for k in range(_REACH):
                before += counts[i - 1 - k, c]
                after += counts[i + k, c]
            left, right, overlap = left + before, right + after, overlap + np.sqrt(before * after)
        contrasts[i] = _contrast(left, right, overlap) - 3 * max(present[i] - 2, 0)
    beside = np.zeros(n, np.bool_)
    for i in range(1, n):
        if contrasts[i] > max(_SHARP, contrasts[i - 1]) and contrasts[i] >= contrasts[i + 1]:
            beside[i - 1], beside[i] = present[i - 1] > 1, present[i] > 1
    return beside
