import json

import httpx
import pytest

from redteam.errors import UsageError
from redteam.labels.inbox import CAPACITY, Inbox, Trigger
from redteam.labels.webhook import MAX_BODY, application, listening, verify
from tests.labels.support import signed

PROMPT_KEY, TRIGGER_KEY = "lf-whsec_prompt", "lf-whsec_trigger"


class CountingInbox(Inbox):
    hints = 0

    def hint(self):
        self.hints += 1
        super().hint()


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("REDTEAM_WEBHOOK_SECRET", PROMPT_KEY)
    monkeypatch.setenv("REDTEAM_TRIGGER_SECRET", TRIGGER_KEY)
    inbox = CountingInbox()
    with (
        listening("127.0.0.1:0", application(inbox, "remote")) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}") as client,
    ):
        yield client, inbox


def trigger(payload, dataset="remote", age=0):
    return signed(TRIGGER_KEY, json.dumps({"datasetName": dataset, "payload": payload}).encode(), age)


def test_a_recorded_delivery_verifies_until_it_is_stale():
    body = (
        rb'{"projectId":"local-project","datasetId":"cmy36124n0041qq7ddsvhzjw2","datasetName":"remote",'
        rb'"payload":"{\"label\":\"staging\"}"}'
    )
    header = "t=1798213735,v1=cd4634ce979aee887c2f2a3c14fd9757f17f43363cb9ca252a3a882c351885b9"
    assert verify("example-signing-key", header, body, 1798213735 + 299)
    assert not verify("example-signing-key", header, body, 1798213735 + 301)
    assert not verify("example-signing-key", header, body + b" ", 1798213735)


def test_only_a_fresh_signed_delivery_of_modest_size_is_a_hint_and_only_once(hook):
    client, inbox = hook
    body = '{"prompt": {"prompt": "你是助手"}}'.encode()
    unsigned = [{"content": body, "headers": {"x-langfuse-signature": h}} for h in (b"", b"t=1,v1=", b"t=\xb2,v1=\xff")]
    for bad in (
        {"content": body},
        *unsigned,
        signed(TRIGGER_KEY, body),
        signed(PROMPT_KEY, body, age=400),
        signed(PROMPT_KEY, body, age=-400),
    ):
        assert client.post("/prompt", **bad).status_code == 401
    big = signed(PROMPT_KEY, b" " * (MAX_BODY + 1))
    assert client.post("/prompt", **big).status_code == 413
    assert client.post("/prompt", content=iter([big["content"]]), headers=big["headers"]).status_code == 413
    assert inbox.hints == 0

    good = signed(PROMPT_KEY, body)
    assert [client.post("/prompt", **good).status_code for _ in range(2)] == [202, 200]
    assert (inbox.hints, inbox.take(3600)) == (1, None)
    assert client.get("/health").json() == {"status": "ok"}


def test_a_trigger_is_queued_once_and_a_bad_one_is_refused(hook):
    client, inbox = hook
    for payload in ("{", "[]", '{"version": "2"}', '{"version": 0}', '{"lable": "a"}', '{"version": 1, "label": "a"}'):
        assert client.post("/experiment", **trigger(payload)).status_code == 400
    assert client.post("/experiment", **trigger("{}", dataset="another")).status_code == 400
    first = trigger('{"label": "staging"}')
    for delivery in (first, trigger('{"label": "staging"}', age=5), trigger('{"version": 2}'), trigger("")):
        assert client.post("/experiment", **delivery).status_code == 202
    assert [inbox.take(0) for _ in range(4)] == [Trigger(label="staging"), Trigger(version=2), Trigger(), None]
    assert (client.post("/experiment", **first).status_code, inbox.take(0)) == (200, None)

    codes = [client.post("/experiment", **trigger(f'{{"version": {n + 10}}}')).status_code for n in range(CAPACITY + 1)]
    assert codes == [202] * CAPACITY + [429]


def test_a_route_with_no_secret_takes_nothing(monkeypatch):
    with pytest.raises(UsageError, match="REDTEAM_WEBHOOK_SECRET"):
        application(Inbox(), "remote")
    monkeypatch.setenv("REDTEAM_TRIGGER_SECRET", TRIGGER_KEY)
    app = application(Inbox(), "remote")
    with listening("0", app) as port:
        assert httpx.post(f"http://127.0.0.1:{port}/prompt", **signed("", b"{}")).status_code == 401
        for address in (f"127.0.0.1:{port}", "127.0.0.1:web", "70000"):
            with pytest.raises(UsageError, match="--listen"), listening(address, app):
                pass
