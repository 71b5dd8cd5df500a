"""CSV and its kin. Arrow parses the cells, all as text; `columns` gives them their meaning."""

import csv
from collections.abc import Collection, Iterator
from functools import partial, reduce
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from streamdisc.errors import InputError
from streamdisc.files.parts import LONGEST_LINE, Block, Part, tidy

DELIMITERS = ",;\t|"
HEADER_WITHIN = 100
"""The header is among this many rows at the top."""


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    line: int
    """The number of its last line."""


class Record(NamedTuple):
    first: int
    last: int
    cells: list[str]


def read_delimited(
    blocks: Iterator[Block], wanted: Collection[str], delimiter: str | None
) -> Iterator[Part]:
    """The rows under the header, which is the row that names the `wanted` columns."""
    csv.field_size_limit(LONGEST_LINE)
    top = next(blocks)
    top.encoded()
    header = _find_header(top, wanted, delimiter or DELIMITERS)
    body = Block(header.line + 1, "".join(islice(top.lines(), header.line, None)))
    before = 0
    for block in chain([body], blocks):
        table = _without_blank_rows(_parse(block, header))
        yield Part(table, partial(_place, block, header.delimiter, before), header.delimiter)
        before += len(table)


def _find_header(top: Block, wanted: Collection[str], delimiters: str) -> Header:
    """Titles and notes may come first, so take the row that is most like a header."""
    folded = {tidy(name).casefold() for name in wanted}

    def likeness(header: Header) -> tuple[int, int, int]:
        found = len(folded.intersection(name.casefold() for name in header.names))
        words = sum(name[:1].isalpha() for name in header.names)
        return found, len(header.names) if found else 0, words

    candidates = [
        Header([tidy(cell) for cell in record.cells], delimiter, record.last)
        for delimiter in delimiters
        for record in islice(_records(top, delimiter, skipinitialspace=True), HEADER_WITHIN)
    ]
    if not candidates:
        raise InputError("the file is empty")
    return max(candidates, key=likeness)


def _records(block: Block, delimiter: str, **options: bool) -> Iterator[Record]:
    """The rows that are not blank, with their lines. Slow: for headers and for messages."""
    reader = csv.reader(block.lines(), delimiter=delimiter, **options)  # type: ignore[arg-type]
    first = block.first
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(first, block.first + reader.line_num - 1, cells)
            first = block.first + reader.line_num
    except csv.Error:
        raise InputError(f"line {first} opens a quote that does not close its cell") from None


def _place(block: Block, delimiter: str, before: int, row: int) -> str:
    record = next(islice(_records(block, delimiter), row, None))
    return f"row {before + row + 1} (line {record.first})"


def _parse(block: Block, header: Header) -> pa.Table:
    keys = [str(i) for i in range(len(header.names))]
    schema = pa.schema([(key, pa.string()) for key in keys])
    if not block.text.strip():
        return schema.empty_table().rename_columns(header.names)

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.replace(header.delimiter, "").strip() else "skip"

    source = block.encoded()
    try:
        table = pyarrow.csv.read_csv(
            source,
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=source.size() + 1, column_names=keys
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=schema),
        )
    except pa.ArrowInvalid:
        _check(block, header)
        raise
    if '"' in block.text and pc.any(pc.match_substring(table[keys[-1]], "\n")).as_py():
        _check(block, header)  # Arrow lets an open quote in the last column swallow later rows.
    return table.rename_columns(header.names)


def _check(block: Block, header: Header) -> None:
    for record in _records(block, header.delimiter, strict=True):
        if len(record.cells) != len(header.names):
            raise InputError(
                f"line {record.first} has {len(record.cells)} cells where the header, on line "
                f"{header.line}, has {len(header.names)}: "
                f"{header.delimiter.join(record.cells)[:80]!r}; mend or remove the line"
            )


def _without_blank_rows(table: pa.Table) -> pa.Table:
    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.equal(pc.utf8_trim_whitespace(column), "")

    if not pc.any(blank(table.column(0))).as_py():
        return table
    return table.filter(pc.invert(reduce(pc.and_, map(blank, table.columns))))
