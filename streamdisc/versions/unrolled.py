"""Binning one row without a Python loop.

For rows of a known shape, one kernel call searches all the attributes, and a function written for
that shape builds the answer in a single expression. As with `namedtuple`, the function is made from
a template; only positions go into its text, never a name or a value.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from streamdisc.compiled import brief
from streamdisc.types import Floats, Name

RowFunction = Callable[[Mapping[Any, Any]], dict[Any, Any]]

_TEMPLATE = """
def make(search, pack, unpack, table, keys, values, otherwise, {names}):
    def one(x):
        try:
            if type(x) is dict and len(x) == {width}:
                row = bytearray(pack({numbers}))
                if search(table, row):
                    [{places}] = unpack(row)
                    return {{{items}}}
        except UNEVEN:
            pass
        return otherwise(x)
    return one
"""
UNEVEN = (KeyError, TypeError, ValueError, OverflowError, struct.error)
"""What packing a row raises if a key is absent or a value is no number."""


@lru_cache(32)
def _maker(binned: tuple[bool, ...]) -> Callable[..., RowFunction]:
    searched = [i for i, is_binned in enumerate(binned) if is_binned]
    source = _TEMPLATE.format(
        names=", ".join(f"name{i}" for i in range(len(binned))),
        width=len(binned),
        numbers=", ".join(f"x[name{i}]" for i in searched),
        places=", ".join(f"place{i}" for i in searched),
        items=", ".join(
            f"keys[place{i}]: values[place{i}]" if is_binned else f"name{i}: x[name{i}]"
            for i, is_binned in enumerate(binned)
        ),
    )
    namespace: dict[str, Any] = {"UNEVEN": UNEVEN}
    exec(source, namespace)
    return namespace["make"]


def unrolled(
    names: Sequence[Name],
    cuts: Mapping[Name, Sequence[float]],
    special: Mapping[Name, Sequence[float]],
    items: Mapping[Name, Sequence[tuple[Name, Any]]],
    otherwise: RowFunction,
) -> RowFunction:
    """A function for dicts that have just these `names`, and no missing or special value.

    Each attribute in `cuts` becomes the key and value that `items` has for its bin, and the others
    stay as they are. Any other row goes to `otherwise`.
    """
    table: list[float] = []
    flat: list[tuple[Name, Any]] = []
    for name in filter(cuts.__contains__, names):
        table += [len(cuts[name]), len(special[name]), *cuts[name], *special[name]]
        flat += items[name]
    keys, values = [key for key, _ in flat], [value for _, value in flat]
    pack, unpack = struct.Struct(f"{len(cuts)}d").pack, struct.Struct(f"{len(cuts)}q").unpack
    make = _maker(tuple(name in cuts for name in names))
    search = _search.compile("(float64[::1], ByteArray(uint8, 1, 'C'))")  # type: ignore[attr-defined]
    return make(search, pack, unpack, np.array(table, float), keys, values, otherwise, *names)


@brief
def _search(table: Floats, row: bytearray) -> bool:
    """Replace each double in `row` by its bin's place among all bins, unless one is set apart."""
    values, places = np.frombuffer(row, np.float64), np.frombuffer(row, np.int64)
    at = first_place = 0
    for a in range(len(values)):
        value, cuts, specials = values[a], int(table[at]), int(table[at + 1])
        below, apart = 0, value != value
        for i in range(cuts):
            below += table[np.uint64(at + 2 + i)] < value
        for k in range(specials):
            apart |= table[at + 2 + cuts + k] == value
        if apart:
            return False
        places[a] = first_place + below
        at, first_place = at + 2 + cuts + specials, first_place + cuts + 1
    return True
