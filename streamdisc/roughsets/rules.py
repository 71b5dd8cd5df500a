"""Rules, and the attributes that they speak of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from streamdisc.types import Label, Name
from streamdisc.versions.bins import spell


class Attribute(NamedTuple):
    """A column of a decision table. A value's *code* is its bin, or its place among `values`."""

    name: Name
    cuts: tuple[float, ...] | None
    """None if the attribute is nominal."""
    values: tuple[Any, ...]
    typical: int
    """The code that stands in for a missing value."""
    special: tuple[float, ...] = ()
    """Numbers that count as missing."""

    @property
    def width(self) -> int:
        """The number of codes."""
        return max(len(self.values), 1) if self.cuts is None else len(self.cuts) + 1

    def condition(self, low: int, high: int) -> "Condition":
        """That the code is from `low` to `high`."""
        if self.cuts is None:
            return Condition(self.name, equals=self.values[low])
        above = self.cuts[low - 1] if low else None
        return Condition(self.name, above, self.cuts[high] if high < len(self.cuts) else None)


class Condition(NamedTuple):
    """`above < attribute <= up_to`, where None is no bound; or `attribute == equals`."""

    attribute: Name
    above: float | None = None
    up_to: float | None = None
    equals: Any = None

    def __str__(self) -> str:
        name = f"x[{self.attribute}]" if isinstance(self.attribute, int) else self.attribute
        if self.above is not None and self.up_to is not None:
            return f"{spell(self.above)} < {name} ≤ {spell(self.up_to)}"
        if self.above is not None:
            return f"{name} > {spell(self.above)}"
        if self.up_to is not None:
            return f"{name} ≤ {spell(self.up_to)}"
        return f"{name} = {spell(self.equals) if isinstance(self.equals, float) else self.equals}"


@dataclass(frozen=True)
class Rule:
    """If all `conditions` hold, the class is `label`."""

    conditions: tuple[Condition, ...]
    label: Label
    counts: Mapping[Label, float] = field(hash=False)
    """The weight of each class that has any among the rows that the rule matches."""

    @property
    def support(self) -> float:
        """The weight of the rows that it matches and is right about: its strength."""
        return self.counts[self.label]

    @property
    def confidence(self) -> float:
        """The share of the matched weight that it is right about."""
        return self.support / sum(self.counts.values())

    @property
    def certain(self) -> bool:
        """Whether it matches rows of its own class only. If not, it is a *possible* rule."""
        return len(self.counts) == 1

    def describe(self) -> str:
        """The rule with its kind, support and confidence."""
        kind = "certain" if self.certain else f"possible, confidence {self.confidence:.1%}"
        return f"{self}  [support {self.support:.6g}, {kind}]"

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions)) or 'always'} → {self.label}"
