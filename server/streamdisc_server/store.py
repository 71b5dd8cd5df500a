"""One stream's rows in the database."""

import secrets
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any

from streamdisc.errors import UnknownVersionError
from streamdisc.v1 import alerts_pb2, streams_pb2, version_pb2
from streamdisc_server.database import Database


class Store:
    """Any thread may read what is committed. One at a time stages changes and commits them."""

    def __init__(self, database: Database, key: int, request_id: str) -> None:
        self._database, self._key = database, key
        self.request_id = request_id
        """Of the call that created the stream."""
        self._staged: list[tuple[str, tuple[Any, ...]]] = []
        self._staged_digests: dict[str, bytes] = {}

    @classmethod
    def existing(cls, database: Database) -> dict[str, "Store"]:
        rows = database.read("SELECT name, key, request_id FROM streams")
        return {name: cls(database, key, request_id) for name, key, request_id in rows}

    @classmethod
    def create(cls, database: Database, name: str, request_id: str) -> "Store":
        store = cls(database, secrets.randbits(47), request_id)
        store._stage("INSERT INTO streams VALUES (?, ?, ?, x'')", name, request_id)
        return store

    # Reading

    def _read(self, query: str, *parameters: Any) -> list[Any]:
        return self._database.read(query, self._key, *parameters)

    def info(self) -> streams_pb2.Stream:
        [(info,)] = self._read("SELECT info FROM streams WHERE key = ?")
        return streams_pb2.Stream.FromString(info)

    def alerts(self) -> alerts_pb2.ListAlertsResponse:
        [(alerts,)] = self._read("SELECT alerts FROM snapshots WHERE stream = ?")
        return alerts_pb2.ListAlertsResponse.FromString(alerts)

    def snapshot(self) -> bytes:
        return self._read("SELECT engine FROM snapshots WHERE stream = ?")[0][0]

    def log(self) -> list[tuple[str, bytes]]:
        return self._read("SELECT kind, data FROM log WHERE stream = ? ORDER BY position")

    def log_bytes(self) -> int:
        return int(self._read("SELECT total(length(data)) FROM log WHERE stream = ?")[0][0])

    def digest(self, request_id: str) -> bytes | None:
        """Of the request that was applied under this id, committed or staged."""
        found = self._read("SELECT digest FROM requests WHERE stream = ? AND id = ?", request_id)
        return found[0][0] if found else self._staged_digests.get(request_id)

    def version(self, number: int) -> version_pb2.Version:
        query = "SELECT version FROM versions WHERE stream = ? AND number = ?"
        if number < 2**63 and (found := self._read(query, number)):
            return version_pb2.Version.FromString(found[0][0])
        raise UnknownVersionError(f"version {number} is not published, or no longer retained")

    def version_times(self) -> list[tuple[int, float]]:
        return self._read("SELECT number, time FROM versions WHERE stream = ? AND number > 0")

    def versions(
        self, after: int = 0, as_of: float = float("inf")
    ) -> Generator[version_pb2.Version, None, None]:
        query = """SELECT version FROM versions WHERE stream = ? AND number > ? AND time <= ?
                   ORDER BY number"""
        with (
            self._database.reading() as reader,
            closing(reader.execute(query, (self._key, after, as_of))) as rows,
        ):
            yield from (version_pb2.Version.FromString(version) for (version,) in rows)

    # Writing

    def _stage(self, statement: str, *parameters: Any) -> None:
        self._staged.append((statement, (self._key, *parameters)))

    def set_info(self, info: streams_pb2.Stream) -> None:
        self._stage("UPDATE streams SET info = ?2 WHERE key = ?1", info.SerializeToString())

    def set_snapshot(self, engine: bytes, alerts: alerts_pb2.ListAlertsResponse) -> None:
        """The snapshot takes the place of the log so far."""
        self._staged = [step for step in self._staged if not step[0].startswith("INSERT INTO log")]
        self._stage("DELETE FROM log WHERE stream = ?")
        self._stage("REPLACE INTO snapshots VALUES (?, ?, ?)", alerts.SerializeToString(), engine)

    def add_to_log(self, kind: str, data: bytes) -> None:
        self._stage("INSERT INTO log VALUES (NULL, ?, ?, ?)", kind, data)

    def add_request(self, request_id: str, digest: bytes, horizon: int) -> None:
        last = "(SELECT coalesce(max(serial), 0) FROM requests WHERE stream = ?1)"
        self._stage(f"INSERT INTO requests VALUES (?1, {last} + 1, ?2, ?3)", request_id, digest)
        self._stage(f"DELETE FROM requests WHERE stream = ?1 AND serial <= {last} - ?2", horizon)
        self._staged_digests[request_id] = digest

    def add_version(self, version: version_pb2.Version) -> None:
        """Only version 0, which has no cuts, is ever written twice."""
        self._stage(
            f"{'INSERT' if version.number else 'REPLACE'} INTO versions VALUES (?, ?, ?, ?)",
            version.number,
            version.time,
            version.SerializeToString(),
        )

    def drop_versions(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._stage("DELETE FROM versions WHERE stream = ? AND number = ?", number)

    def delete(self) -> None:
        self._stage("DELETE FROM streams WHERE key = ?")

    def commit(self) -> None:
        """Put everything staged on disk, or nothing."""
        try:
            if self._staged:
                with self._database.writing() as writer:
                    for statement, parameters in self._staged:
                        writer.execute(statement, parameters)
        finally:
            self.discard()

    def discard(self) -> None:
        self._staged, self._staged_digests = [], {}
