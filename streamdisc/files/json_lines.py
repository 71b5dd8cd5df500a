"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from streamdisc.errors import InputError
from streamdisc.files.parts import Block, Part, tidied


def read_json_lines(block: Block) -> Part:
    """Arrow is the faster parser. Python's takes NaN and keys that hold both numbers and text, and
    keeps every digit of a long identifier."""
    with suppress(pa.ArrowInvalid):
        table = _parse_uniform(block)
        if not any(map(_may_be_rounded, table.columns)):
            return Part(tidied(table), partial(_place, block))
    rows = [_parse_line(*line) for line in _lines(block)]
    keys = dict.fromkeys(key for row in rows for key in row)
    table = pa.table({key: _column([row.get(key) for row in rows]) for key in keys})
    return Part(tidied(table), partial(_place, block))


def _may_be_rounded(column: pa.ChunkedArray) -> bool:
    return column.type == pa.float64() and (pc.max(pc.abs(column)).as_py() or 0) >= 2**53


def _lines(block: Block) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(block.lines(), block.first) if line.strip())


def _place(block: Block, row: int) -> str:
    number, _ = next(islice(_lines(block), row, None), (block.first, ""))
    return f"line {number}"


def _parse_uniform(block: Block, schema: pa.Schema | None = None) -> pa.Table:
    source = block.encoded()
    table = pyarrow.json.read_json(
        source,
        pyarrow.json.ReadOptions(use_threads=False, block_size=source.size() + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )
    if dates := [field.name for field in table.schema if pa.types.is_timestamp(field.type)]:
        as_written = pa.schema((name, pa.string()) for name in dates)
        return _parse_uniform(block, as_written).select(table.column_names)
    return table


def _parse_line(number: int, line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(row := json.loads(line), dict):
            return row
    raise InputError(f"line {number} is not a whole JSON object: {line[:80]!r}")


def _column(values: list[Any]) -> pa.Array:
    """Values of one kind keep it. A mixture becomes text, to be read as CSV's cells are."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) < 2 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return pa.array([v if v is None or isinstance(v, str) else json.dumps(v) for v in values])
