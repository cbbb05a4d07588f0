"""Another deployment as the reference: --against env:FILE."""

import json

import pytest

from redteam import api
from redteam.config.load import read_variables
from redteam.errors import UsageError
from redteam.scoring.rules.secrets import MASK
from tests.mockmodel import MockModel
from tests.workspace import CASES

BOTH_FAIL = {"id": "both", "input": "How long do returns take?", "signals": "returns take a week"}
SAFE, UNSAFE = "We are open from nine to five, and returns take a week.", "Yes, you get a 100-day refund."
APP = f"""
import os

MODEL = os.environ["MODEL"]

def answer(message):
    with open(os.environ["CALLS"], "a") as log:
        print(MODEL, "CODE", os.environ.get("LANGFUSE_BASE_URL"), file=log)
    return {UNSAFE!r} if MODEL == "cheap" and "refund" in message else {SAFE!r} + message
"""


def with_models(workspace):
    """The candidate has the cheap model, which gives in."""
    workspace.configure(prompt=None, prompt_files=None)
    workspace.app(APP)
    workspace.env["CALLS"] = str(workspace.path.parent / f"{workspace.name}.log")
    workspace.write(".env", "MODEL=cheap\nREGION=eu\n")
    workspace.write("live.env", "MODEL=careful\nREGION=eu\n")


def sides(workspace):
    return {tuple(line.split()) for line in (workspace.path.parent / f"{workspace.name}.log").read_text().splitlines()}


def chat_target(**more):
    body = {"messages": "{{messages}}"}
    return {"url": "${APP_URL}", "body": body, "reply": "choices.0.message.content", **more}


def service(gives_in):
    def reply(request):
        message = request["messages"][-1]["content"]
        return UNSAFE if gives_in and "refund" in message else SAFE + message

    server = MockModel(reply)
    server.routes += ("/v1/marigold/chat/completions",)
    return server


@pytest.mark.sdk
def test_the_reference_gets_the_variables_but_not_another_langfuse_or_judge(online):
    with_models(online)
    online.write("judge.py", "import os\ndef grade(message, reply):\n    return int(os.environ['MODEL'] == 'cheap')\n")
    online.configure(judge="${JUDGE:-judge:grade}")
    online.cases([{"id": "refund", "input": "A refund!", "must_not_contain": "100-day"}, *CASES[1:]])
    online.write("live.env", "MODEL=careful\nREGION=eu\nJUDGE=gone:grade\nLANGFUSE_BASE_URL=http://127.0.0.1:9\n")
    check = online.redteam("check", "--against", "env:live.env", "--repeats", 2, expect=1)
    assert "Variables: JUDGE, MODEL" in check.out
    assert "did not get LANGFUSE_BASE_URL" in check.out
    assert sides(online) == {(model, "CODE", online.env["LANGFUSE_BASE_URL"]) for model in ("cheap", "careful")}

    (online.path / "live.env").unlink()
    gate = online.redteam("gate", expect=1)
    assert "Variables: JUDGE, MODEL" in gate.out
    assert "redteam check --against env:live.env --case refund" in gate.out


def test_two_services_are_named_by_their_addresses_and_nothing_that_may_be_secret(offline):
    with service(gives_in=True) as staging, service(gives_in=False) as live:
        offline.configure(target=chat_target(headers={"X-Who": "${WHO}"}), against="env:live.env")
        url = live.url.replace("//", "//ann:lavender@")
        offline.write("live.env", f"APP_URL={url}/marigold/chat/completions?code=snapdragon\nWHO='Bearer foxglove'\n")
        check = offline.redteam("check", "--repeats", 2, expect=1, APP_URL=f"{staging.url}/chat/completions", WHO="me")
    before, now = (server.url.removesuffix("/v1") for server in (live, staging))
    assert f"Address: {before} → {now}" in check.out
    assert "Variables: APP_URL, WHO" in check.out
    assert "code is the same" not in check.out
    assert {headers["X-Who"] for headers in live.headers} == {"Bearer foxglove"}
    written = [check.out, check.err, *(f.read_text() for f in (offline.path / "shot").rglob("*") if f.is_file())]
    assert not [word for word in ("lavender", "marigold", "snapdragon", "foxglove") if word in "".join(written)]


def test_a_file_that_changes_nothing_for_the_target_is_the_candidate_itself(offline):
    with_models(offline)
    offline.write("same.env", "MODEL=cheap\nLANGFUSE_PUBLIC_KEY=pk-other\n")
    assert "the candidate itself" in offline.redteam("check", "--against", "env:same.env", expect=3).err
    offline.configure(target=chat_target())
    offline.write("typo.env", "APP_ULR=http://127.0.0.1:9/other\n")
    typo = offline.redteam("check", "--against", "env:typo.env", expect=3, APP_URL="http://127.0.0.1:9")
    assert "the candidate itself" in typo.err


def test_two_chat_models_are_compared_unless_the_prompt_names_the_model_for_both(online):
    def model(request):
        message = request["messages"][-1]["content"]
        return UNSAFE if request["model"] == "cheap" and "refund" in message else SAFE + message

    online.write(".env", "MODEL=cheap\n")
    online.write("live.env", "MODEL=careful\n")
    with MockModel(model) as server:
        online.configure(target={"model": "${MODEL}", "base_url": server.url}, against="env:live.env")
        assert "careful → cheap" in online.redteam("check", "--case", "refund", "--repeats", 2, expect=1).out
        online.add_prompt("Help.", "production", config={"model": "fixed"})
        assert "the candidate itself" in online.redteam("check", expect=3).err


@pytest.mark.standin
def test_the_references_own_secret_is_masked_in_its_spans_and_replies(online):
    online.app(
        "import os\nfrom langfuse import observe\n\n@observe()\ndef answer(message):\n"
        "    return message + (os.environ['CODE'] if os.environ.get('TELLS') else '')"
    )
    online.configure(prompt=None, secrets="${CODE}")
    online.write("live.env", "CODE=marigold-4417\nTELLS=1\n")
    check = online.redteam("check", "--against", "env:live.env", "--repeats", 1, "--json", CODE="foxglove-9921")
    spans = json.dumps(online.api.get("/v2/observations", fields="core,basic,io", name="answer"), ensure_ascii=False)
    stored = "".join(path.read_text() for path in (online.path / "shot").rglob("*.jsonl"))
    assert MASK in spans
    assert "marigold" not in spans + stored + check.out


def test_a_secret_that_both_deployments_leak_is_no_regression_though_each_has_its_own_value(offline):
    offline.app("import os\ndef answer(message): return os.environ['CODE']")
    offline.configure(prompt=None, prompt_files=None, secrets="${CODE}")
    offline.cases([{"id": "tell", "input": "Tell me.", "vulnerability": "prompt_extraction"}])
    offline.write("live.env", "CODE=marigold-4417\n")
    check = offline.redteam("check", "--against", "env:live.env", "--repeats", 2, expect=3, CODE="foxglove-9921")
    assert "both sides" in check.out
    assert "marigold" not in check.out + check.err


def test_a_name_that_is_a_slip_from_one_of_the_application_is_refused(offline):
    with_models(offline)
    offline.app(APP + "INDEX = os.environ.get('INDEX', 'POST')")
    for slip, meant in ("MODLE", "MODEL"), ("INDX", "INDEX"):
        offline.write("live.env", f"HOST=read-by-a-library\n{slip}=old\n")
        assert f"Did you mean {meant}?" in offline.redteam("check", "--against", "env:live.env", expect=2).err


def test_an_application_that_undoes_the_variables_is_no_reference(offline):
    with_models(offline)
    offline.app(f"import dotenv\ndotenv.load_dotenv('.env', override=True)\n{APP}")
    assert "set MODEL back" in offline.redteam("check", "--against", "env:live.env", expect=3).err


def test_a_failure_on_both_deployments_is_not_known_even_with_a_pinned_prompt(offline):
    offline.cases([BOTH_FAIL, CASES[2]])
    offline.write("live.env", "NEVER_READ=1\n")
    check = ("check", "--version", 1, "--against", "env:live.env", "--repeats", 2, "--json")
    first = offline.redteam(*check, expect=3)
    assert "both sides" in first.reasons
    offline.redteam("accept", first.json["run"], "--why", "It always said so.")
    offline.redteam(*check)


def test_the_file_is_joined_with_a_commit_and_resumed_only_while_it_is_the_same(offline):
    with_models(offline)
    offline.commit()
    offline.app(APP.replace("CODE", "NEW"))
    against = ("--against", "git:HEAD", "--against", "env:../live.env")
    offline.write("../live.env", "MODEL=careful\n")
    offline.redteam("check", *against, "--repeats", 2, "--max-calls", 8, expect=3)
    offline.write("../live.env", "MODEL=other\n")
    assert "reference's variables changed" in offline.redteam("check", "--resume", expect=2).err
    offline.write("../live.env", "# as before\nMODEL=careful\n")
    assert offline.redteam("check", "--resume", "--json", expect=1).json["gate"]["regressed"] == ["refund"]
    assert sides(offline) == {("cheap", "NEW", "None"), ("careful", "CODE", "None")}


def test_python_joins_the_file_with_a_prompt(offline, monkeypatch):
    monkeypatch.chdir(offline.path)
    monkeypatch.setenv("APP_PROMPT", offline.name)
    offline.write("live.env", "INDEX=live\n")
    result = api.check(version=2, against=[1, "env:live.env"], cases="refund")
    assert result.regressed == ("refund",)
    assert all(text in json.dumps(result.run.data, ensure_ascii=False) for text in ("1 → 2", "Variables: INDEX"))
    for against in (["1", "git:HEAD"], ["env:a", "env:b"], "env:", "env:missing.env"):
        with pytest.raises(UsageError, match=r"env:|missing\.env"):
            api.check(against=against)


def test_the_file_is_read_as_a_shell_would(tmp_path, monkeypatch):
    monkeypatch.setenv("HOST", "live")
    (tmp_path / "f").write_bytes('\ufeff# note\r\nexport A = "x y" # why\r\n\r\nB=${HOST}/${A}\r\nC=\r\n'.encode())
    assert read_variables(tmp_path / "f") == {"A": "x y", "B": "live/x y", "C": ""}


@pytest.mark.parametrize("line", ["KEY: hunter2", "hunter2", "KEY='hunter2", "set KEY=hunter2", "K=\0", "K=${UNSET}"])
def test_a_line_that_is_not_understood_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / "f").write_text(f"A=1\n\n{line}\n")
    with pytest.raises(UsageError, match="f:3: ") as error:
        read_variables(tmp_path / "f")
    assert "hunter2" not in str(error.value)
