"""What an algorithm is: a frozen dataclass of parameters, with a search and a score."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from streamdisc.types import Batch, Floats, Ints, Name


@dataclass(frozen=True)
class Limits:
    """What the bins of each attribute must respect."""

    max_bins: int | None = None
    min_bin_share: float = 0.0
    """The least share of the attribute's weight, missing values aside, that a bin may hold."""
    min_bins: int | None = None
    """Met after the search, with quantile cuts, as far as the other limits allow."""


class Split(NamedTuple):
    """Where to cut one attribute."""

    starts: Ints
    """For each bin but the first, the cell that it starts with. Increasing."""
    why: str = ""
    """If there are no cuts, the reason in words."""


@dataclass(frozen=True)
class JointSplit:
    """Where to cut every numeric attribute of a table."""

    cuts: Mapping[Name, tuple[float, ...]]
    why: Mapping[Name, str] = field(default_factory=dict)
    """For each attribute with no cuts, the reason in words."""
    measures: Mapping[str, float] = field(default_factory=dict)
    """Figures about the whole result, such as a reduct's stability."""


class CountAlgorithm(ABC):
    """Cuts one attribute at a time, from its class counts."""

    name: ClassVar[str]

    @abstractmethod
    def split(self, counts: Floats, limits: Limits) -> Split:
        """Search `counts`, which has a row for each cell and a column for each class."""

    @abstractmethod
    def score(self, table: Floats) -> float:
        """Rate a table with a row for each bin, some perhaps empty. Higher is better."""


class RowAlgorithm(ABC):
    """Cuts all attributes together, from whole rows."""

    name: ClassVar[str]

    @abstractmethod
    def split(self, rows: Batch, limits: Limits) -> JointSplit:
        """Search `rows`. Each has a label and a positive weight."""

    @abstractmethod
    def improves(
        self,
        rows: Batch,
        old: Mapping[Name, tuple[float, ...]],
        new: Mapping[Name, tuple[float, ...]],
    ) -> bool:
        """Whether the `new` cuts serve `rows` materially better than the `old` ones."""


Algorithm = CountAlgorithm | RowAlgorithm
