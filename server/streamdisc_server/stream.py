"""A stream as the event loop sees it: what is committed, and a queue for changing it."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from streamdisc.engine import Engine
from streamdisc.errors import InputError, UnknownVersionError
from streamdisc.v1 import alerts_pb2, history_pb2, monitor_pb2, version_pb2
from streamdisc.versions import History, Version
from streamdisc_server.broadcast import Broadcast
from streamdisc_server.discretize import Published
from streamdisc_server.errors import NotFoundError, RefusedError, UnavailableError
from streamdisc_server.ledger import Commit, Ledger
from streamdisc_server.limits import Limits
from streamdisc_server.store import Store
from streamdisc_server.traffic import FLUSH_SECONDS, Traffic

log = logging.getLogger(__name__)

T = TypeVar("T")

GROUP = 64
"""The most calls that share one commit."""
CACHED_VERSIONS = 4


class Workers(ThreadPoolExecutor):
    """The threads that all streams share, and the bytes that wait for them."""

    def __init__(self) -> None:
        super().__init__(32, "stream")
        self.queued_bytes = 0


@dataclass
class Activity:
    """Since this process started. Times are Unix seconds."""

    last_row: float | None = None
    last_label: float | None = None
    discretized: int = 0


class _Call(NamedTuple):
    job: Callable[[Ledger], Any]
    outcome: asyncio.Future[Any]
    size: int


class Stream:
    """Readers see only what is on disk, and never wait for the engine.

    Writes queue up and run in order on a worker thread. Those that wait together share a commit.
    """

    def __init__(self, store: Store, limits: Limits, workers: Workers) -> None:
        self.store, self._limits, self._workers = store, limits, workers
        self._ledger = Ledger(store, limits)
        self.info = store.info()
        self.published = Published(store.version(self.info.active_version))
        self.alerts: Sequence[monitor_pb2.Alert] = store.alerts().alerts
        self.activity = Activity()
        self.version_changes: Broadcast[history_pb2.WatchResponse] = Broadcast()
        self.alert_changes: Broadcast[alerts_pb2.WatchAlertsResponse] = Broadcast()
        self._older: dict[int, Published] = {}
        self._queue: deque[_Call] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._timer: asyncio.Task[None] | None = None
        self._flusher: asyncio.Task[None] | None = None
        self._traffic: Traffic | None = None
        self._closed: RefusedError | None = None
        self._set_timer()

    # Reading versions

    async def find(self, ref: version_pb2.VersionRef) -> Published:
        number = await self.resolve(ref)
        if number == self.info.active_version:
            return self.published
        if number not in self._older:
            found = Published(await asyncio.to_thread(self.store.version, number))
            if len(self._older) >= CACHED_VERSIONS:
                del self._older[next(iter(self._older))]
            self._older[number] = found
        return self._older[number]

    async def resolve(self, ref: version_pb2.VersionRef) -> int:
        match ref.WhichOneof("by"):
            case None:
                return self.info.active_version
            case "number":
                return ref.number
            case "tag" if ref.tag in self.info.tags:
                return self.info.tags[ref.tag]
            case "tag":
                raise UnknownVersionError(f"no version is tagged {ref.tag!r:.80}")
        return await asyncio.to_thread(self._number_at, ref.time)

    def _number_at(self, seconds: float) -> int:
        outline = [Version(number, time=time) for number, time in self.store.version_times()]
        return History(len(outline), outline).at(seconds).number

    # Using the engine

    async def read(self, function: Callable[[Engine], T]) -> T:
        """Run `function` on a worker thread, between writes. It must not change the engine."""
        return await self.write(lambda ledger: function(ledger.engine))

    def write(self, job: Callable[[Ledger], T], size: int = 0) -> asyncio.Future[T]:
        """Queue a job of `size` bytes. Its result comes once its changes are on disk.

        Cancelling the result withdraws the job, unless it has started.
        """
        if self._closed:
            raise copy(self._closed)
        queued = self._workers.queued_bytes
        if len(self._queue) >= self._limits.max_queued_calls or (
            queued and queued + size > self._limits.max_queued_mib << 20
        ):
            raise UnavailableError("too much work is queued: retry shortly")
        call = _Call(job, asyncio.get_running_loop().create_future(), size)
        self._queue.append(call)
        self._workers.queued_bytes += size
        self._worker = self._worker or asyncio.create_task(self._work())
        return call.outcome

    async def _work(self) -> None:
        while self._queue:
            taken = [self._queue.popleft() for _ in range(min(GROUP, len(self._queue)))]
            calls = [call for call in taken if not call.outcome.cancelled()]
            outcomes, commit = await asyncio.get_running_loop().run_in_executor(
                self._workers, self._ledger.run, [call.job for call in calls]
            )
            self._announce(commit)
            self._workers.queued_bytes -= sum(call.size for call in taken)
            for call, outcome in zip(calls, outcomes, strict=True):
                if call.outcome.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    call.outcome.set_exception(outcome)
                else:
                    call.outcome.set_result(outcome)
        self._worker = None

    def _announce(self, commit: Commit) -> None:
        before, self.info = self.info, commit.info or self.info
        if self.info.latest_version != before.latest_version:
            self._older.clear()
        if commit.active is not None:
            self.published = Published(commit.active)
        if commit.alerts is not None:
            self.alerts = commit.alerts.alerts
        for change in commit.version_changes:
            self.version_changes.send(change)
        for alert in commit.alert_changes:
            self.alert_changes.send(
                alerts_pb2.WatchAlertsResponse(stream_id=before.id, alert=alert)
            )
        if self.info.refresh_seconds != before.refresh_seconds:
            self._clear_timer()
            self._set_timer()
        if self.info.examples != before.examples:
            self.activity.last_label = self.activity.last_row = time.time()
            self._set_timer()

    # Work that no caller waits for

    def _set_timer(self) -> None:
        """An idle stream has no timer: it is set when there are rows that no refresh has seen."""
        if self.info.refresh_seconds and self.info.examples and not (self._timer or self._closed):
            self._timer = asyncio.create_task(self._refresh_later())

    def _clear_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    async def _refresh_later(self) -> None:
        await asyncio.sleep(self.info.refresh_seconds)
        self._timer = None
        if not await self._try(lambda ledger: ledger.refresh("timer")):
            self._set_timer()

    @property
    def traffic(self) -> Traffic:
        """Where to put unlabelled traffic. It reaches the monitor shortly after."""
        if self._traffic is None:
            self._traffic = Traffic()
            self._flusher = self._flusher or asyncio.create_task(self._flush_traffic())
        self.activity.last_row = time.time()
        return self._traffic

    async def _flush_traffic(self) -> None:
        while self._traffic:
            await asyncio.sleep(FLUSH_SECONDS)
            traffic, self._traffic = self._traffic, None
            if self.info.examples:
                await self._try(partial(Ledger.observe, traffic=traffic))
        self._flusher = None

    async def _try(self, job: Callable[[Ledger], Any]) -> bool:
        try:
            await self.write(job)
        except (RefusedError, InputError):
            return False
        except Exception:
            log.exception("background work on stream %s failed", self.info.name)
            return False
        return True

    # Ending

    def end_watches(self, error: RefusedError) -> None:
        for broadcast in (self.version_changes, self.alert_changes):
            broadcast.end(error)

    async def delete(self) -> None:
        await self.write(Ledger.delete)
        self._close(NotFoundError(f"stream {self.info.name!r} was deleted"))

    async def close(self) -> None:
        """Finish the queued work, and take a snapshot so that the next start replays nothing."""
        self._close(UnavailableError("the server is shutting down"))
        if self._worker:
            await self._worker
        await asyncio.get_running_loop().run_in_executor(self._workers, self._ledger.close)

    def _close(self, error: RefusedError) -> None:
        self._closed = error
        self._clear_timer()
        self.end_watches(error)
