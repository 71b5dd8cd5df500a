"""From a path to parts of a table, whatever the format and compression."""

import io
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from functools import partial
from typing import IO, Any

import chardet
import pyarrow as pa
import pyarrow.parquet
from xopen import xopen

from streamdisc.errors import InputError
from streamdisc.files.delimited import read_delimited
from streamdisc.files.json_lines import read_json_lines
from streamdisc.files.parts import Dialect, Part, blocks, tidied

HEAD = 1 << 20
"""How many bytes at the top of a file tell its format and encoding."""

PARQUET_CELLS = 1 << 18
"""About how many cells of Parquet are read at once."""

_PARQUET = re.compile(rb"PAR1(?![ -~\t\r\n])")  # and not a header whose first name starts so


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
        if not _PARQUET.match(head):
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
        return map(read_json_lines, text)
    parts = read_delimited(text, wanted, dialect.delimiter)
    return (part._replace(encoding=encoding) for part in parts)


def _read_parquet(file: IO[bytes]) -> Iterator[Part]:
    parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 18, pre_buffer=False)
    schema = parquet.schema_arrow
    if not parquet.metadata.num_rows:
        yield Part(tidied(schema.empty_table()), str)
    before = 0
    for rows in parquet.iter_batches(max(PARQUET_CELLS // max(len(schema), 1), 1024)):
        rows.validate(full=True)
        yield Part(tidied(pa.table(rows)), partial(_row, before))
        before += len(rows)


def _row(before: int, row: int) -> str:
    return f"row {before + row + 1}"
