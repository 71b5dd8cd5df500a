"""CAIM: make each bin as much one class's own as possible."""

from dataclasses import dataclass
from typing import ClassVar

from streamdisc.algorithms.greedy import GreedyAlgorithm
from streamdisc.types import Floats


@dataclass(frozen=True)
class CAIM(GreedyAlgorithm):
    """Class-attribute interdependence maximisation. It seldom makes more bins than classes.

    Kurgan and Cios (2004), "CAIM discretization algorithm".
    """

    name: ClassVar[str] = "caim"
    uses_chi_square: ClassVar[bool] = False

    @staticmethod
    def measure(table: Floats) -> float:
        """The mean over bins of the largest class count squared, over the bin's total."""
        totals = table.sum(axis=1)
        return float((table.max(axis=1) ** 2 / (totals + (totals == 0))).sum() / len(table))
