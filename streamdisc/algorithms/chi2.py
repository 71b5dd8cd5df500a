"""Chi2, Modified Chi2 and Extended Chi2: the pair that each merges first, and its guard."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from streamdisc.algorithms.base import check_parameter
from streamdisc.algorithms.chi2_search import Chi2Family
from streamdisc.algorithms.groups import Purity
from streamdisc.algorithms.merging import Criterion
from streamdisc.types import Floats

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Chi2(Chi2Family):
    """Merges the pair of least χ², and keeps the inconsistency rate within `delta`.

    Liu and Setiono (1995), "Chi2: feature selection and discretization of numeric attributes".
    """

    name: ClassVar[str] = "chi2"
    delta: float = 0.05
    """The inconsistency rate allowed, unless the raw table's is higher."""

    def __post_init__(self) -> None:
        check_parameter(self, "delta", 0, 1)

    def criterion(self, thresholds: Floats, freedom: Floats) -> Criterion:
        return Criterion.least_chi_square(len(thresholds) - 1, thresholds[-1])

    def holds(self, now: Purity, raw: Purity) -> bool:
        return now.inconsistency_rate <= max(self.delta, raw.inconsistency_rate) * (1 + _ROUNDING)


@dataclass(frozen=True)
class ModifiedChi2(Chi2Family):
    """Merges the pair furthest below its own threshold, and keeps the level of consistency.

    Tay and Shen (2002), "A modified Chi2 algorithm for discretization".
    """

    name: ClassVar[str] = "modified_chi2"

    def criterion(self, thresholds: Floats, freedom: Floats) -> Criterion:
        return Criterion(thresholds, np.ones(len(freedom)), 0.0)

    def holds(self, now: Purity, raw: Purity) -> bool:
        return now.level_of_consistency >= raw.level_of_consistency * (1 - _ROUNDING)


@dataclass(frozen=True)
class ExtendedChi2(Chi2):
    """Measures that distance in standard deviations of χ², and keeps ξ.

    It keeps `Chi2`'s guard too: one pair of conflicting rows makes the raw table's ξ one half,
    which nothing can exceed.

    Su and Hsu (2005), "An extended Chi2 algorithm for discretization of real value attributes".
    """

    name: ClassVar[str] = "extended_chi2"

    def criterion(self, thresholds: Floats, freedom: Floats) -> Criterion:
        return Criterion(thresholds, 1 / np.sqrt(2 * freedom), 0.0)

    def holds(self, now: Purity, raw: Purity) -> bool:
        return now.xi <= raw.xi * (1 + _ROUNDING) and super().holds(now, raw)
