"""Ameva: the most χ² for the fewest bins."""

from dataclasses import dataclass
from typing import ClassVar

from streamdisc.algorithms.greedy import GreedyAlgorithm, classes_in
from streamdisc.algorithms.pearson import SMOOTHING, chi_square
from streamdisc.types import Floats


@dataclass(frozen=True)
class Ameva(GreedyAlgorithm):
    """Maximises χ² per bin. It makes few bins, but at least as many as classes.

    Gonzalez-Abril, Cuberos, Velasco and Ortega (2009), "Ameva: an autonomous discretization
    algorithm".
    """

    name: ClassVar[str] = "ameva"
    uses_chi_square: ClassVar[bool] = True

    @staticmethod
    def measure(table: Floats) -> float:
        """`χ² / (k·(S − 1))` for `k` bins and `S` classes."""
        return chi_square(table, SMOOTHING) / (len(table) * max(classes_in(table) - 1, 1))
