"""How far apart two tables of counts are, and how far chance alone would put them.

A table has a row for each class and a column for each bin; the last column counts missing values.
The gap between shares p and q is their triangular discrimination, ½ Σ (p − q)² / (p + q). It runs
from 0 to 1, needs no logarithm, is about a quarter of PSI when small, and for samples of one
population is distributed as chi-squared once scaled by their sizes.
"""

import numpy as np

from streamdisc.compiled import kernel
from streamdisc.types import Floats

MISSING, VALUES, BOUNDARY, CLASSES = range(4)
"""The rows of `measure_gaps`, in the order of `Kind`."""
KINDS = 4

GAP, CHANCE = range(2)
"""Its columns: the gap less what chance adds on average, and the most that chance would leave."""

SURPRISE = 15.0
"""Chance passes its bound less than once in exp(SURPRISE) tests (Laurent and Massart, 2000)."""


@kernel
def _chi_squared(a: Floats, b: Floats, bins: int) -> tuple[float, float, float]:
    """For the first `bins` counts: the statistic, its mean by chance, and its greatest value."""
    in_a = in_b = 0.0
    for i in range(bins):
        in_a += a[i]
        in_b += b[i]
    if min(in_a, in_b) < 1e-6:
        return 0.0, 0.0, 0.0
    # Half a row in each denominator keeps the statistic light-tailed where counts are small.
    per_a, per_b, half_row = 1 / in_a, 1 / in_b, 0.5 / min(in_a, in_b)
    squares = mean = 0.0
    for i in range(bins):
        p, q = a[i] * per_a, b[i] * per_b
        middle = (p + q) / 2
        inverse = 1 / (middle + half_row)
        squares += (p - q) ** 2 * inverse
        mean += middle * (1 - middle) * inverse
    rows = in_a * in_b / (in_a + in_b)
    return rows * squares, mean, 4 * rows


@kernel
def _record(gaps: Floats, kind: int, statistic: float, mean: float, most: float) -> None:
    if most < 1:
        gaps[kind, GAP], gaps[kind, CHANCE] = 0.0, np.inf
    else:
        gaps[kind, GAP] = min((statistic - mean) / most, 1.0)
        gaps[kind, CHANCE] = 2 * (np.sqrt(max(mean, 0.0) * SURPRISE) + SURPRISE) / most


@kernel
def measure_gaps(a: Floats, b: Floats, shares: bool, work: Floats, gaps: Floats) -> None:
    """Split the difference between tables `a` and `b` by kind.

    With `shares`, measure the class shares alone; without, everything else.
    `work` is scratch space, shaped (2, classes + bins).
    """
    classes, bins = a.shape[0], a.shape[1] - 1
    for kind in range(KINDS):
        gaps[kind, GAP], gaps[kind, CHANCE] = 0.0, np.inf
    all_a, all_b = work[0], work[1]
    if shares:
        for c in range(classes):
            all_a[c], all_b[c] = a[c, bins], b[c, bins]
        statistic, mean, most = _chi_squared(all_a, all_b, classes)
        _record(gaps, CLASSES, statistic, mean, most)
        return

    for i in range(bins + 1):
        all_a[i] = all_b[i] = 0.0
    within = within_mean = within_most = largest = 0.0
    for c in range(classes):
        for i in range(bins + 1):
            all_a[i] += a[c, i]
            all_b[i] += b[c, i]
        statistic, mean, most = _chi_squared(a[c], b[c], bins)
        within += statistic
        within_mean += mean
        within_most += most
        largest = max(largest, most)

    if within_most > 0:
        statistic, mean, most = _chi_squared(all_a, all_b, bins)
        _record(gaps, VALUES, statistic, mean, most)
        # New class shares move the values too, but leave each class's own values as they were.
        gaps[VALUES, GAP] = min(gaps[VALUES, GAP], (within - within_mean) / within_most)
        # The boundary is the rest: how much more the classes moved than the values as a whole.
        # It is sized by the smaller classes, so that a rare class can show.
        part, smaller = within_most / most, min(within_most, 2 * (within_most - largest))
        _record(gaps, BOUNDARY, within - part * statistic, within_mean - part * mean, smaller)

    for i in range(1, bins):
        all_a[0] += all_a[i]
        all_b[0] += all_b[i]
    all_a[1], all_b[1] = all_a[bins], all_b[bins]
    statistic, mean, most = _chi_squared(all_a, all_b, 2)
    _record(gaps, MISSING, statistic, mean, most)


def gaps_between(a: Floats, b: Floats, shares: bool) -> Floats:
    """`measure_gaps`, for callers outside a kernel."""
    gaps = np.empty((KINDS, 2))
    measure_gaps(a, b, shares, np.empty((2, sum(a.shape))), gaps)
    return gaps
