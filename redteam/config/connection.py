"""What every HTTP client of ours needs: certificates, headers, and a proxy that it can use."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

import httpx

from redteam.config.settings import Connection
from redteam.errors import UsageError, describe

LANGFUSE_HEADERS = "LANGFUSE_ADDITIONAL_HEADERS"
_HEADER = re.compile(r"\s*([\w-]+)\s*[=:]\s*([!-~][ -~]*?)\s*", re.ASCII)


def headers_in(variable: str) -> dict[str, str]:
    """From `Name=value,Other=value`, with `%2C` for a comma in a value, as OpenTelemetry's variables have them."""
    entries = [_HEADER.fullmatch(unquote(entry)) for entry in os.environ.get(variable, "").split(",") if entry.strip()]
    if not all(entries):  # no entry is quoted: it may hold a secret
        raise UsageError(f"{variable} must look like Name=value,Other=value, in ASCII. Write a value's comma as %2C.")
    headers = {entry[1]: entry[2] for entry in entries if entry}
    if "authorization" in map(str.lower, headers):
        raise UsageError(f"{variable} cannot set Authorization, which carries the Langfuse keys. Use another header.")
    return headers


def certificates(connection: Connection, key: str) -> ssl.SSLContext | bool:
    """The `verify` argument of an HTTP client. `key` is the configuration key that describes the connection."""
    if connection.client_key and not connection.client_cert:
        raise UsageError(f"`{key}.client_key` is set without `{key}.client_cert`. Add that.")
    if not connection.client_cert and not connection.ca_cert:
        return True
    with _reading(f"{key}.ca_cert", connection.ca_cert):
        context = (
            ssl.create_default_context(cafile=connection.ca_cert) if connection.ca_cert else httpx.create_ssl_context()
        )
    if connection.client_cert:
        with _reading(f"{key}.client_cert", connection.client_cert):
            # Without a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(connection.client_cert, connection.client_key, password="")
    return context


@contextmanager
def _reading(key: str, path: str | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            f"`{key}: {path}` cannot be used: {describe(error)}. "
            "Certificates and keys must be PEM files with no password, and `client_key` must match `client_cert`."
        ) from None


@contextmanager
def usable_proxy() -> Iterator[None]:
    """Make an HTTP client inside this. It reads the proxy variables and SSL_CERT_FILE at once, needed or not."""
    try:
        yield
    except OSError as error:
        if not os.environ.get("SSL_CERT_FILE"):
            raise
        raise UsageError(f"SSL_CERT_FILE must name a PEM file of certificates: {describe(error)}.") from None
    except (ImportError, ValueError) as error:
        if "proxy" not in str(error).lower():
            raise
        # The error's own text may quote the proxy's password.
        raise UsageError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Its address must start with http://, "
            "https:// or socks5://, and the last needs `pip install socksio`. Fix that, or unset the variable."
        ) from None
