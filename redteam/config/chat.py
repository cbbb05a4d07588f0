"""The `openai` client for a configured chat model, be it the target or the judge."""

import os
from urllib.parse import parse_qsl

from openai import DefaultHttpxClient, OpenAI

from redteam.config.connection import certificates, usable_proxy
from redteam.config.settings import ChatModel
from redteam.errors import UsageError


def open_client(model: ChatModel, key: str, timeout: float) -> OpenAI:
    """A client that leaves retries to `Caller`. `key` is the configuration key that describes the model.

    Whoever makes a request adds `model.extra_body` to it.
    """
    # OPENAI_API_KEY is for OpenAI: it goes to another address only if the configuration says so.
    variable = model.api_key_env or (None if model.base_url else "OPENAI_API_KEY")
    api_key = os.environ.get(variable, "").strip() if variable else "none"
    if not api_key:
        raise UsageError(f"`{key}` needs its key in {variable}, which is not set. Set it in the environment or .env.")
    address, _, query = (model.base_url or "").partition("?")
    with usable_proxy():
        return OpenAI(
            base_url=address or None,
            api_key=api_key,
            default_headers=model.headers,
            default_query=dict(parse_qsl(query)),
            http_client=DefaultHttpxClient(verify=certificates(model, key)),
            timeout=timeout,
            max_retries=0,
        )
