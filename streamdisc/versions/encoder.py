"""Applying bins to rows and tables."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from streamdisc.binning import BLOCK, MISSING, locate, set_apart
from streamdisc.compiled import kernel, parallel_map, shares_of_work
from streamdisc.errors import InputError
from streamdisc.frames import Table, is_number, read_number, read_numbers
from streamdisc.labels import is_missing
from streamdisc.types import Codes, Floats, Ints, Label, Name
from streamdisc.versions.bins import UNKNOWN, Bins
from streamdisc.versions.outputs import OUTPUTS, Column, check_output


class _Lookup(NamedTuple):
    """One attribute's output for a single row."""

    bins: Bins
    entries: list[dict[Name, Any]]
    """What each bin index adds to the output row."""


class Encoder:
    """Turns values into one kind of output, under one set of bins.

    An attribute for which `passes` is true is left as it is, and so is text in an attribute that
    the bins know no values of. Any other attribute without bins has a single one.
    """

    def __init__(
        self,
        bins: Mapping[Name, Bins],
        classes: Sequence[Label],
        output: str,
        passes: Callable[[Name], bool],
    ) -> None:
        self.bins, self.classes, self.output, self.passes = (
            bins,
            classes,
            check_output(output),
            passes,
        )
        self._lookups: dict[Name, _Lookup] = {}
        self._plain: dict[Name, tuple[tuple[float, ...], list[Any]]] = {}
        self._layout = lru_cache(16)(self._lay_out)

    def _columns(self, name: Name) -> list[Column]:
        return OUTPUTS[self.output](name, self.bins.get(name, UNKNOWN), self.classes)

    def _takes_text(self, name: Name) -> bool:
        bins = self.bins.get(name, UNKNOWN)
        return not (bins.cuts or bins.special or bins.counts.any())

    def one(self, x: Mapping[Any, Any]) -> dict[Any, Any]:
        out: dict[Any, Any] = {}
        plain = self._plain
        for name, value in x.items():
            if type(value) is float and value == value and name in plain:
                cuts, values = plain[name]
                out[name] = values[bisect_left(cuts, value)]
            else:
                out.update(self._entries(name, value))
        return out

    def _entries(self, name: Name, value: Any) -> dict[Name, Any]:
        if self.passes(name):
            return {name: value}
        if not is_number(value) and not is_missing(value) and self._takes_text(name):
            return {name: value}
        number = read_number(name, value)
        bins, entries = self._lookups.get(name) or self._look_up(name)
        if number != number:
            return entries[MISSING]
        if number in bins.special:
            return entries[MISSING - 1 - bins.special.index(number)]
        return entries[bisect_left(bins.cuts, number)]

    def _look_up(self, name: Name) -> _Lookup:
        bins, columns = self.bins.get(name, UNKNOWN), self._columns(name)
        names = [column.name for column in columns]
        left_out = 0 if self.output == "one_hot" else None
        entries = [
            {key: v for key, v in zip(names, row, strict=True) if v == v and v != left_out}
            for row in zip(*(column.by_index.tolist() for column in columns), strict=True)
        ]
        lookup = _Lookup(bins, entries)
        if name in self.bins:  # any number of unknown names may come by
            self._lookups[name] = lookup
            if names == [name] and not bins.special:
                self._plain[name] = bins.cuts, columns[0].by_index.tolist()
        return lookup

    def many(self, X: Any) -> Any:
        table = Table(X)
        found = dict(zip(table.names, self.indices(table.names, table.values), strict=True))
        for name, column in table.others.items():
            if not self.passes(name) and not self._takes_text(name):
                found[name] = self.indices((name,), read_numbers(name, column)[None])[0]
        out: list[tuple[Name, Any]] = []
        for name in table.order:
            if name not in found or self.passes(name):
                out.append((name, None))
            elif self.output == "index":
                out.append((name, found[name]))
            else:
                out += [(c.name, c.by_index[found[name]]) for c in self._columns(name)]
        columns = dict(out)
        if len(columns) < len(out):
            raise InputError(f"{self.output} output would give two columns the same name")
        return table.answer(columns)

    def _lay_out(self, names: tuple[Name, ...]) -> tuple[Floats, Ints]:
        """Each attribute's cuts and then its special values, end to end, and where each starts."""
        bins = [self.bins.get(name, UNKNOWN) for name in names]
        parts = [part for b in bins for part in (b.cuts, b.special)]
        starts = np.array([0, *accumulate(map(len, parts))])
        return np.fromiter(chain.from_iterable(parts), np.float64), starts

    def indices(self, names: tuple[Name, ...], values: Floats) -> Codes:
        if values.ndim != 2 or len(values) != len(names):
            raise InputError(f"expected a row of values for each of {len(names)} attributes")
        numbers, starts = self._layout(names)
        out = np.empty(values.shape, np.int32)
        parallel_map(
            lambda rows: _find_indices(numbers, starts, values, rows.start, rows.stop, out),
            shares_of_work(values.shape[1], values.size * 2),
        )
        return out


@kernel
def _find_indices(
    numbers: Floats, starts: Ints, values: Floats, start: int, stop: int, out: Codes
) -> None:
    scratch = np.empty(BLOCK)
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        block = scratch[: last - first]
        for a in range(len(values)):
            for j in range(len(block)):
                block[j] = values[a, np.uint64(first + j)]
            found = out[a, first:last]
            locate(numbers[starts[2 * a] : starts[2 * a + 1]], block, found)
            set_apart(numbers[starts[2 * a + 1] : starts[2 * a + 2]], block, found)
