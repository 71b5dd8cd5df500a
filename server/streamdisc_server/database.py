"""The data directory: one SQLite file, its lock, its format, and copies of it."""

import fcntl
import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from streamdisc_server.errors import DamagedError, StartupError, StorageError

log = logging.getLogger(__name__)

FILE_NAME = "streamdisc.sqlite"
FILE_MODE = 0o600
"""It holds real rows, and the directory may be one that others can read."""
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"SDSC")

SCHEMA = f"""
PRAGMA page_size = 8192;
BEGIN;
CREATE TABLE streams (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    request_id TEXT NOT NULL,  -- of the call that created it
    info BLOB NOT NULL         -- streamdisc.v1.Stream
);
CREATE TABLE snapshots (
    stream INTEGER PRIMARY KEY REFERENCES streams ON DELETE CASCADE,
    alerts BLOB NOT NULL,      -- streamdisc.v1.ListAlertsResponse
    engine BLOB NOT NULL       -- a saved discretizer
);
CREATE TABLE log (             -- what happened since the snapshot
    position INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    kind TEXT NOT NULL,        -- 'learn' or 'refresh'
    data BLOB NOT NULL         -- streamdisc.v1.Rows, or the reason for the refresh
);
CREATE INDEX log_by_stream ON log (stream);
CREATE TABLE versions (
    stream INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    number INTEGER NOT NULL,
    time REAL NOT NULL,
    version BLOB NOT NULL,     -- streamdisc.v1.Version
    PRIMARY KEY (stream, number)
);
CREATE TABLE requests (        -- the latest request ids
    stream INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    serial INTEGER NOT NULL,
    id TEXT NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (stream, serial),
    UNIQUE (stream, id)
) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Database:
    """For use from any thread. Writers take turns; readers never wait for them."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / FILE_NAME
        self._write_lock, self._backup_lock = threading.Lock(), threading.Lock()
        self._idle_readers: list[sqlite3.Connection] = []
        try:
            self._lock_file = lock(directory)
            self._path.touch(FILE_MODE)
            self._writer = connect(self._path)
            if not self._writer.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._writer.executescript(SCHEMA)
            check_format(self._writer, self._path)
            self._writer.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = OFF;"
                f"PRAGMA wal_autocheckpoint = 2000; PRAGMA journal_size_limit = {20 << 20};"
            )
        except (OSError, sqlite3.Error) as error:
            raise StartupError(f"{self._path} cannot be opened: {error}") from None

    def read(self, query: str, *parameters: Any) -> list[Any]:
        with self.reading() as reader:
            return reader.execute(query, parameters).fetchall()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with _storage_errors():
            try:
                reader = self._idle_readers.pop()
            except IndexError:
                reader = connect(self._path)
            try:
                yield reader
            finally:
                self._idle_readers.append(reader)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction, which is on disk when the block ends."""
        with self._write_lock, _storage_errors(), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def backup(self) -> BinaryIO:
        """A consistent copy, in a file that is gone once it is closed."""
        copy = self._path.with_name("backup.tmp")
        with self._backup_lock, _storage_errors(), closing(connect(self._path)) as source:
            copy.unlink(missing_ok=True)
            try:
                source.execute("VACUUM INTO ?", (str(copy),))
                return copy.open("rb")
            finally:
                copy.unlink(missing_ok=True)

    def close(self) -> None:
        for connection in (*self._idle_readers, self._writer):
            connection.close()
        self._lock_file.close()


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


def lock(directory: Path) -> BinaryIO:
    """Make the directory this process's own, until the file is closed or the process ends."""
    if not directory.exists():
        directory.mkdir(mode=0o700, parents=True)
        parent = os.open(directory.parent, os.O_RDONLY)
        os.fsync(parent)
        os.close(parent)
    file = (directory / "lock").open("wb")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise StartupError(f"another server is using {directory}") from None
    return file


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise StartupError(f"{path} was not written by streamdisc-server")
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found != FORMAT:
        raise StartupError(f"{path} has format {found}, and this release reads format {FORMAT}")


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        log.error("storage failed: %s", error)
        cause = error.strerror if isinstance(error, OSError) else error
        raise StorageError(f"the server's storage failed: {cause}") from None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
            raise
        log.error("the database is damaged: %s", error)
        raise DamagedError("the server's database is damaged: restore a backup") from None
