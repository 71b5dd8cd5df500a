"""CACC: the greatest contingency coefficient, with a light penalty on the number of bins."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from streamdisc.algorithms.greedy import GreedyAlgorithm
from streamdisc.algorithms.pearson import SMOOTHING, chi_square
from streamdisc.types import Floats


@dataclass(frozen=True)
class CACC(GreedyAlgorithm):
    """Class-attribute contingency coefficient. On noise it cuts without end: set `max_bins`.

    Tsai, Lee and Yang (2008), "A discretization algorithm based on class-attribute contingency
    coefficient".
    """

    name: ClassVar[str] = "cacc"
    uses_chi_square: ClassVar[bool] = True

    @staticmethod
    def measure(table: Floats) -> float:
        """`sqrt(y / (y + N))` with `y = χ² / ln(k + 1)`, for `k` bins that weigh `N` in all."""
        y = chi_square(table, SMOOTHING) / math.log(len(table) + 1)
        return math.sqrt(y / (y + table.sum())) if y else 0.0

    @staticmethod
    def penalty(bins: Floats) -> Floats:
        return np.log1p(bins)
