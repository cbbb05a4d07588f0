"""Certificates, proxies and queries, for both kinds of client."""

import ssl
import subprocess
import sys

import httpx
import pytest
import yaml

from redteam.app.targets.base import Request
from redteam.app.targets.load import load_target
from redteam.config.chat import open_client
from redteam.config.load import load_config
from redteam.errors import UsageError
from tests.mockmodel import MockModel


def configured(folder, url, **keys):
    target = {"url": f"{url}/chat/completions", "body": "{{input}}", "reply": "choices.0.message.content", **keys}
    judge = {"model": "m", "base_url": f"{url}?api-version=1", "extra_body": {"enable_thinking": False}, **keys}
    (folder / "redteam.yaml").write_text(
        yaml.safe_dump({"dataset": "d", "cases": "c", "target": target, "judge": judge})
    )
    return load_config(folder / "redteam.yaml")


def test_a_client_certificate_and_a_private_authority_are_used(tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "cert.pem")
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    server = MockModel(lambda request: "Hello")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url, request = server.url.replace("http:", "https:"), Request(message="Hi", session_id="s")
    with server:
        config = configured(tmp_path, url, ca_cert="cert.pem", client_cert="cert.pem", client_key="key.pem")
        assert load_target(config, None)(request).text == "Hello"
        client = open_client(config.judge, "judge", 30)
        client.chat.completions.create(model="m", messages=[], extra_body=config.judge.extra_body)
        with pytest.raises(httpx.TransportError):
            load_target(configured(tmp_path, url, ca_cert="cert.pem"), None)(request)
    assert server.paths[1] == "/v1/chat/completions?api-version=1"
    assert server.requests[1]["enable_thinking"] is False


@pytest.mark.parametrize("key", ["ca_cert", "client_cert", "client_key"])
@pytest.mark.parametrize("file", ["missing.pem", "redteam.yaml"])
def test_a_certificate_that_cannot_be_used_is_named(tmp_path, key, file):
    with pytest.raises(UsageError, match=f"`target.{key}"):
        load_target(configured(tmp_path, "https://127.0.0.1:9", **{key: file}), None)


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(tmp_path, monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", f"{scheme}://me:hidden@127.0.0.1:9")
    config = configured(tmp_path, "http://127.0.0.1:9")
    for connect in (lambda: load_target(config, None), lambda: open_client(config.judge, "judge", 30)):
        with pytest.raises(UsageError, match=r"ALL_PROXY.*socksio") as caught:
            connect()
        assert "hidden" not in str(caught.value)
