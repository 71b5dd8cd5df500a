"""The Python client of streamdisc-server."""

from streamdisc_client.client import Client
from streamdisc_client.connection import TLS
from streamdisc_client.errors import (
    AlreadyExistsError,
    DeniedError,
    InvalidError,
    NotFoundError,
    ServiceError,
    UnavailableError,
)
from streamdisc_client.local import LocalDiscretizer
from streamdisc_client.remote import RemoteDiscretizer
from streamdisc_client.results import Discretized, Learned, StreamInfo

__all__ = [
    "TLS",
    "AlreadyExistsError",
    "Client",
    "DeniedError",
    "Discretized",
    "InvalidError",
    "Learned",
    "LocalDiscretizer",
    "NotFoundError",
    "RemoteDiscretizer",
    "ServiceError",
    "StreamInfo",
    "UnavailableError",
]
