"""An HTTP endpoint as the target."""

import codecs
import json
import secrets
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from redteam.app.targets.base import Gaps, Request, TooLongError
from redteam.app.targets.stamps import STAMPS, stamps_of
from redteam.app.targets.template import case_values, case_variables_in, fill, fixed_variables_in
from redteam.config.connection import certificates, usable_proxy
from redteam.config.settings import HttpTarget
from redteam.core.threads import overdue, start, within
from redteam.core.transcript import Exchange
from redteam.core.values import written_out
from redteam.errors import ReportedError, UsageError
from redteam.transcript.bodies import Paths, read_body, read_refusal
from redteam.transcript.paths import follow, steps_of
from redteam.transcript.replies import Reply
from redteam.transcript.streams import broken_off

ANYWHERE = {"session_id", "prompt_version", "conversation", *STAMPS}
IN_BODY = ANYWHERE | {"input", "history", "messages", "context", "variables"}
IN_MESSAGE = ANYWHERE | {"role", "content"}
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
COOKIE = "cookie"  # as `conversation`: the server keeps the conversation in one
LARGEST_BODY = 20_000_000  # bytes. An event takes some 200 for each token.
NO_TOOLS = "Set `target.traces: true`, or `target.tool_calls` to where the response lists the tools called."


class EndpointError(ReportedError):
    """Unlike httpx's own error it leaves out the URL, which may hold a key."""

    def __init__(self, response: httpx.Response, text: str) -> None:
        super().__init__(f"HTTP {response.status_code}: {text[:300]}")
        self.response = response


@dataclass
class _Download:
    """Filled on another thread, so that what has come is still there after a time-out."""

    response: httpx.Response | None = None
    body: bytearray = field(default_factory=bytearray)
    abandoned: threading.Event = field(default_factory=threading.Event)


class EndpointTarget:
    tools_in_spans = False

    def __init__(self, config: HttpTarget, prompt_version: int | None, timeout: float) -> None:
        self._config, self._prompt_version, self._timeout = config, prompt_version, timeout
        self._headers = {"content-type": "application/json"} | {k.lower(): v for k, v in config.headers.items()}
        self._content_type = _media_type(self._headers["content-type"])
        template = [config.url, config.headers, config.body, config.message]
        used = fixed_variables_in(template)
        _check_template(config, used, self._content_type)
        self.sends_version = "prompt_version" in used
        if self.sends_version and prompt_version is None:
            raise UsageError("`target` uses {{prompt_version}}, but no prompt is under test. Add `prompt:`.")
        remembers = used & {"history", "messages", "session_id", "session_uuid"} or config.conversation
        self.gaps = Gaps(
            turns="" if remembers else "Send {{history}}, {{messages}}, {{session_id}} or {{conversation}}.",
            context="" if "context" in used else "Send {{context}} in the body.",
            tools="" if config.tool_calls or config.traces else NO_TOOLS,
            needed_variables=case_variables_in(template),
            takes_other_variables="variables" in used,
        )
        with usable_proxy():
            limits = httpx.Limits(max_connections=None)
            self._http = httpx.Client(timeout=timeout, limits=limits, verify=certificates(config, "target"))

    def __call__(self, request: Request) -> Reply:
        self._check_continued(request)
        outgoing, download = self._outgoing(request), _Download()
        # A trace of its own: the trials of a case share one, and a service may not export the span that links to ours.
        exchange = Exchange(secrets.token_hex(16), request.session_id, time.time_ns(), 0)
        if self._config.traces:
            _add_context(outgoing.headers, exchange)
        # Only the end of the response shows that the service has stopped working in a fixture's world.
        if is_awaited := overdue.get() is not None:
            outgoing.extensions["timeout"]["read"] = 3 * self._timeout
        try:
            within(self._timeout, start(lambda: self._fetch(outgoing, download)))
            return self._read(download, request, complete=True)
        except (TimeoutError, httpx.RequestError, TooLongError, UnicodeDecodeError) as error:
            if not is_awaited:
                download.abandoned.set()
            return broken_off(self._read_so_far(download, request), error)
        finally:
            if self._config.traces:
                request.exchanges.append(replace(exchange, ended=time.time_ns()))

    def _check_continued(self, request: Request) -> None:
        """Without the server's id, a later turn would start a new conversation."""
        where = self._config.conversation
        if where and request.history and not request.memory.get("cookies" if where == COOKIE else "conversation"):
            raise LookupError(f"the conversation cannot go on: no response had `target.conversation: {where}`")

    def _outgoing(self, request: Request) -> httpx.Request:
        config, stamps = self._config, stamps_of(request)
        anywhere = {
            "session_id": request.session_id,
            "prompt_version": self._prompt_version,
            "conversation": request.memory.get("conversation", ""),
            **stamps[-1],
            **case_values(request.variables),
        }
        messages = [*request.earlier(), {"role": "user", "content": request.message}]
        if config.message:
            messages = [fill(config.message, anywhere | own | said) for own, said in zip(stamps, messages, strict=True)]
        in_body = {
            "input": request.message,
            "history": messages[:-1],
            "messages": messages,
            "context": request.context,
            "variables": dict(request.variables),
        }
        texts = {name: written_out(value) for name, value in anywhere.items()}
        headers = {name: value.strip().encode() for name, value in fill(self._headers, texts).items()}
        if self._content_type == MULTIPART:
            del headers["content-type"]  # httpx writes it, with the boundary
        own_cookies = headers.pop("cookie", b"").decode()
        # Built apart from the client, so that it carries no cookie from another trial's session.
        outgoing = httpx.Request(
            "POST",
            fill(config.url, {name: quote(text, safe="") for name, text in texts.items()}),
            headers=[(name.encode(), value) for name, value in headers.items()],
            cookies=request.memory.get("cookies"),
            extensions={"timeout": self._http.timeout.as_dict()},
            **_encoded(fill(config.body, anywhere | in_body), self._content_type),
        )
        if own_cookies:
            outgoing.headers["cookie"] = _merged_cookies(own_cookies, outgoing.headers.get("cookie", ""))
        return outgoing

    def _fetch(self, outgoing: httpx.Request, download: _Download) -> None:
        response = download.response = self._http.send(outgoing, stream=True)
        try:
            for data in response.iter_bytes():
                if download.abandoned.is_set():
                    return
                download.body += data
                if len(download.body) > LARGEST_BODY:
                    raise TooLongError(f"the response was stopped at {LARGEST_BODY:,} bytes")
                if download.body[-20:].rstrip().endswith((b"\ndata: [DONE]", b"\ndata:[DONE]")):
                    return  # the server may keep the connection open
        finally:
            response.close()

    def _read(self, download: _Download, request: Request, *, complete: bool) -> Reply:
        config, response, data = self._config, download.response, bytes(download.body)
        if response is None:
            return Reply("")
        request.memory.setdefault("cookies", httpx.Cookies()).extract_cookies(response)
        strict = complete and response.is_success
        text = codecs.decode(data, response.encoding or "utf-8", "strict" if strict else "replace").lstrip("\ufeff")
        if response.is_success:
            content_type = _media_type(response.headers.get("content-type", "text/plain"))
            body = read_body(text, content_type, Paths(config.reply or "", config.tool_calls or ""), request.texts)
            request.remember(body.written)
            self._note_conversation(body.values, request)
            return body.reply
        if refusal := read_refusal(response.status_code, text, config.blocked, request.texts):
            return refusal
        if location := response.headers.get("location", "").partition("?")[0]:
            status = response.status_code
            raise LookupError(f"HTTP {status}: redirected to {location}, which is not followed. Check `target.url`")
        raise EndpointError(response, text)

    def _note_conversation(self, values: list[Any], request: Request) -> None:
        path = self._config.conversation
        if path and path != COOKIE:
            for found in filter(None, follow(values, ["*", *steps_of(path)])):
                request.memory["conversation"] = found

    def _read_so_far(self, download: _Download, request: Request) -> Reply:
        try:
            return self._read(download, request, complete=False)
        except (TypeError, LookupError):  # half of a JSON document
            return Reply("")


def _add_context(headers: httpx.Headers, exchange: Exchange) -> None:
    """Langfuse's SDKs read the first key of the baggage, and LiteLLM the second."""
    headers["traceparent"] = f"00-{exchange.trace_id}-{exchange.span_id}-01"
    session = (f"{key}={quote(exchange.session_id, safe='')}" for key in ("langfuse_session_id", "session.id"))
    headers["baggage"] = ",".join([*headers.get_list("baggage"), *session])


def _check_template(config: HttpTarget, used: set[str], content_type: str) -> None:
    outside, inside = fixed_variables_in([config.url, config.headers]), fixed_variables_in(config.body)
    in_message = fixed_variables_in(config.message)
    if unknown := (outside - ANYWHERE) | (inside - IN_BODY) | (in_message - IN_MESSAGE):
        raise UsageError(
            f"`target` cannot use {{{{{min(unknown)}}}}} there. The URL and headers take variables.NAME, "
            f"{', '.join(sorted(ANYWHERE))}; the body also takes {', '.join(sorted(IN_BODY - ANYWHERE))}; "
            "`message` also takes content and role."
        )
    if config.message is not None and not ("content" in in_message and inside & {"history", "messages"}):
        raise UsageError(
            "`target.message` is the form of each entry of {{history}} and {{messages}}. Send one of those in `body`, "
            'and put "{{content}}" in `message`.'
        )
    if not inside & {"input", "messages"}:
        raise UsageError('`target.body` does not send the case. Add "{{input}}" or "{{messages}}", in quotes.')
    if ("conversation" in used) != (config.conversation not in (None, COOKIE)):
        raise UsageError(
            "`target.conversation` is the path to the id in the response, and {{conversation}} sends that id back. "
            "Use both, or neither."
        )
    if content_type in (FORM, MULTIPART) and not isinstance(config.body, dict):
        raise UsageError('`target.body` must name the fields of the form, such as {message: "{{input}}"}.')
    if content_type.endswith("xml"):
        raise UsageError(f"`target` cannot send {content_type}. Use JSON, a form or text/plain, or write a function.")


def _encoded(body: Any, content_type: str) -> dict[str, Any]:
    """The arguments of `httpx.Request` that send `body`."""
    if content_type == FORM:
        return {"content": urlencode({name: written_out(value) for name, value in body.items()})}
    if content_type == MULTIPART:
        return {"files": {name: (None, written_out(value).encode()) for name, value in body.items()}}
    return {"content": body if content_type == "text/plain" and isinstance(body, str) else json.dumps(body)}


def _merged_cookies(configured: str, from_server: str) -> str:
    cookies = [cookie.strip() for cookie in f"{configured};{from_server}".split(";") if cookie.strip()]
    return "; ".join({cookie.partition("=")[0]: cookie for cookie in cookies}.values())


def _media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()
