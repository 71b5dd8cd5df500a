"""The top-down search that CAIM, CACC and Ameva share.

Each of their scores rises and falls with a *statistic* of the table over a *penalty* for its number
of bins. The statistic is a sum over bins, so a cut changes only its own bin's term: the search
keeps each bin's best cut in a queue, and a step reads only the bin that it splits.

    dominance = Σ_bins max_c(n_c)² / n
    χ²        = N · (Σ_classes Σ_bins (n_c² / n) / N_c − 1)

Both are written below as `Σ_c scales[c] · terms[c]`, with `terms` summed over bins.
"""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from streamdisc.algorithms import tournament
from streamdisc.algorithms.base import TIE, Limits, Split, TallyAlgorithm
from streamdisc.algorithms.pearson import SMOOTHING
from streamdisc.algorithms.tally import Entries, Tally
from streamdisc.compiled import kernel
from streamdisc.types import Codes, Floats, Ints


class GreedyAlgorithm(TallyAlgorithm):
    """Add the cut that scores best, while the score rises or there are fewer bins than classes."""

    uses_chi_square: ClassVar[bool]
    """Whether the statistic is χ² or dominance."""

    @staticmethod
    @abstractmethod
    def measure(table: Floats) -> float:
        """The paper's criterion."""

    @staticmethod
    def penalty(bins: Floats) -> Floats:
        """What the statistic is divided by, for each number of bins."""
        return bins

    def search(self, tally: Tally, limits: Limits) -> Split:
        penalties = self.penalty(np.arange(min(limits.max_bins or tally.cells, tally.cells) + 1.0))
        starts = _search(*tally, self.uses_chi_square, penalties, limits.least_weight(tally.total))
        starts.sort()
        return Split(starts)

    def score(self, table: Floats) -> float:
        """The criterion. The search insists on a bin per class, so any lacking count as empty."""
        table = np.ascontiguousarray(table, np.float64)
        lacking = classes_in(table) - len(table)
        return self.measure(np.pad(table, ((0, lacking), (0, 0))) if lacking > 0 else table)


def classes_in(table: Floats) -> int:
    """The number of classes that have any weight."""
    return int(np.count_nonzero(table.sum(axis=0)))


@kernel
def _search(
    offsets: Ints,
    classes: Codes,
    weights: Floats,
    totals: Floats,
    chi: bool,
    penalties: Floats,
    least: float,
) -> Ints:
    """The cells that start bins, in the order found. A bin goes by the cell it starts with."""
    entries: Entries = (offsets, classes, weights)
    cells, width, seen, total = len(offsets) - 1, len(totals), 0, 0.0
    for weight in totals:
        seen, total = seen + (weight > 0), total + weight
    smoothing, baseline = (SMOOTHING, 1.0) if chi else (0.0, 0.0)
    padding = seen * smoothing
    terms, scales, counts, sums = np.zeros(width), np.ones(width), np.empty(width), np.empty(cells)
    ends = np.empty(cells, np.int64)
    cuts, searched_at = np.empty_like(ends), np.empty_like(ends)
    queue = tournament.build(np.full(cells, np.inf))

    def rescale(bins: int) -> float:
        """Set `scales` for a table of so many bins, and weigh `terms` by them."""
        result = -baseline
        for c in range(width):
            if chi:
                scales[c] = 1 / (totals[c] + bins * smoothing) if totals[c] > 0 else 0.0
            result += scales[c] * terms[c]
        return result

    def factor(bins: int) -> float:
        return (total + bins * padding if chi else 1.0) / penalties[bins]

    starts, bins = np.empty(len(penalties), np.int64), 1
    starts[0], ends[0], searched_at[0] = 0, cells, 0
    _add_terms(entries, starts[0], cells, chi, padding, 1.0, counts, terms)
    score = rescale(bins) * factor(bins)
    tournament.update(queue, 0, -np.inf)
    while bins + 1 < len(penalties):
        # Smoothing shrinks `scales` a little with each bin, so a gain found at an earlier step is
        # only an upper bound. A bin that reaches the front with one is searched again.
        statistic = rescale(bins + 1)
        while queue[1] < np.inf:
            margin = _margin(statistic - queue[1]) if queue[1] > -np.inf else 0.0
            first = tournament.first_at_most(queue, queue[1] + margin)
            if searched_at[first] == bins:
                break
            cuts[first], gain = _best_cut(
                entries, first, ends[first], chi, padding, least, statistic, scales, counts, sums
            )
            searched_at[first] = bins
            tournament.update(queue, first, -gain)
        else:
            break
        cut, end = cuts[first], ends[first]
        for start, stop, sign in ((first, end, -1.0), (first, cut, 1.0), (cut, end, 1.0)):
            _add_terms(entries, start, stop, chi, padding, sign, counts, terms)
        new_score = rescale(bins + 1) * factor(bins + 1)
        if bins >= seen and not new_score > score + _margin(abs(score)):
            break
        starts[bins], score, bins = cut, new_score, bins + 1
        for start, stop in ((first, cut), (cut, end)):
            ends[start], searched_at[start] = stop, 0
            tournament.update(queue, start, -np.inf if stop - start > 1 else np.inf)
    return starts[1:bins]


@kernel
def _margin(statistic: float) -> float:
    """How far apart two gains may be and still tie. χ² is a difference of numbers near one."""
    return TIE * max(statistic, 0.0) + 1e-14


@kernel
def _add_terms(
    entries: Entries,
    first: int,
    end: int,
    chi: bool,
    padding: float,
    sign: float,
    counts: Floats,
    terms: Floats,
) -> None:
    """Add one bin's share to `terms`, or take it away."""
    offsets, classes, weights = entries
    counts[:] = SMOOTHING if chi else 0.0
    weight, largest = padding, 0.0
    for e in range(np.uint64(offsets[first]), np.uint64(offsets[end])):
        counts[np.uint32(classes[e])] += weights[e]
        weight += weights[e]
    for c in range(len(counts)):
        largest = max(largest, counts[c])
        if chi:
            terms[c] += sign * counts[c] ** 2 / weight
    if not chi:
        terms[0] += sign * largest**2 / weight


@kernel
def _best_cut(
    entries: Entries,
    first: int,
    end: int,
    chi: bool,
    padding: float,
    least: float,
    statistic: float,
    scales: Floats,
    counts: Floats,
    sums: Floats,
) -> tuple[int, float]:
    """The cut of one bin that adds most to `statistic`, and how much: -inf if none is allowed."""
    offsets, classes, weights = entries
    whole, best = 0.0, -np.inf
    for upward in (True, False):  # the term of the side below each cut, then of the side above
        weight = squares = 0.0
        for c in range(len(counts)):
            counts[c] = SMOOTHING if chi else 0.0
            squares += scales[c] * counts[c] ** 2
        for step in range(end - first):
            cell = first + step if upward else end - 1 - step
            at = np.uint64(cell)
            for e in range(np.uint64(offsets[at]), np.uint64(offsets[np.uint64(cell + 1)])):
                own = np.uint32(classes[e])
                before, after = counts[own], counts[own] + weights[e]
                counts[own], weight = after, weight + weights[e]
                if chi:
                    squares += scales[own] * weights[e] * (before + after)
                else:
                    squares = max(squares, after * after)
            whole = squares / (weight + padding)
            term = whole if weight >= least else -np.inf
            if upward:
                sums[at] = term
            elif cell > first:
                sums[np.uint64(cell - 1)] += term
                best = max(best, sums[np.uint64(cell - 1)])
    cut, enough = first + 1, best - _margin(statistic + best - whole)
    while cut + 1 < end and sums[np.uint64(cut - 1)] < enough:
        cut += 1
    return cut, best - whole if np.isfinite(best - whole) else -np.inf
