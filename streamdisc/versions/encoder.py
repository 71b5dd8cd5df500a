"""Applying bins to rows and tables."""

from bisect import bisect_left
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import accumulate, chain
from struct import Struct
from struct import error as StructError
from typing import Any

import numpy as np

from streamdisc.binning import BLOCK, MISSING, locate, set_apart
from streamdisc.compiled import brief, kernel, parallel_map, shares_of_work
from streamdisc.errors import InputError
from streamdisc.frames import Table, getter, is_number, read_number, read_numbers
from streamdisc.labels import is_missing
from streamdisc.types import Codes, Floats, Ints, Label, Name
from streamdisc.versions.bins import UNKNOWN, Bins
from streamdisc.versions.outputs import OUTPUTS, Column, check_output


class Encoder:
    """Turns values into one kind of output, under one set of bins.

    An attribute for which `passes` is true is left as it is, and so is text in an attribute that is
    not known to be `numeric`. Any other attribute without bins has a single one.
    """

    def __init__(
        self,
        bins: Mapping[Name, Bins],
        classes: Sequence[Label],
        output: str,
        passes: Callable[[Name], bool],
        numeric: Container[Name],
    ) -> None:
        self.bins, self.classes, self.output = bins, classes, check_output(output)
        self.passes, self.numeric = passes, numeric
        self._entries: dict[Name, tuple[Bins, list[list[tuple[Name, Any]]]]] = {}
        self._layouts: dict[tuple[Name, ...], tuple[Floats, Ints]] = {}
        self.one: Callable[[Mapping[Any, Any]], dict[Any, Any]] = self._first_row
        """Bins one row. The first row decides which shape of row gets the fast path."""

    def _columns(self, name: Name) -> list[Column]:
        return OUTPUTS[self.output](name, self.bins.get(name, UNKNOWN), self.classes)

    def _entries_of(self, name: Name) -> tuple[Bins, list[list[tuple[Name, Any]]]]:
        """An attribute's bins and, for each index, the keys and values that it puts in a row."""
        columns = self._columns(name)
        names = [column.name for column in columns]
        left_out = 0 if self.output == "one_hot" else None
        entries = [
            [(key, v) for key, v in zip(names, row, strict=True) if v == v and v != left_out]
            for row in zip(*(column.by_index.tolist() for column in columns), strict=True)
        ]
        if name not in self.bins:  # any number of unknown names may come by, so none is kept
            return UNKNOWN, entries
        return self._entries.setdefault(name, (self.bins[name], entries))

    def _any_row(self, x: Mapping[Any, Any]) -> dict[Any, Any]:
        out: dict[Any, Any] = {}
        for name, value in x.items():
            known = self._entries.get(name)
            if known is None and self.passes(name):
                out[name] = value
                continue
            if type(value) is not float:
                if value is None or name in self.numeric or is_number(value) or is_missing(value):
                    value = read_number(name, value)
                else:
                    out[name] = value
                    continue
            bins, entries = known or self._entries_of(name)
            if value != value:
                out.update(entries[MISSING])
            elif value in bins.special:
                out.update(entries[MISSING - 1 - bins.special.index(value)])
            else:
                out.update(entries[bisect_left(bins.cuts, value)])
        return out

    def _first_row(self, x: Mapping[Any, Any]) -> dict[Any, Any]:
        out = self._any_row(x)
        self.one = self._compile_row(tuple(x))
        return out

    def _compile_row(self, keys: tuple[Name, ...]) -> Callable[[Any], dict[Any, Any]]:
        """A function for rows that have just these keys and no missing or special value.

        One kernel call searches all the attributes, in less time than Python takes for three.
        """
        others = tuple(filter(self.passes, keys))
        names = tuple(name for name in keys if name in self._entries and name in self.numeric)
        entries = [self._entries[name][1] for name in names]
        if len(names) + len(others) < len(keys) or any(len(each[0]) != 1 for each in entries):
            return self._any_row
        items = []  # each attribute's bins, then a filler for each special value
        for name, each in zip(names, entries, strict=True):
            bins = self.bins[name]
            items += [entry[0] for entry in each[: len(bins.cuts) + 1 + len(bins.special)]]
        numbers, starts = self._lay_out(names)
        pack, unpack = Struct(f"{len(names)}d").pack, Struct(f"{len(names)}q").unpack
        numbers_of, others_of, item = getter(names), getter(others), items.__getitem__
        width, any_row, renames = len(keys), self._any_row, self.output == "one_hot"

        def one(x: Any) -> dict[Any, Any]:
            if type(x) is not dict or len(x) != width:
                return any_row(x)
            try:
                row = bytearray(pack(*numbers_of(x)))
                passed = others and others_of(x)
            except (KeyError, TypeError, StructError, OverflowError, ValueError):
                return any_row(x)
            if not _find_items(numbers, starts, row):
                return any_row(x)
            out = dict(zip(others, passed, strict=True)) if renames else x.copy()
            out.update(map(item, unpack(row)))
            return out

        return one

    def many(self, X: Any) -> Any:
        table = Table(X)
        found = dict(zip(table.names, self.indices(table.names, table.values), strict=True))
        for name, column in table.others.items():
            if name in self.numeric:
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
        if layout := self._layouts.get(names):
            return layout
        bins = [self.bins.get(name, UNKNOWN) for name in names]
        parts = [part for b in bins for part in (b.cuts, b.special)]
        starts = np.array([0, *accumulate(map(len, parts))])
        layout = np.fromiter(chain.from_iterable(parts), np.float64), starts
        self._layouts = {names: layout}
        return layout

    def indices(self, names: tuple[Name, ...], values: Floats) -> Codes:
        if values.ndim != 2 or len(values) != len(names):
            raise InputError(f"expected a row of values for each of {len(names)} attributes")
        numbers, starts = self._lay_out(names)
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


@brief
def _find_items(numbers: Floats, starts: Ints, row: bytearray) -> bool:
    """Replace each double in `row` by its bin's place among all bins, if none is set apart."""
    values, places = np.frombuffer(row, np.float64), np.frombuffer(row, np.int64)
    for a in range(len(values)):
        value, place, size = values[a], starts[2 * a], starts[2 * a + 1] - starts[2 * a]
        for k in range(starts[2 * a + 1], starts[2 * a + 2]):
            value = np.nan if value == numbers[k] else value
        if value != value:
            return False
        while size > 0:
            half = max(size // 2, 1)
            place += half * (numbers[np.uint64(place + half - 1)] < value)
            size -= half
        places[a] = place + a
    return True
