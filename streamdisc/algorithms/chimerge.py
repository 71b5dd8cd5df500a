"""ChiMerge: merge neighbours until every pair differs significantly in its classes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from streamdisc.algorithms.base import Limits, Split, TallyAlgorithm, check_parameter
from streamdisc.algorithms.greedy import classes_in
from streamdisc.algorithms.merging import Criterion, merge
from streamdisc.algorithms.pearson import SMOOTHING, chi_square, threshold
from streamdisc.algorithms.tally import Tally
from streamdisc.types import Floats


@dataclass(frozen=True)
class ChiMerge(TallyAlgorithm):
    """Start from a bin per value, and merge the neighbours of least χ² until it is significant.

    The test takes no account of how many pairs are tried, so the bins grow in number with the
    distinct values. On a large table, lower `alpha` or set `max_bins`.

    >>> ChiMerge(alpha=0.01).split(np.array([[9, 0], [8, 1], [1, 9]]), Limits()).starts
    array([2])

    Kerber (1992), "ChiMerge: discretization of numeric attributes".
    """

    name: ClassVar[str] = "chimerge"
    alpha: float = 0.05
    """The significance level. A lower one gives fewer bins."""

    def __post_init__(self) -> None:
        check_parameter(self, "alpha", 1e-300, 1)

    def search(self, tally: Tally, limits: Limits) -> Split:
        classes = tally.classes_seen
        limit = threshold(self.alpha, classes - 1)
        starts = merge(tally, Criterion.least_chi_square(classes, limit), limits)
        if len(starts):
            return Split(starts)
        return Split(starts, f"no neighbouring bins differ at significance {self.alpha:g}")

    def score(self, table: Floats) -> float:
        """The table's χ², less the threshold that each cut had to pass."""
        table = np.ascontiguousarray(table, np.float64)
        limit = threshold(self.alpha, classes_in(table) - 1)
        return chi_square(table, SMOOTHING) - limit * (len(table) - 1)
