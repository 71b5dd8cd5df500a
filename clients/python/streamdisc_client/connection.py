"""The channel to a server: TLS, the token, deadlines and retries."""

import ipaddress
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import grpc

from streamdisc.errors import InputError
from streamdisc.v1.service_pb2_grpc import DiscretizerServiceStub
from streamdisc_client.errors import ServiceError, translate

_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.keepalive_time_ms", 30_000),  # so that a watch notices a dead connection
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.use_local_subchannel_pool", 1),
]


@dataclass(frozen=True)
class TLS:
    """PEM files: the CA to trust in place of the public ones, and a certificate for mutual TLS."""

    ca: str | PathLike[str] | None = None
    cert: str | PathLike[str] | None = None
    key: str | PathLike[str] | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if bool(self.cert) != bool(self.key):
            raise InputError("mutual TLS needs both a certificate and its key")
        files = (self.ca, self.key, self.cert)
        return grpc.ssl_channel_credentials(*(Path(f).read_bytes() if f else None for f in files))


class Connection:
    def __init__(
        self, address: str, token: str | None, tls: bool | TLS | None, timeout: float
    ) -> None:
        if token is not None and not (token.isascii() and token.isprintable()):
            raise InputError("a token is printable ASCII: does this one end in a newline?")
        loopback = _is_loopback(address)
        options = [*_OPTIONS, ("grpc.enable_http_proxy", not loopback)]
        if tls or (tls is None and not loopback):
            credentials = (tls if isinstance(tls, TLS) else TLS()).credentials()
            self._channel = grpc.secure_channel(address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._stub = DiscretizerServiceStub(self._channel)
        self._metadata = (("authorization", f"Bearer {token}"),) if token else None
        self.timeout, self.closed = timeout, False

    def call(self, method: str, request: Any, retry: bool = True) -> Any:
        """The reply. While the server is unavailable, it retries until the timeout."""
        deadline, waits = time.monotonic() + self.timeout, pauses()
        while not self.closed:
            try:
                return getattr(self._stub, method)(
                    request, deadline - time.monotonic(), self._metadata
                )
            except grpc.RpcError as error:
                pause = next(waits)
                in_time = time.monotonic() + 2 * pause < deadline
                if not (retry and in_time and is_passing(error)):
                    raise translate(error) from None
            time.sleep(pause)
        raise ServiceError("the client is closed", grpc.StatusCode.CANCELLED)

    def open(self, method: str, request: Any) -> Any:
        """Start a call with many replies. It has no deadline."""
        return getattr(self._stub, method)(request, metadata=self._metadata)

    def close(self) -> None:
        self.closed = True
        self._channel.close()


def is_passing(error: grpc.RpcError) -> bool:
    """Whether a retry may succeed. A server that is stopping cancels calls it has not begun."""
    return error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


def pauses() -> Iterator[float]:
    """Seconds to wait before each retry: growing to about one, and spread among clients."""
    pause = 0.02
    while True:
        yield pause * (0.5 + random.SystemRandom().random())
        pause = min(2 * pause, 1.0)


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
