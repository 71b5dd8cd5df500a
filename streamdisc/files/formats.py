"""From a path to parts of a table, whatever the format and compression."""

import io
import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

import chardet
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet
from xopen import xopen

from streamdisc.errors import InputError
from streamdisc.files.delimited import read_delimited
from streamdisc.files.parts import Block, Dialect, Part, blocks, tidy

HEAD = 1 << 20
"""How many bytes at the top of a file tell its format and encoding."""

PARQUET_CELLS = 1 << 20
"""About how many cells of Parquet are read at once."""


class _Unpacked(io.RawIOBase):
    """The decompressors' errors have no common base, so make them all `OSError`."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._file.readinto(buffer)
        except Exception as error:
            raise OSError(error) from error


def read_parts(file: IO[bytes], wanted: Collection[str], dialect: Dialect) -> Iterator[Part]:
    """Read `file` a part at a time. Its content tells its format; its name is not used."""
    try:
        plain = xopen(file, "rb", threads=0)
        stream = io.BufferedReader(_Unpacked(plain), HEAD)
        head = stream.peek(HEAD)
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InputError("this is a workbook or a zip archive; save or unpack it as CSV")
        if not head.startswith(b"PAR1"):
            yield from _read_text(stream, head, wanted, dialect)
        elif plain is file and file.seekable():
            yield from _read_parquet(file)
        else:
            with tempfile.TemporaryFile() as copy:  # Parquet is read from its end.
                shutil.copyfileobj(stream, copy)
                yield from _read_parquet(copy)
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"{error}; name the file's encoding with --encoding") from None
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"the file is damaged or cut short: {error}") from None


def _read_text(
    stream: IO[bytes], head: bytes, wanted: Collection[str], dialect: Dialect
) -> Iterator[Part]:
    encoding = dialect.encoding or chardet.detect(head, max_bytes=HEAD)["encoding"]
    if encoding is None:
        raise InputError("this is not CSV, JSON Lines or Parquet; if it is, pass --encoding")
    if encoding == "ascii":  # so far
        encoding = "utf-8"
    start = head[:4096].decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
    if not start:
        raise InputError("the file is empty")
    if re.match(r"\[\s*[{\]]", start):
        raise InputError("this is a JSON array; write one object on each line (JSON Lines)")
    text = blocks(io.TextIOWrapper(stream, encoding, "surrogateescape"))
    if start.startswith("{"):
        return map(_read_json_lines, text)
    parts = read_delimited(text, wanted, dialect.delimiter)
    return (part._replace(encoding=encoding) for part in parts)


def _read_json_lines(block: Block) -> Part:
    def place(row: int) -> str:
        filled = (n for n, line in enumerate(block.lines(), block.first) if line.strip())
        return f"line {next(islice(filled, row, None), block.first)}"

    def parse(schema: pa.Schema | None = None) -> pa.Table:
        source = block.encoded()
        whole = pyarrow.json.ReadOptions(use_threads=False, block_size=source.size() + 1)
        return pyarrow.json.read_json(
            source, whole, pyarrow.json.ParseOptions(explicit_schema=schema)
        )

    try:
        table = parse()
    except pa.ArrowInvalid as error:
        _check_syntax(block)
        cause, _, row = str(error).partition(" in row ")
        where = place(int(row) if row.isdigit() else 0)
        raise InputError(
            f"{where}: {cause.rstrip('.')}; each line is one object, "
            "and each key keeps one type, or is null"
        ) from None
    if dates := [field.name for field in table.schema if pa.types.is_timestamp(field.type)]:
        table = parse(pa.schema((name, pa.string()) for name in dates)).select(table.column_names)
    return Part(_tidied(table), place)


def _check_syntax(block: Block) -> None:
    for number, line in enumerate(block.lines(), block.first):
        try:
            json.loads(line.strip() or "{}")
        except (ValueError, RecursionError):
            raise InputError(f"line {number} is not a whole JSON object: {line[:80]!r}") from None


def _read_parquet(file: IO[bytes]) -> Iterator[Part]:
    parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 18, pre_buffer=False)
    schema = parquet.schema_arrow
    if not parquet.metadata.num_rows:
        yield Part(_tidied(schema.empty_table()), str)
    before = 0
    for rows in parquet.iter_batches(max(PARQUET_CELLS // max(len(schema), 1), 1024)):
        rows.validate(full=True)
        yield Part(_tidied(pa.table(rows)), partial(_row, before))
        before += len(rows)


def _row(before: int, row: int) -> str:
    return f"row {before + row + 1}"


def _tidied(table: pa.Table) -> pa.Table:
    return table.rename_columns([tidy(name) for name in table.column_names])
