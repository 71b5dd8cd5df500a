"""What every format is read into, and what the user may say about how a file is written."""

import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

import pyarrow as pa

from streamdisc.errors import InputError, LimitError

BLOCK = 4 << 20
"""About how many characters of text are parsed at once."""

LONGEST_LINE = 16 << 20


@dataclass(frozen=True)
class Dialect:
    """How a file is written. What is None is read from the file."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    missing: tuple[str, ...] = ()
    """Words for a missing value, beside the usual ones."""


class Part(NamedTuple):
    """Consecutive rows of a file, with the types that the format gives them."""

    table: pa.Table
    place: Callable[[int], str]
    """Where a row of `table` is in the file, in words."""
    delimiter: str | None = None
    encoding: str | None = None


class Block(NamedTuple):
    """Whole lines of a file."""

    first: int
    """The number of the first line, from 1."""
    text: str

    def lines(self) -> IO[str]:
        return io.StringIO(self.text)

    def encoded(self) -> pa.BufferReader:
        """The text as UTF-8, for Arrow's parsers."""
        try:
            return pa.BufferReader(self.text.encode())
        except UnicodeEncodeError as error:
            line = self.first + self.text.count("\n", 0, error.start)
            raise InputError(
                f"line {line} has the byte {ord(self.text[error.start]) & 0xFF:#x}, which does "
                "not fit the file's encoding; name the right one, as in --encoding cp1252"
            ) from None


def blocks(file: IO[str]) -> Iterator[Block]:
    """Cut `file` between lines, and not inside quotes."""
    first = 1
    while text := file.read(BLOCK):
        pieces = [text, file.readline(LONGEST_LINE)]
        if sum(piece.count('"') for piece in pieces) % 2:
            # A lone quote, as in 3.5", is never closed: look only so far.
            for _ in range(1000):
                pieces.append(file.readline(LONGEST_LINE))
                if pieces[-1].count('"') % 2 or len(pieces[-1]) == LONGEST_LINE:
                    break
        text = "".join(pieces)
        after = first + text.count("\n")
        if LONGEST_LINE in map(len, pieces[1:]):
            raise LimitError(f"line {after} is longer than {LONGEST_LINE:,} characters")
        yield Block(first, text)
        first = after


def tidy(name: str) -> str:
    """`name` without the spaces round it, and with its accents in one form."""
    return unicodedata.normalize("NFC", name.strip())


def tidied(table: pa.Table) -> pa.Table:
    return table.rename_columns([tidy(name) for name in table.column_names])


def times_as_text(column: pa.Array) -> pa.Array:
    """`column` with text for its times, at any depth: Python's own cannot hold nanoseconds."""
    kind = _timeless(column.type)
    return column if kind == column.type else column.cast(kind)


def _timeless(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_timeless(field.type)) for field in kind)
    if pa.types.is_map(kind):
        return pa.map_(_timeless(kind.key_type), _timeless(kind.item_type))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        inner = _timeless(kind.value_type)
        return kind if inner == kind.value_type else pa.large_list(inner)
    return pa.string() if pa.types.is_temporal(kind) else kind


def find_column(name: str, columns: Sequence[str]) -> str:
    """The column called `name`, in any letter case if none has exactly that name."""
    wanted = tidy(name)
    if wanted in columns:
        return wanted
    found = [column for column in columns if column.casefold() == wanted.casefold()]
    if len(found) != 1:
        listed = ", ".join(map(repr, filter(None, columns)))
        raise InputError(f"there is no column {name!r}; the columns are {listed}")
    return found[0]
