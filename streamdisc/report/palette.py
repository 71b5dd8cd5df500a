"""The classes that get a colour of their own."""

from collections.abc import Mapping, Sequence

import numpy as np

from streamdisc.types import Floats, Label

COLOURS = 8


class Palette:
    """The heaviest classes in the order they arrived, then one entry for all the others.

    >>> palette = Palette({label: float(label) for label in range(10)})
    >>> palette.titles
    ['3', '4', '5', '6', '7', '8', '9', '3 others']
    >>> palette.shares(np.array([[1.0, 1.0, 2.0], [0.0, 0.0, 0.0]]), [0, 1, 9])
    [[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5], None]
    """

    def __init__(self, weights: Mapping[Label, float]) -> None:
        room = COLOURS if len(weights) <= COLOURS else COLOURS - 1
        heaviest = set(sorted(weights, key=lambda label: -weights[label])[:room])
        own = [label for label in weights if label in heaviest]
        others = len(weights) - len(own)
        self.titles = [*map(str, own), *[f"{others:,} others"] * bool(others)]
        self.rarest = own.index(min(own, key=weights.__getitem__)) if own else 0
        self._columns = {label: column for column, label in enumerate(own)}

    def shares(self, table: Floats, classes: Sequence[Label]) -> list[list[float] | None]:
        """Each row of a table of `classes` as shares of `titles`, or None if it is empty."""
        columns = [self._columns.get(label, -1) for label in classes[: table.shape[1]]]
        folded = table @ np.eye(len(self.titles))[columns]
        totals = folded.sum(1, keepdims=True)
        filled = totals > 0
        shares = np.divide(folded, totals, out=np.zeros_like(folded), where=filled).round(4)
        return [row if any(row) else None for row in shares.tolist()]
