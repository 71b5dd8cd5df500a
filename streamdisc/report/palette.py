"""The classes that get a colour of their own."""

from collections.abc import Mapping, Sequence

import numpy as np

from streamdisc.types import Floats, Label

COLOURS = 8


class Palette:
    """The heaviest classes in the order they arrived, then one entry for all the others.

    >>> palette = Palette({label: weight for weight, label in enumerate("abcdefghij")})
    >>> palette.titles
    ['d', 'e', 'f', 'g', 'h', 'i', 'j', '3 others']
    >>> palette.shares(np.array([[1.0, 1.0, 2.0], [0.0, 0.0, 0.0]]), ["a", "b", "j"])
    [[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5], None]
    """

    def __init__(self, weights: Mapping[Label, float]) -> None:
        room = COLOURS if len(weights) <= COLOURS else COLOURS - 1
        heaviest = set(sorted(weights, key=lambda label: -weights[label])[:room])
        own = [label for label in weights if label in heaviest]
        others = len(weights) - len(own)
        self.titles = [*map(_title, own), *[f"{others:,} others"] * bool(others)]
        self.telling = int(len(own) == 2 and 2 * weights[own[0]] >= weights[own[1]])
        """Of two classes, the one whose share is shown: the second, unless the first is rare."""
        self._columns = {label: column for column, label in enumerate(own)}

    def shares(self, table: Floats, classes: Sequence[Label]) -> list[list[float] | None]:
        """Each row of a table of `classes` as shares of `titles`, or None if it is empty."""
        columns = [self._columns.get(label, -1) for label in classes[: table.shape[1]]]
        folded = table @ np.eye(len(self.titles))[columns]
        totals = folded.sum(1, keepdims=True)
        filled = totals > 0
        shares = np.divide(folded, totals, out=np.zeros_like(folded), where=filled).round(4)
        return [row if any(row) else None for row in shares.tolist()]


def _title(label: Label) -> str:
    return label if isinstance(label, str) else f"class {label}"
