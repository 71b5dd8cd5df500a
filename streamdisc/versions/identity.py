"""Representatives: numbers that stand for bins, and outlive small moves of their cuts."""

import math
import sys
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from streamdisc.binning import count_bins
from streamdisc.compiled import kernel
from streamdisc.types import Cells, Floats
from streamdisc.versions.bins import Bins

_LARGEST = sys.float_info.max
_MIDDLE = (0.35, 0.65)
"""The quantiles of a bin between which its representative is chosen."""


def representatives(
    cells: Cells, cuts: tuple[float, ...], special: tuple[float, ...], previous: Bins | None
) -> tuple[float, ...]:
    """For each bin, a number inside it that is no special value.

    It is that of a previous bin if it lies inside this one and the two hold mostly the same rows
    (a Jaccard overlap above a half). Otherwise it is the shortest decimal near the bin's median.
    """
    if not cuts and not len(cells.lows):
        return previous.representatives if previous and not previous.cuts else (0.0,)
    below = _weight_below(cells, cuts)
    kept = _inherited(cuts, below, previous, cells) if previous and previous.counts.any() else {}
    if len(kept) <= len(cuts):
        middles = _middles(*cells, np.array(below), *_MIDDLE).tolist()
        for b, (low, high) in enumerate(pairwise((-math.inf, *cuts, math.inf))):
            if b not in kept:
                kept[b] = _choose(low, high, *middles[b])
                while kept[b] in special and math.nextafter(kept[b], -math.inf) > low:
                    kept[b] = math.nextafter(kept[b], -math.inf)
    return tuple(kept[b] for b in range(len(cuts) + 1))


def _weight_below(cells: Cells, cuts: tuple[float, ...]) -> list[float]:
    return [0.0, *count_bins(cells, cuts).sum(axis=1).cumsum().tolist()]


def _inherited(
    cuts: tuple[float, ...], below: list[float], previous: Bins, cells: Cells
) -> dict[int, float]:
    old_below = _weight_below(cells, previous.cuts)
    kept = {}
    for old, number in enumerate(previous.representatives):
        b = bisect_right(cuts, math.nextafter(number, -math.inf))
        start, stop, old_start, old_stop = (
            below[b],
            below[b + 1],
            old_below[old],
            old_below[old + 1],
        )
        both = min(stop, old_stop) - max(start, old_start)
        if both > (max(stop, old_stop) - min(start, old_start)) / 2 * (1 + 1e-9):
            kept[b] = number
    return kept


@kernel
def _middles(
    lows: Floats, highs: Floats, counts: Floats, below: Floats, first: float, last: float
) -> Floats:
    """For each bin, its values at the quantiles `first` and `last`. NaN if it is empty."""
    middles = np.full((len(below) - 1, 2), np.nan)
    i, through = -1, 0.0
    for b in range(len(middles)):
        weight = below[b + 1] - below[b]
        for side in range(2 if weight > 0 else 0):
            while i < len(lows) - 1 and through <= below[b] + (last if side else first) * weight:
                i += 1
                for c in range(counts.shape[1]):
                    through += counts[i, c]
            middles[b, side] = highs[i] if side else lows[i]
    return middles


def _choose(low: float, high: float, start: float, stop: float) -> float:
    """A short finite number in the bin `(low, high]`, from `start` to `stop` if that can be."""
    if not (low < start <= stop <= high and math.isfinite(stop - start)):
        if math.isfinite(start) and low < start <= high:
            return start
        # The bin is empty, or its middle is infinite: take a stretch next to a finite end.
        if math.isfinite(low) and math.isfinite(high):
            start, stop = low * 0.75 + high * 0.25, low * 0.25 + high * 0.75
        elif math.isfinite(low):
            start, stop = low + max(abs(low), 1) / 4, low + max(abs(low), 1)
        elif math.isfinite(high):
            start, stop = high - max(abs(high), 1), high - max(abs(high), 1) / 4
        else:
            return 0.0
        if not (low < start <= stop <= high and math.isfinite(stop - start)):
            return min(high, _LARGEST)
    if start == stop or max(-start, stop) > _LARGEST / 100:
        return start
    digits, middle = -math.floor(math.log10(stop - start)), start / 2 + stop / 2
    for rounded in (round(middle, digits - 1), round(middle, digits)):
        if start <= rounded <= stop:
            return rounded + 0.0
    return start
