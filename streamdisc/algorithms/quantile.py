"""Bins of equal weight: an algorithm in its own right, and the way `min_bins` is met."""

import heapq
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from streamdisc.algorithms.base import TIE, Limits, Split, TallyAlgorithm
from streamdisc.algorithms.tally import Tally
from streamdisc.types import Floats, Ints

DEFAULT_BINS = 10


@dataclass(frozen=True)
class Quantile(TallyAlgorithm):
    """The unsupervised baseline: `max_bins` bins of equal weight, or ten.

    Each cut goes to the gap nearest its quantile, so a much repeated value leaves fewer bins.

    >>> Quantile().split(np.ones((9, 1)), Limits(max_bins=3)).starts
    array([3, 6])
    """

    name: ClassVar[str] = "quantile"
    supervised: ClassVar[bool] = False

    def search(self, tally: Tally, limits: Limits) -> Split:
        before = tally.weight_before()
        bins = limits.max_bins or max(DEFAULT_BINS, limits.min_bins or 0)
        return Split(np.array(_divide(before, bins, limits.least_weight(before[-1])), np.int64))

    def score(self, table: Floats) -> float:
        """The effective number of bins, `1 / Σ share²`. It falls 1% when they are 10% uneven."""
        weights = table.sum(axis=1)
        return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def fill(before: Floats, starts: Ints, limits: Limits) -> Ints:
    """Divide the heaviest bins evenly until there are `min_bins`, or none can be divided.

    `before` is the weight below each cell, and last the whole weight.
    """
    wanted = min(limits.min_bins or 1, limits.max_bins or len(before), len(before) - 1)
    least, found = limits.least_weight(before[-1]), starts.tolist()
    heaviest: list[tuple[float, int, int]] = []

    def offer(edges: list[int]) -> None:
        for first, end in pairwise(edges):
            heapq.heappush(heaviest, (before[first] - before[end], first, end))

    offer([0, *found, len(before) - 1])
    while heaviest and (lacking := wanted - 1 - len(found)) > 0:
        weight, first, end = heapq.heappop(heaviest)
        parts = min(max(round(-weight / before[-1] * wanted), 2), lacking + 1)
        if cuts := [first + cut for cut in _divide(before[first : end + 1], parts, least)]:
            found += cuts
            offer([first, *cuts, end])
    return np.array(sorted(found), np.int64)


def _divide(before: Floats, parts: int, least: float) -> list[int]:
    """Cut a run of cells into at most `parts` of nearly equal weight, none lighter than `least`."""
    low, high = before[0], before[-1]
    first = max(int(before.searchsorted(low + least)), 1)
    last = min(int(before.searchsorted(high - least, "right")), len(before) - 1) - 1
    if first > last:
        return []
    parts = min(parts, int((high - low) / least) if least else parts)
    targets = low + (high - low) / parts * np.arange(1, parts)
    above = before.searchsorted(targets).clip(1, len(before) - 1)
    below_is_nearer = targets - before[above - 1] <= (before[above] - targets) * (1 + TIE)
    cuts: list[int] = []
    for cut in dict.fromkeys((above - below_is_nearer).clip(first, last).tolist()):
        if not cuts or before[cut] - before[cuts[-1]] >= least:
            cuts.append(cut)
    return cuts
