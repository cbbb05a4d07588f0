"""What every HTTP client of ours needs: certificates, and a proxy that it can use."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from redteam.config.settings import Connection
from redteam.errors import UsageError, describe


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
    """Make an HTTP client inside this. It reads the proxy variables at once, even if no request will use them."""
    try:
        yield
    except (ImportError, ValueError) as error:
        if "proxy" not in str(error).lower():
            raise
        # The error's own text may quote the proxy's password.
        raise UsageError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Its address must start with http://, "
            "https:// or socks5://, and the last needs `pip install socksio`. Fix that, or unset the variable."
        ) from None
