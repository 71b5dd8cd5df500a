"""Who may connect: TLS, tokens, and the rule for addresses beyond loopback."""

import hashlib
import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import grpc

from streamdisc_server.errors import ReadOnlyError, StartupError, UnauthenticatedError

MIN_TOKEN_LENGTH = 16


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        host, _, port = text.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 2**16):
            raise ValueError(f"{text!r} is not HOST:PORT")
        # gRPC is content with either of localhost's two addresses, so two servers could share it.
        return cls("127.0.0.1" if host == "localhost" else host.strip("[]"), int(port))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:  # a host name, which could resolve to anything
            return False

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass
class Security:
    """The rules that gRPC and HTTP share."""

    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    tokens: Path | None = None
    insecure: bool = False
    http_host: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key) or (self.tls_client_ca and not self.tls_cert):
            raise StartupError("TLS needs both --tls-cert and --tls-key")
        try:
            self.ssl_context()
        except OSError as error:
            raise StartupError(f"the TLS certificates or key cannot be used: {error}") from None
        self._may_write = _read_tokens(self.tokens) if self.tokens else {}

    def check_exposure(self, address: Address) -> None:
        protected = self.tls_cert and (self.tokens or self.tls_client_ca)
        if not (address.is_loopback or protected or self.insecure):
            raise StartupError(
                f"{address} is not a loopback address, so it needs TLS (--tls-cert, --tls-key) and"
                " credentials (--tokens or --tls-client-ca), or else --insecure"
            )

    def check(self, token: str | None, write: bool = False) -> None:
        """Refuse a caller whose token does not allow this. With no tokens set, all may write."""
        if not self.tokens:
            return
        may_write = self._may_write.get(_digest(token or ""))
        if may_write is None:
            raise UnauthenticatedError("send a known token as 'authorization: Bearer TOKEN'")
        if write and not may_write:
            raise ReadOnlyError("this call needs a read-write token")

    def grpc_credentials(self) -> grpc.ServerCredentials | None:
        if not (self.tls_cert and self.tls_key):
            return None
        return grpc.ssl_server_credentials(
            [(self.tls_key.read_bytes(), self.tls_cert.read_bytes())],
            self.tls_client_ca.read_bytes() if self.tls_client_ca else None,
            require_client_auth=bool(self.tls_client_ca),
        )

    def ssl_context(self) -> ssl.SSLContext | None:
        if not self.tls_cert:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.tls_client_ca)
        context.load_cert_chain(self.tls_cert, self.tls_key, password="")
        if self.tls_client_ca:
            context.verify_mode = ssl.CERT_REQUIRED
        return context


def _digest(token: str) -> bytes:
    """Tokens are looked up by digest, so the time that takes says nothing about them."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


def _read_tokens(path: Path) -> dict[bytes, bool]:
    """Whether each token may write. No message quotes a line, since it may hold a token."""
    try:
        lines = path.read_text("ascii", "replace").splitlines()
    except OSError as error:
        raise StartupError(f"--tokens must name a file of tokens: {error.strerror}") from None
    may_write = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        match line.split():
            case ["read" | "write" as role, token] if (
                len(token) >= MIN_TOKEN_LENGTH and token.isascii()
            ):
                may_write[_digest(token)] = role == "write"
            case _:
                raise StartupError(
                    f"{path}, line {number}: expected 'read TOKEN' or 'write TOKEN',"
                    f" with a token of at least {MIN_TOKEN_LENGTH} ASCII characters"
                )
    if not may_write:
        raise StartupError(f"{path} holds no tokens")
    return may_write
