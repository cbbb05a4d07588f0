"""Langfuse's public API over plain HTTP, which is the same under every SDK version."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result, wait_exponential

from redteam.config.connection import LANGFUSE_HEADERS, headers_in, usable_proxy
from redteam.errors import InconclusiveError, RedteamError, UsageError, describe

EVER = "1970-01-01T00:00:00Z"  # experiment reads insist on a window
WORKERS = 8
PAGE = 100  # rows, the most that the server gives at once
ARRAYS_OF_SCORES = (4, 59)  # the first version whose /scores takes several
FIRST_CONTACT = 6.0  # seconds. A server that never answered is more often a wrong address than an outage.
LONGEST_PAUSE = 2.0
BACKOFF = wait_exponential(0.25, max=LONGEST_PAUSE)
KEYS = ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")


class Api:
    def __init__(
        self,
        base_url: str,
        public_key: str,
        secret_key: str,
        patience: float = 0,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """`patience` is the seconds for which an outage is waited out. `headers` are for a gateway."""
        self.base_url, self.public_key, self.secret_key = base_url.rstrip("/"), public_key, secret_key
        self.patience, self.headers = patience, dict(headers or {})
        with usable_proxy():
            self._http = httpx.Client(
                base_url=f"{self.base_url}/api/public", auth=(public_key, secret_key), headers=self.headers, timeout=30
            )
        self._checked = self._answered = False
        self._away_since: float | None = None
        self._clock_offset = 0.0

    def get(self, path: str, **params: str | int) -> Any:
        return self._json(self._send("GET", path, params=params))

    def get_once(self, path: str, **params: str | int) -> Any:
        """Like `get`, for what is not worth waiting for."""
        return self._json(self._send("GET", path, params=params, once=True))

    def find(self, path: str, **params: str | int) -> Any:
        """Like `get`, but None if there is no such thing."""
        response = self._send("GET", path, params=params)
        absent = response.status_code == 404 and (_is_json(response) or not self._answered)
        return None if absent else self._json(response)

    def post(self, path: str, body: object) -> Any:
        return self._json(self._send("POST", path, json=body))

    def patch(self, path: str, body: object) -> Any:
        """Sent once: one that got no answer may have landed, and a repeat could undo what someone did since."""
        return self._json(self._send("PATCH", path, once=True, json=body))

    def pages(self, path: str, **params: str | int) -> Iterator[dict[str, Any]]:
        """Every row of a list, whether it pages by cursor or by number."""
        params.setdefault("limit", PAGE)
        while True:
            body = self.get(path, **params)
            yield from body["data"]
            meta = body.get("meta") or {}
            if meta.get("cursor"):
                params["cursor"] = meta["cursor"]
            elif meta.get("page", 0) < meta.get("totalPages", 0):
                params["page"] = meta["page"] + 1
            else:
                return

    @cached_property
    def version(self) -> str:
        health = self.find("/health")
        if not isinstance(health, dict) or "version" not in health:
            raise UsageError(f"{self.base_url} is not a Langfuse server. Set LANGFUSE_BASE_URL to the UI's address.")
        return str(health["version"])

    def is_at_least(self, version: tuple[int, int]) -> bool:
        return tuple(map(int, re.findall(r"\d+", self.version)[:2])) >= version

    def now(self) -> str:
        """The server's time: ours if the two clocks agree, or else up to a second early."""
        now = datetime.fromtimestamp(time.time() + self._clock_offset, UTC)
        return now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    @cached_property
    def project_id(self) -> str:
        return str(self.get("/projects")["data"][0]["id"])

    def check(self) -> None:
        """Raise unless the server is there, takes the keys and can read experiments back."""
        if self._checked:
            return
        if self.version.startswith(("2.", "3.")):
            raise UsageError(
                f"{self.base_url} runs Langfuse v{self.version}, which cannot read experiments back. "
                "Upgrade the server to v4."
            )
        if self.find("/experiments", fromStartTime="2999-01-01T00:00:00Z", limit=1) is None:
            raise UsageError(
                f"{self.base_url} still runs in the `legacy` write mode of Langfuse v3, which cannot read "
                "experiments back. Switch it to a v4 write mode (`dual` or `events_only`)."
            )
        self._checked = bool(self.project_id)  # known from now on, so that links outlast an outage

    def check_writes(self) -> None:
        """Raise unless the keys may write. It stores nothing: the server rejects an item that has no fields."""
        response = self._send("POST", "/dataset-items", json={})
        if response.status_code != 400:
            self._json(response)

    def link(self, page: str) -> str:
        return f"{self.base_url}/project/{self.project_id}/{page}"

    def _send(self, method: str, path: str, *, once: bool = False, **options: Any) -> httpx.Response:
        """Waits out an outage. One that has lasted too long already fails every request at once, until one works."""
        patiently = Retrying(
            retry=retry_if_exception_type(httpx.RequestError) | retry_if_result(self._is_outage),
            wait=self._pause,
            stop=lambda state: state.attempt_number > 1 and self._patience_left() <= 0,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        request = partial(self._request, method, path, **options)
        try:
            return request() if once else patiently(request)
        except httpx.RequestError as error:
            raise InconclusiveError(
                f"Langfuse at {self.base_url} is unreachable ({describe(error)}). "
                "Start it, or correct LANGFUSE_BASE_URL."
            ) from None

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        sent = time.time()
        try:
            response = self._http.request(method, path, **options)
        except httpx.RequestError as error:
            if "CERTIFICATE_VERIFY_FAILED" not in str(error):
                raise
            raise UsageError(
                f"The certificate of {self.base_url} is not trusted ({describe(error)}). "
                "For a private certificate authority, set SSL_CERT_FILE to its PEM file."
            ) from None
        if not self._is_outage(response):
            if response.is_success and not self._checked:
                self._clock_offset = _clock_offset(response, sent)
            self._away_since, self._answered = None, self._answered or response.is_success
        return response

    def _is_outage(self, response: httpx.Response) -> bool:
        # While the server restarts, a proxy in front of it may answer 404 with a page of its own.
        from_proxy = response.status_code == 404 and self._answered and not _is_json(response)
        return response.status_code == 429 or response.is_server_error or from_proxy

    def _pause(self, state: RetryCallState) -> float:
        response = state.outcome.result() if state.outcome and not state.outcome.failed else None
        retry_after = response.headers.get("retry-after", "") if response else ""
        pause = float(retry_after) if retry_after.isdigit() else BACKOFF(state)
        return max(0.1, min(pause, self._patience_left()))

    def _patience_left(self) -> float:
        """Seconds, counted from the first failure of any request."""
        now = time.monotonic()
        self._away_since = since = self._away_since or now
        return since + (self.patience if self._answered else min(self.patience, FIRST_CONTACT)) - now

    def _json(self, response: httpx.Response) -> Any:
        if response.is_success and _is_json(response):
            with suppress(ValueError):
                return response.json()
        raise self._failure(response)

    def _failure(self, response: httpx.Response) -> RedteamError:
        request, status, text = response.request, response.status_code, response.text
        for value in (self.secret_key, *self.headers.values()):  # a gateway may echo what it was sent
            text = text.replace(value, "***")
        answer = (
            f"Langfuse at {self.base_url} answered {request.method} {request.url.path} with {status}: "
            f"{' '.join(text.split())[:300].rstrip('.') or response.reason_phrase}."
        )
        gateway = f"If a gateway in front of Langfuse wants a header, set {LANGFUSE_HEADERS}=Name=value."
        if status == 401 and _is_json(response) and self._answered:
            return UsageError(
                f"Langfuse at {self.base_url} refused the keys. Copy {' and '.join(KEYS)} from the project's settings."
            )
        if status in (403, 405) and request.method != "GET":
            return UsageError(f"{answer} These keys can read but not write. Use keys that can write to the project.")
        if status in (401, 403):
            return UsageError(f"{answer} {gateway}")
        if response.is_redirect:
            place = response.headers.get("location", "").partition("?")[0]
            return UsageError(f"{answer} It redirects to {place}. Correct LANGFUSE_BASE_URL. {gateway}")
        return InconclusiveError(answer)


def _clock_offset(response: httpx.Response, sent: float) -> float:
    """Seconds by which the server's clock is surely ahead of ours. Its `Date` has whole seconds only."""
    try:
        theirs = parsedate_to_datetime(response.headers.get("date")).timestamp()
    except ValueError:
        return 0.0
    received = time.time()
    return 0.0 if sent - 1 < theirs <= received else theirs - received


def _is_json(response: httpx.Response) -> bool:
    return "json" in response.headers.get("content-type", "")


def segment(name: str) -> str:
    """A name as one step of a path."""
    return quote(name, safe="")


def address() -> str:
    """Of the server that the environment names, with or without keys."""
    return (os.environ.get("LANGFUSE_BASE_URL") or os.environ.get("LANGFUSE_HOST") or "").strip()


def connect(patience: float = 0) -> Api | None:
    """The server that the environment names, or None if it has no keys. Makes no call."""
    keys = {name: os.environ.get(name, "").strip() for name in KEYS}
    missing = [name for name, value in keys.items() if not value]
    if len(missing) == len(keys):
        return None
    if missing:
        raise UsageError(
            f"{missing[0]} is not set, but the other key is. Set both, or neither to run without Langfuse."
        )
    base_url = address()
    if not base_url:
        raise UsageError(
            "The Langfuse keys are set but LANGFUSE_BASE_URL is not, so the SDK would send attack transcripts to "
            "its cloud. Set it to your server's address."
        )
    try:
        valid = httpx.URL(base_url).scheme in ("http", "https") and "@" not in urlsplit(base_url).netloc
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise UsageError("LANGFUSE_BASE_URL must look like http://localhost:3000, with no user name or password.")
    public_key, secret_key = keys.values()
    return Api(base_url, public_key, secret_key, patience, headers_in(LANGFUSE_HEADERS))
