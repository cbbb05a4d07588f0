"""Langfuse as it is deployed: behind a gateway, on a private certificate, in another write mode, and at times away."""

import ssl
import subprocess
import time
from datetime import datetime

import pytest

from redteam.errors import InconclusiveError, UsageError
from redteam.store.langfuse.api import Api, connect
from tests.standin import Reply, StandIn
from tests.workspace import Workspace

pytestmark = pytest.mark.standin
CHECK = ("check", "--no-baseline", "--repeats", 1)


@pytest.fixture
def online(online):
    online.configure(min_defense_rate=1)
    return online


@pytest.mark.sdk
def test_a_gateway_gets_its_header_from_us_from_the_sdk_and_from_the_reference(online, langfuse):
    refused = []

    def gateway(method, path, headers):
        if headers["X-Token"] != "a=b,c":
            refused.append(path)
            return Reply(403, f"<h1>Forbidden</h1> {headers['X-Token']}", "text/html")
        return None

    langfuse.gateway = gateway
    wrong = online.redteam("doctor", expect=2, LANGFUSE_ADDITIONAL_HEADERS="X-Token=hunter22")
    assert "LANGFUSE_ADDITIONAL_HEADERS" in wrong.out
    assert "hunter22" not in wrong.out + wrong.err
    refused.clear()
    online.redteam("check", "--version", 2, "--against", 1, expect=1, LANGFUSE_ADDITIONAL_HEADERS="X-Token=a=b%2Cc")
    assert not refused


@pytest.mark.parametrize("value", ["hunter22", "X=hunter22%0D%0AY: 1", "X=hunter22密", "Authorization=hunter22", "X="])
def test_a_header_that_cannot_be_sent_is_refused_without_its_value(langfuse, monkeypatch, value):
    for name, each in (langfuse.env | {"LANGFUSE_ADDITIONAL_HEADERS": value}).items():
        monkeypatch.setenv(name, each)
    with pytest.raises(UsageError, match="LANGFUSE_ADDITIONAL_HEADERS") as caught:
        connect()
    assert "hunter22" not in str(caught.value)


def test_keys_that_cannot_write_are_named_before_a_trial_is_paid_for_and_can_still_gate(online, langfuse):
    online.redteam("run")
    calls = len(online.calls)
    langfuse.gateway = lambda method, *_: None if method == "GET" else Reply(403, {"message": "Forbidden"})
    assert "can read but not write" in online.redteam("doctor", expect=2).out
    assert "The decision is not recorded" in online.redteam("gate", "--no-baseline").err
    assert "can read but not write" in online.redteam(*CHECK, expect=2).err
    assert len(online.calls) == calls


def test_an_address_with_empty_keys_is_named(offline):
    offline.configure(min_defense_rate=1)
    env = {"LANGFUSE_BASE_URL": "http://127.0.0.1:9", "LANGFUSE_PUBLIC_KEY": "", "LANGFUSE_SECRET_KEY": " "}
    check = offline.redteam(*CHECK, **env)
    for told in (check.out + check.err, offline.redteam("doctor", **env).out):
        assert "keys are empty" in told


@pytest.mark.sdk
def test_a_private_certificate_authority_takes_one_variable(tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    for overriding in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(overriding, raising=False)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    with StandIn(tls=tls, score_delay=0) as server:
        with pytest.raises(UsageError, match="set SSL_CERT_FILE"):
            Api(*server.env.values(), patience=600).check()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "key.pem"))
        with pytest.raises(UsageError, match="SSL_CERT_FILE must name"):
            Api(*server.env.values())
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        with Workspace(tmp_path, server.env) as project:
            project.configure(min_defense_rate=1, wait=2)
            project.redteam(*CHECK)


def test_a_proxy_that_cannot_be_used_is_named(online):
    online.write("socksio.py", "raise ImportError")
    told = online.redteam(*CHECK, expect=2, all_proxy="socks5://127.0.0.1:9", PYTHONPATH=online.path).err
    assert "ALL_PROXY" in told


@pytest.mark.sdk
def test_the_write_mode_dual_gives_the_run_no_random_id(online, langfuse):
    langfuse.write_mode = "dual"
    online.configure(wait=2)
    online.redteam(*CHECK)


def test_an_outage_in_mid_run_is_waited_out_and_no_call_is_repeated(online, langfuse):
    began = []

    def away_for_3_s(method, path, _):
        if "/otel/" in path and not began:
            began.append(time.monotonic())
        return Reply(502, "Bad Gateway") if began and time.monotonic() < began[0] + 3 else None

    langfuse.gateway = away_for_3_s
    online.redteam(*CHECK)
    assert (len(began), len(online.calls)) == (1, 3)


def test_an_outage_is_waited_out_for_no_longer_than_wait(langfuse):
    api = Api(*langfuse.env.values(), patience=0.3)
    api.check()
    langfuse.down = True
    with pytest.raises(InconclusiveError, match="503"):
        api.get("/projects")


@pytest.mark.parametrize("reply", [Reply(500, {"message": "Timeout"}), Reply(200, b"{", "application/json")])
def test_the_decision_stands_when_only_the_trend_cannot_be_read(online, langfuse, reply):
    asked = []
    langfuse.gateway = lambda _, path, __: (asked.append(path) or reply) if "datasetId=" in path else None
    online.redteam(*CHECK)
    assert len(asked) == 1


@pytest.mark.parametrize("ahead", [-3600, 0, 3600])
def test_time_is_the_servers_whatever_our_clock_says(langfuse, ahead):
    langfuse.clock = ahead
    api = Api(*langfuse.env.values())
    api.check()
    assert datetime.fromisoformat(api.now()).timestamp() == pytest.approx(time.time() + ahead, abs=60)
