"""Making a data directory from a backup."""

import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from streamdisc.atomic import replacing
from streamdisc.v1 import streams_pb2
from streamdisc_server.database import FILE_MODE, FILE_NAME, check_format, connect, lock
from streamdisc_server.errors import StartupError


def restore(backup: Path, directory: Path) -> None:
    """Each stream gets a new id, as it will use version numbers again that clients have seen."""
    try:
        with lock(directory):
            if any(directory.glob(f"{FILE_NAME}*")):
                raise StartupError(f"{directory} already holds data: restore into a new directory")
            with replacing(directory / FILE_NAME) as copy:
                shutil.copyfile(backup, copy)
                copy.chmod(FILE_MODE)
                with closing(connect(copy)) as connection:
                    check_format(connection, backup)
                    if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                        raise StartupError(f"{backup} is damaged")
                    connection.create_function("with_new_id", 1, _with_new_id)
                    connection.execute("UPDATE streams SET info = with_new_id(info)")
    except (OSError, sqlite3.Error) as error:
        raise StartupError(f"{backup} cannot be restored: {error}") from None


def _with_new_id(data: bytes) -> bytes:
    info = streams_pb2.Stream.FromString(data)
    info.id = uuid.uuid4().hex
    return info.SerializeToString()
